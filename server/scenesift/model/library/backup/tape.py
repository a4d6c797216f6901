"""The archive: a plain tar file that opens with a header and closes with a summary and a digest.

Tar has no index to hold in memory, and photos do not compress. The digest covers the name and
content of every member, so a cut or a changed byte is found before anything is restored.
"""

import hashlib
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ValidationError

from scenesift.errors import InvalidInputError, UnavailableError
from scenesift.model.library.storage.stored_files import (
    CHUNK_BYTES,
    LostFileError,
    reading_from_store,
    sha256_of,
)

FORMAT_VERSION = 1
HEADER, SUMMARY, _DIGEST = "scenesift-backup.json", "summary.json", "digest"
_MAX_HEADER_BYTES = 1024**2

# Called with the number of bytes just handled.
OnProgress = Callable[[int], object]


class _Version(BaseModel):
    format_version: int


class Header(_Version):
    """`collection_began_at` tells one collection from another, and outlives a restore."""

    collection_began_at: datetime
    schema_revision: str
    program_version: str
    machine: str
    started_at: str


class Summary(BaseModel):
    """`counters` are the last ids handed out, and `faults` the files that were lost or damaged."""

    photos: int
    counters: dict[str, int]
    faults: list[str]


def _line(name: str, sha256: str) -> bytes:
    return ascii((name, sha256)).encode()


class _Hashing:
    def __init__(self, file: IO[bytes], on_progress: OnProgress) -> None:
        self._file, self._on_progress, self.digest = file, on_progress, hashlib.sha256()

    def read(self, size: int = -1, /) -> bytes:
        with reading_from_store():
            chunk = self._file.read(size)
        self.digest.update(chunk)
        self._on_progress(len(chunk))
        return chunk


class Writer:
    def __init__(self, file: IO[bytes], header: Header, on_progress: OnProgress) -> None:
        self._tar = tarfile.TarFile(fileobj=file, mode="w", copybufsize=CHUNK_BYTES)
        self._file, self._digest, self._on_progress = file, hashlib.sha256(), on_progress
        self.add(HEADER, BytesIO(header.model_dump_json().encode()))

    def add(self, name: str, content: IO[bytes]) -> str:
        """Copy a seekable file, and return its SHA-256. If it cannot be read, nothing is added."""
        member = tarfile.TarInfo(name)
        member.size, member.mtime, member.mode = content.seek(0, 2), int(time.time()), 0o600
        content.seek(0)
        hashing = _Hashing(content, self._on_progress)
        start = self._tar.offset
        try:
            self._tar.addfile(member, hashing)
        except LostFileError:
            self._tar.offset = self._file.truncate(self._file.seek(start))
            raise
        _forget_members(self._tar)
        self._digest.update(_line(name, hashing.digest.hexdigest()))
        return hashing.digest.hexdigest()

    def finish(self, summary: Summary) -> None:
        self.add(SUMMARY, BytesIO(summary.model_dump_json().encode()))
        self.add(_DIGEST, BytesIO(self._digest.hexdigest().encode()))
        self._tar.close()


def _forget_members(tar: tarfile.TarFile) -> None:
    # It would otherwise keep a record of each of millions.
    tar.members.clear()  # type: ignore[attr-defined]


def members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Give each member's name, size and content. Those that the caller leaves are not read."""
    with tarfile.open(path, "r:") as tar:
        while member := tar.next():
            _forget_members(tar)
            content = tar.extractfile(member) if member.isfile() else None
            if content is None:
                raise tarfile.ReadError(f"{member.name} is not a file")
            yield member.name, member.size, content


def _raw_header(path: Path) -> bytes:
    with suppress(tarfile.TarError):
        for name, _, content in members(path):
            return content.read(_MAX_HEADER_BYTES) if name == HEADER else b""
    return b""


def is_backup(path: Path) -> bool:
    return bool(_raw_header(path))


def read_header(path: Path) -> Header:
    raw = _raw_header(path)
    try:
        if (found := _Version.model_validate_json(raw).format_version) > FORMAT_VERSION:
            raise UnavailableError(
                f"A newer SceneSift wrote this backup (format {found}). Upgrade to restore it."
            )
        return Header.model_validate_json(raw)
    except ValidationError as error:
        raise InvalidInputError(f"{path} is not a SceneSift backup, or is damaged.") from error


def verify(path: Path, on_progress: OnProgress) -> Summary:
    """Read the whole archive, and raise unless it is as it was written."""
    digest, summary, is_whole = hashlib.sha256(), b"", False
    with suppress(tarfile.TarError):
        for name, size_bytes, content in members(path):
            is_whole = name == _DIGEST and content.read(65) == digest.hexdigest().encode()
            digest.update(_line(name, sha256_of(content)))
            on_progress(size_bytes)
            if name == SUMMARY:
                content.seek(0)
                summary = content.read()
    if not is_whole:
        raise InvalidInputError(f"{path} is damaged or incomplete. Nothing was restored.")
    return Summary.model_validate_json(summary)
