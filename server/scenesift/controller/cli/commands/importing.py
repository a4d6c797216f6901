"""The command that adds photos."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from scenesift.controller.cli.commands.options import PATHS, Incident, Json, load_settings

app = Typer()


@app.command("import")
def import_photos(
    paths: Annotated[list[Path], PATHS],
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

    settings = load_settings()
    listing = importing.list_paths(settings, paths)
    if labels_from_folders:
        label_from_folders(listing, paths)
    unused_columns = importing.describe(listing, catalogue) if catalogue else []
    report = importing.import_photos(settings, listing, incident)
    importing.print_report(report, unused_columns, as_json=as_json)
