"""Commands that back up, prepare and check an installation."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scenesift.controller.cli.commands.options import Json, load_settings, path

app = Typer()

Archive = Annotated[Path, Argument(metavar="FILE", help="A .tar file.", parser=path)]


@app.command()
def backup(file: Archive, as_json: Json = False) -> None:
    """Save the whole collection to one archive, while it stays in use."""
    from scenesift.controller.cli.backing_up import back_up

    back_up(load_settings(), file, as_json=as_json)


@app.command()
def restore(file: Archive, as_json: Json = False) -> None:
    """Fill an empty collection from a backup, on either database."""
    from scenesift.controller.cli.backing_up import restore

    restore(load_settings(), file, as_json=as_json)


@app.command()
def prepare(
    target: Annotated[
        Path | None,
        Option("--to", metavar="FOLDER", parser=path, help="Copy it there, for another machine."),
    ] = None,
    source: Annotated[
        Path | None,
        Option("--from", metavar="FOLDER", parser=path, help="Take it from such a copy."),
    ] = None,
) -> None:
    """Fetch what is needed to work with no internet."""
    from scenesift.controller.cli.checking import prepare

    prepare(load_settings(), source=source, target=target)


@app.command()
def doctor(
    quick: Annotated[bool, Option("--quick", help="Look for files without reading them.")] = False,
    remove_orphans: Annotated[
        bool, Option("--remove-orphans", help="Delete stored files that belong to no photo.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check the installation, the database and every stored file."""
    from scenesift.controller.cli.checking import doctor

    doctor(load_settings(), is_quick=quick, removes_orphans=remove_orphans, as_json=as_json)
