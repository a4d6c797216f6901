"""Reading the .xmp or .srt file that lies beside a photo or a clip."""

from pathlib import Path

from scenesift.errors import UnreadableFileError
from scenesift.model.library import media
from scenesift.model.library.importing.sources import read_whole


def read_sidecar(path: Path | None) -> tuple[bytes | None, str | None]:
    """Give its content, or else why it cannot be used. Its photo is imported either way."""
    try:
        return read_whole(path, media.MAX_SIDECAR_BYTES) if path else None, None
    except UnreadableFileError as error:
        return None, str(error)
