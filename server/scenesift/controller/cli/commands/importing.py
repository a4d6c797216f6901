"""The command that adds photos."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option, Typer

from scenesift.controller.cli.commands.options import PATHS, Incident, Json, load_settings

app = Typer()


def _name(text: str) -> str:
    from scenesift.model.library.fields import MAX_NAME_CHARACTERS

    if not (text.isprintable() and 0 < len(text.strip()) <= MAX_NAME_CHARACTERS):
        raise BadParameter(f"A batch's name is 1 to {MAX_NAME_CHARACTERS} printable characters.")
    return text.strip()


@app.command("import")
def import_photos(
    paths: Annotated[list[Path], PATHS],
    catalogue: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV or xlsx file of text and labels.")
    ] = None,
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read 3/5/2024 in the catalogue."),
    ] = None,
    labels_from_folders: Annotated[
        bool, Option("--labels-from-folders", help="Each photo shows what its folder is called.")
    ] = False,
    incident: Incident = None,
    batch: Annotated[
        str | None,
        Option(metavar="NAME", parser=_name, help="Name the batch, or add to yours of that name."),
    ] = None,
    watch: Annotated[
        bool, Option("--watch", help="Go on importing whatever arrives, until stopped.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Copy photos into the collection, and return when all are searchable."""
    from scenesift.controller.cli import importing, watching
    from scenesift.model.library.importing.catalogue import read_catalogue

    settings = load_settings()
    rows = read_catalogue(catalogue, day_first=day_first) if catalogue else None
    request = importing.Request(paths, catalogue, rows, labels_from_folders, incident, batch)
    (watching.watch if watch else importing.import_photos)(settings, request, as_json=as_json)
