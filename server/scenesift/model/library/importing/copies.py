"""Finding files with the same bytes, while reading as little of them as possible."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from scenesift.errors import UnreadableFileError
from scenesift.model.library.importing.archives import load_archive
from scenesift.model.library.importing.sources import open_source

_HEAD_BYTES = 64 * 1024


def find_copies(paths: Iterable[Path], archives: Mapping[Path, Path]) -> list[list[Path]]:
    """Group the files that have a copy, in the order given. `archives` holds members' archives."""

    def size(path: Path) -> int:
        archive = archives.get(path)
        return load_archive(archive).member(path).file_size if archive else path.stat().st_size

    groups = [list(paths)]
    for key in (size, _head, _whole):
        groups = [part for group in groups for part in _split(group, key) if len(part) > 1]
    return groups


def _split(paths: list[Path], key: Callable[[Path], Hashable]) -> Iterable[list[Path]]:
    parts = defaultdict(list)
    for path in paths:
        # Importing it will say what is wrong.
        with suppress(OSError, UnreadableFileError):
            parts[key(path)].append(path)
    return parts.values()


def _head(path: Path) -> bytes:
    with open_source(path) as file:
        return hashlib.sha256(file.read(_HEAD_BYTES)).digest()


def _whole(path: Path) -> Hashable:
    with open_source(path) as file:
        return bytes(hashlib.file_digest(file, "sha256").digest())  # type: ignore[call-overload]
