"""What several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

if TYPE_CHECKING:
    from scenesift.settings import Settings

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Incident = Annotated[str | None, Option(metavar="NAME", help="The event that the photos are of.")]


def path(text: str) -> Path:
    # An unset shell variable must not import the whole of the current folder.
    if not text:
        raise BadParameter("A path is empty.")
    return Path(text)


PATHS = Argument(help="Photos, clips, zip archives, or folders of them.", parser=path)


def load_settings() -> "Settings":
    from scenesift.settings import Settings

    return Settings()
