"""Opening the files that users import, whether they are on a disk or in a zip archive."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.importing.archives import load_archive
from scenesift.model.library.work.presence import this_machine
from scenesift_client.archives import archive_around

# Cards reuse names, and a camera with no clock repeats times, so the first bytes count too.
_HEAD_BYTES = 8 * 1024


def unreadable(error: OSError) -> UnreadableFileError:
    return UnreadableFileError(f"Cannot be read: {error.strerror or error}.")


@contextmanager
def open_source(path: Path) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        try:
            archive = archive_around(path)
            file = stack.enter_context(
                load_archive(archive).open(path) if archive else path.open("rb")
            )
        except OSError as error:
            raise unreadable(error) from error
        yield file


def read_whole(path: Path, max_bytes: int) -> bytes:
    with open_source(path) as file:
        try:
            if (size_bytes := file.seek(0, os.SEEK_END)) > max_bytes:
                raise TooLargeError(f"The file is larger than the limit of {max_bytes >> 20} MiB.")
            file.seek(0)
            return file.read(size_bytes)
        except OSError as error:
            raise unreadable(error) from error


def fingerprint(path: Path, sidecar: bytes | None) -> str:
    """Digest what changes when the file or its sidecar does, without reading the whole file."""
    try:
        if archive := archive_around(path):
            status, head = archive.stat(), b"%d" % load_archive(archive).member(path).CRC
        else:
            with path.open("rb", buffering=0) as file:
                status, head = os.fstat(file.fileno()), file.read(_HEAD_BYTES)
    except OSError as error:
        raise unreadable(error) from error
    identity = (this_machine(), str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(ascii(identity).encode() + head + (sidecar or b"")).hexdigest()


def is_folder_gone(path: Path) -> bool:
    return not (os.path.exists(path.parent) or archive_around(path))  # noqa: PTH110
