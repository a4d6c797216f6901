"""Taking a file into the store: the slow part of adding a photo, done outside any transaction."""

import hashlib
import os
import re
import unicodedata
from dataclasses import dataclass
from typing import BinaryIO

from sqlalchemy import select

from scenesift.errors import TooLargeError
from scenesift.model.library.library import Library
from scenesift.model.library.media import Picture, read_picture
from scenesift.model.library.schema import File

MAX_FILE_BYTES = 2 * 1024**3
MAX_FILENAME_CHARACTERS = 255


@dataclass(frozen=True)
class Arrival:
    """A file that is safely in the store. One that was there already is not decoded again."""

    sha256: str
    filename: str
    size_bytes: int
    picture: Picture | None
    sidecar: bytes | None = None

    @classmethod
    def known(cls, file: File, sidecar: bytes | None = None) -> "Arrival":
        """Stand for a stored file that need not be read again."""
        return cls(file.sha256, file.filename, file.size_bytes, None, sidecar)


def printable(path: str) -> str:
    """Replace what a database or a terminal could not hold."""
    return unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", path))


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise TooLargeError(f"The file is larger than the limit of {MAX_FILE_BYTES >> 30} GiB.")


def take_in(
    library: Library, content: BinaryIO, name: str, sidecar: bytes | None = None
) -> Arrival:
    """Check, thumbnail and store `content`, which must not change meanwhile."""
    size_bytes = content.seek(0, os.SEEK_END)
    check_size(size_bytes)
    content.seek(0)
    sha256 = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    filename = printable(re.split(r"[/\\]", name)[-1])[-MAX_FILENAME_CHARACTERS:] or sha256[:12]
    with library.database.reading() as db:
        known = db.scalar(select(File.id).where(File.sha256 == sha256)) is not None
    if known and library.store.has(sha256):
        return Arrival(sha256, filename, size_bytes, None, sidecar)
    content.seek(0)
    picture = read_picture(content)
    library.store.put(sha256, content, picture.thumbnail)
    return Arrival(sha256, filename, size_bytes, picture, sidecar)
