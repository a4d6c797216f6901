"""Commands that train, share and evaluate detectors."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scenesift.controller.cli.commands.options import Json, load_settings

app = Typer()
detectors = Typer(help="Share trained concepts with another team.", no_args_is_help=True)
app.add_typer(detectors, name="detectors")


class Features(StrEnum):
    ENCODER = "encoder"
    CLASSIC = "classic"
    BOTH = "both"


@app.command()
def train(
    concepts: Annotated[list[str] | None, Argument(help="All that have labels, if none.")] = None,
    as_json: Json = False,
) -> None:
    """Train detectors now, and say what was kept and why."""
    from scenesift.controller.cli.training import print_results, train

    print_results(train(load_settings(), concepts or []), as_json=as_json)


@detectors.command("export")
def export_detectors(file: Path) -> None:
    """Write every trained concept to one file, without photos."""
    from scenesift.controller.cli.training import export_detectors

    export_detectors(load_settings(), file)


@detectors.command("import")
def import_detectors(file: Path, as_json: Json = False) -> None:
    """Put the trained concepts of such a file in service."""
    from scenesift.controller.cli.training import import_detectors, print_results

    print_results(import_detectors(load_settings(), file), as_json=as_json)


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
    """Test the detectors and questions on labelled photos, touching no collection."""
    from scenesift.controller.cli.evaluating import run_evaluation

    run_evaluation(
        load_settings(),
        folder,
        features=features.value,
        concepts=concept or [],
        report=report,
        as_json=as_json,
    )
