"""The commands and their options. Each imports its work when run, so that --help is quick."""

import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

from scenesift.controller.processes import configure_logging

if TYPE_CHECKING:
    from scenesift.settings import Settings

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000

app = Typer(
    help="Find photos by what they show, where and when.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
detectors = Typer(help="Share trained concepts with another team.", no_args_is_help=True)
app.add_typer(detectors, name="detectors")

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Incident = Annotated[str | None, Option(metavar="NAME", help="The event that the photos are of.")]


def path(text: str) -> Path:
    # An unset shell variable must not import the whole of the current folder.
    if not text:
        raise BadParameter("A path is empty.")
    return Path(text)


_PATHS = Argument(help="Photos, or folders of them.", parser=path)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"scenesift {version('scenesift')}")
        raise Exit


@app.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


class Order(StrEnum):
    BEST = "best"
    NEWEST = "newest"


class Features(StrEnum):
    ENCODER = "encoder"
    CLASSIC = "classic"
    BOTH = "both"


def _settings() -> "Settings":
    from scenesift.settings import Settings

    return Settings()


@app.command("open")
def open_collection(
    paths: Annotated[list[Path] | None, _PATHS] = None,
    incident: Incident = None,
) -> None:
    """Open the app, and import the paths while results appear.

    With no display, import them, serve the API and print its address.
    """
    from scenesift.controller.cli.opening import open_collection

    open_collection(_settings(), paths or [], incident, DEFAULT_HOST, DEFAULT_PORT)


@app.command("import")
def import_photos(
    paths: Annotated[list[Path], _PATHS],
    catalogue: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV of text and labels.")
    ] = None,
    labels_from_folders: Annotated[
        bool, Option("--labels-from-folders", help="Each photo shows what its folder is called.")
    ] = False,
    incident: Incident = None,
    as_json: Json = False,
) -> None:
    """Copy photos into the collection, and return when all are searchable."""
    from scenesift.controller.cli import importing
    from scenesift.model.library.describing import label_from_folders

    settings = _settings()
    listing = importing.list_paths(settings, paths)
    if labels_from_folders:
        label_from_folders(listing, paths)
    unused_columns = importing.describe(listing, catalogue) if catalogue else []
    report = importing.import_photos(settings, listing, incident)
    importing.print_report(report, unused_columns, as_json=as_json)


# A query may begin with a minus.
@app.command(context_settings={"ignore_unknown_options": True})
def search(
    query: Annotated[list[str] | None, Argument(help='Such as "flood, bridge -boat".')] = None,
    start: Annotated[str, Option("--from", metavar="DATE", help="The first day or instant.")] = "",
    end: Annotated[str, Option("--to", metavar="DATE", help="The last day or instant.")] = "",
    bbox: Annotated[str, Option(metavar="W,S,E,N", help="The area, in degrees.")] = "",
    like: Annotated[int | None, Option(metavar="ID", help="Find photos like this one.")] = None,
    incident: Incident = None,
    sort: Annotated[Order, Option(help="The order of the results.")] = Order.BEST,
    every: Annotated[bool, Option("--all", help="Go past the cut-off.")] = False,
    limit: Annotated[int, Option(help="How many to list, up to 500.")] = 60,
    as_json: Json = False,
) -> None:
    """Find photos by words, date and area."""
    from scenesift.controller.cli.searching import print_page, search

    if unknown := [word for word in query or [] if word.startswith("--")]:
        raise BadParameter(f"No such option: {unknown[0]}")
    fields = {
        "q": " ".join(query or []),
        "from": start,
        "to": end,
        "bbox": bbox,
        "like": like,
        "all": every,
    }
    fields |= {"incident": incident, "sort": sort.value, "limit": limit}
    given = {name: value for name, value in fields.items() if value is not None}
    print_page(search(_settings(), given), as_json=as_json)


@app.command()
def train(
    concepts: Annotated[list[str] | None, Argument(help="All that have labels, if none.")] = None,
    as_json: Json = False,
) -> None:
    """Train detectors now, and say what was kept and why."""
    from scenesift.controller.cli.training import print_results, train

    print_results(train(_settings(), concepts or []), as_json=as_json)


@detectors.command("export")
def export_detectors(file: Path) -> None:
    """Write every trained concept to one file, without photos."""
    from scenesift.controller.cli.training import export_detectors

    export_detectors(_settings(), file)


@detectors.command("import")
def import_detectors(file: Path, as_json: Json = False) -> None:
    """Put the trained concepts of such a file in service."""
    from scenesift.controller.cli.training import import_detectors, print_results

    print_results(import_detectors(_settings(), file), as_json=as_json)


@app.command()
def serve(
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = DEFAULT_HOST,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    worker: Annotated[bool, Option(help="Run background jobs too.")] = True,
) -> None:
    """Serve the API."""
    from scenesift.controller.cli.running import serve

    serve(_settings(), host, port, with_worker=worker)


@app.command()
def worker() -> None:
    """Run background jobs only."""
    from scenesift.controller.cli.running import work

    work(_settings())


@app.command("app")
def show_app(
    server: Annotated[str | None, Option(metavar="URL", help="Needs SCENESIFT_TOKEN.")] = None,
) -> None:
    """Open the app only."""
    from scenesift.controller.cli.opening import show_app

    settings = _settings()
    settings.url = server or settings.url
    show_app(settings, DEFAULT_HOST, DEFAULT_PORT)


@app.command()
def evaluate(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder with a labels.csv.")],
    features: Annotated[Features, Option(help="What to learn from.")] = Features.ENCODER,
    concept: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this concept. May be repeated.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page with figures.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Cross-validate the detectors on labelled photos, touching no collection."""
    from scenesift.controller.cli.evaluating import run_evaluation

    run_evaluation(
        _settings(),
        folder,
        features=features.value,
        concepts=concept or [],
        report=report,
        as_json=as_json,
    )


def main() -> None:
    # NumPy's idle threads spin, which takes cores from the encoder and the scan.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Leaving by an exception lets child processes be stopped in good order.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    configure_logging()
    try:
        app()
    except Exception as error:
        from scenesift.view.problems import explain
        from scenesift_client.api import ClientError

        problem = explain(error)
        if problem is None and not isinstance(error, ClientError):
            raise
        sys.exit(f"Error: {problem.detail if problem else error}")
