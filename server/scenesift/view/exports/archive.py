"""Zip archives that are sent as they are made, in memory that does not grow with their size."""

from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED

from zipstream import ZipStream

_READ_BYTES = 1024**2
_DEFLATE = {"compress_type": ZIP_DEFLATED, "compress_level": 1}


class Member(NamedTuple):
    """Knowing the size keeps a small member out of Zip64, which old readers lack."""

    name: str
    content: bytes | Iterable[bytes]
    size_bytes: int
    compress: bool = False


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _READ_BYTES), b"")


def spooled(name: str, file: IO[bytes]) -> Member:
    """Make a member of the text that has just been written to a temporary file."""
    size_bytes = file.tell()
    file.seek(0)
    return Member(name, blocks(file), size_bytes, compress=True)


def write_archive(members: Iterable[Member]) -> Iterator[bytes]:
    with TemporaryFile() as file:
        archive = ZipStream()
        archive._filelist = _Directory(file)
        for name, content, size_bytes, compress in members:
            archive.add(content, name, size=size_bytes, **(_DEFLATE if compress else {}))
            yield from archive.file()
        yield from archive.footer()


class _Directory:
    """Stands in for ZipStream's list of members, which would take 0.5 GB for a million."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def append(self, member: Any) -> None:
        self._file.write(member._central_directory_header_data())
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[object]:
        self._file.seek(0)
        for block in blocks(self._file):
            yield SimpleNamespace(_central_directory_header_data=partial(bytes, block))
