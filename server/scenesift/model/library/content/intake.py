"""Taking a file into the store: the slow part of adding a photo, done outside any transaction."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library import media
from scenesift.model.library.importing.sources import unreadable
from scenesift.model.library.library import Library
from scenesift.model.library.schema import File, Photo, picture_key
from scenesift.model.library.work import heartbeat

MAX_FILE_BYTES = 32 * 1024**3
MAX_FILENAME_CHARACTERS = 255
_IN_MEMORY_BYTES = 64 * 1024**2
_CHUNK_BYTES = 4 * 1024**2


@dataclass(frozen=True)
class Arrival:
    """A file that is safely in the store. One that was there already has no `pictures`.

    `sidecar_fault` says why its sidecar could not be used.
    """

    sha256: str
    filename: str
    size_bytes: int
    pictures: Sequence[media.Picture] = ()
    sidecar: media.Sidecar | None = None
    sidecar_fault: str | None = None


def _try_sidecar(content: bytes | None) -> tuple[media.Sidecar | None, str | None]:
    try:
        return None if content is None else media.read_sidecar(content), None
    except UnreadableFileError as error:
        return None, f"The sidecar was not used. {error}"


def printable(path: str) -> str:
    """Replace what a database or a terminal could not hold."""
    return unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", path))


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise TooLargeError(f"The file is larger than the limit of {MAX_FILE_BYTES >> 30} GiB.")


def _recorded_keys(library: Library, sha256: str) -> set[str]:
    with library.database.reading() as db:
        offsets = db.scalars(select(Photo.offset_seconds).join(File).where(File.sha256 == sha256))
        return {picture_key(sha256, offset_seconds) for offset_seconds in offsets}


def take_in(
    library: Library, content: BinaryIO, name: str, sidecar: bytes | None = None
) -> Arrival:
    """Check, thumbnail and store a seekable file."""
    pictures: list[media.Picture] = []
    beat = partial(heartbeat.beat, library.database)
    with _copy_of(library, content) as (copy, sha256, size_bytes):
        recorded = _recorded_keys(library, sha256)
        if not recorded or not library.store.has(sha256, *recorded):
            with BytesIO(copy) if isinstance(copy, bytes) else copy.open("rb") as file:
                pictures = media.read_pictures(file, beat)
            for picture in pictures:
                key = picture_key(sha256, picture.offset_seconds)
                # Mending a known clip does not bring back the frames that were deleted.
                if not recorded or key in recorded:
                    library.store.put("thumbnails", key, picture.thumbnail)
                    beat()
            library.store.put("originals", sha256, copy, beat)
    filename = printable(re.split(r"[/\\]", name)[-1])[-MAX_FILENAME_CHARACTERS:] or sha256[:12]
    return Arrival(sha256, filename, size_bytes, pictures, *_try_sidecar(sidecar))


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unreadable(error) from error


@contextmanager
def _copy_of(library: Library, content: BinaryIO) -> Iterator[tuple[bytes | Path, str, int]]:
    """Give a copy with its hash and size, so that the bytes hashed are the bytes stored."""
    size_bytes = content.seek(0, os.SEEK_END)
    check_size(size_bytes)
    if size_bytes <= _IN_MEMORY_BYTES:
        with _blaming_the_file():
            content.seek(0)
            whole = content.read(size_bytes)
        yield whole, hashlib.sha256(whole).hexdigest(), len(whole)
        return
    with _blaming_the_file():
        media.check_header(content, size_bytes)
        content.seek(0)
    digest = hashlib.sha256()
    with library.store.draft() as draft:
        with draft.open("wb") as copy:
            for _ in range(0, size_bytes, _CHUNK_BYTES):
                with _blaming_the_file():
                    chunk = content.read(_CHUNK_BYTES)
                digest.update(chunk)
                copy.write(chunk)
                heartbeat.beat(library.database)
        yield draft, digest.hexdigest(), draft.stat().st_size
