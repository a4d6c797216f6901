"""Zip archives, read in place. A member's name is only ever a label, never a place to write."""

import io
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from scenesift_client.cards import is_archive

# Makes the error to raise from a reason: the app and the server each have their own.
Fault = Callable[[str], Exception]

# Photos hardly shrink, but a blank scan does, so small archives are given room.
MAX_GROWTH, ALWAYS_ALLOWED_BYTES = 100, 1024**3
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# Some archivers put a mark before the first member.
_MARK_BYTES = 4
_FAULTS = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

_loading = threading.Lock()


class _Window(io.RawIOBase):
    """A file of known size, which is touched only to read."""

    def __init__(self, size: int, read_at: Callable[[int, int], bytes]) -> None:
        self._size, self._read_at, self._position = size, read_at, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("Cannot seek before the start")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        left = max(self._size - self._position, 0)
        content = self._read_at(self._position, left if size < 0 else min(size, left))
        self._position += len(content)
        return content


class Archive:
    """`members` are keyed by the path that each would have if the archive were a folder."""

    def __init__(self, path: Path, size_bytes: int, fault: Fault) -> None:
        self._fault = fault

        def read_at(position: int, count: int) -> bytes:
            # A file left open would keep its card from being ejected.
            with path.open("rb") as file:
                file.seek(position)
                return file.read(count)

        try:
            self._zip = ZipFile(cast(BinaryIO, _Window(size_bytes, read_at)))
            # One that is cut short can seem to end with an archive or a workbook that it holds.
            if min((each.header_offset for each in self._zip.infolist()), default=0) > _MARK_BYTES:
                raise BadZipFile
        except _FAULTS as error:
            raise fault("The zip archive is damaged or cut short.") from error
        unpacked_bytes = sum(member.file_size for member in self._zip.infolist())
        if unpacked_bytes > max(MAX_GROWTH * size_bytes, ALWAYS_ALLOWED_BYTES):
            raise fault(
                f"The zip archive would unpack to over {MAX_GROWTH} times its size, "
                "which is the limit."
            )
        self.members: dict[Path, ZipInfo] = {}
        for number, member in enumerate(self._zip.infolist(), 1):
            if parts := _name_parts(member):
                inside = path.joinpath(*parts)
                # An archive can hold two files of one name.
                while inside in self.members:
                    inside = inside.with_stem(f"{inside.stem} ({number})")
                self.members[inside] = member

    def member(self, path: Path) -> ZipInfo:
        if path not in self.members:
            raise self._fault("It is not in its zip archive.")
        member = self.members[path]
        if member.flag_bits & _ENCRYPTED:
            raise self._fault("It is encrypted. Unpack the archive with its password.")
        # Python unpacks the other methods without a bound on memory, or not at all.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self._fault("It is compressed in an unusual way. Unpack the archive.")
        return member

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        """Open a member. It yields no more than its stated size, and its checksum is checked."""
        member = self.member(path)

        def read_at(position: int, count: int) -> bytes:
            with self._blaming_the_member():
                if content.tell() != position:
                    content.seek(position)
                return content.read(count)

        with self._blaming_the_member():
            content = self._zip.open(member)
        with content:
            yield cast(BinaryIO, _Window(member.file_size, read_at))

    @contextmanager
    def _blaming_the_member(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            raise self._fault("It is damaged in its zip archive.") from error


def _name_parts(member: ZipInfo) -> list[str]:
    """Split a file's name into folders, which cannot lead out of the archive."""
    name = member.orig_filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS and Linux write UTF-8 without saying so. It is read as names on a disk are.
        name = name.encode("cp437").decode("utf-8", "surrogateescape")
    parts = name.replace("\\", "/").replace(":", "_").replace("\0", "_").split("/")
    return [part for part in parts if part not in ("", ".", "..")] if parts[-1] else []


def load_archive(path: Path, fault: Fault) -> Archive:
    """Read the archive's directory, unless it is one of the last few and has not changed."""
    status = path.stat()
    with _loading:
        return _load(path, fault, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=8)
def _load(path: Path, fault: Fault, size_bytes: int, *_times: int) -> Archive:
    return Archive(path, size_bytes, fault)


def archive_around(path: Path) -> Path | None:
    if ".zip" not in str(path).lower():
        return None
    return next((each for each in path.parents if is_archive(each.name) and each.is_file()), None)
