"""Finding the imported file that a catalogue's row names."""

import os
import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from unicodedata import normalize

from scenesift.model.library.importing.folders import Listing

_ABSOLUTE = re.compile(r"/|[a-z]:/", re.IGNORECASE)


def _fold(name: str) -> str:
    """Windows and macOS ignore letter case, and spell accents differently."""
    return normalize("NFC", name).casefold().replace(os.sep, "/")


class FileFinder:
    """Paths are handled as text, since `Path` is slow by the hundred thousand."""

    def __init__(self, listing: Listing, folder: Path) -> None:
        self._listing, self._folder = listing, os.path.realpath(folder)
        self._real_folder = cache(os.path.realpath)
        self._by_path: dict[str, list[Path]] = defaultdict(list)
        for path in listing.files:
            self._by_path[_fold(self._real(str(path)))].append(path)

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.join(self._real_folder(folder), name)  # noqa: PTH118

    def find(self, written: str) -> list[Path]:
        """List the files that fit. More than one means that the row is ambiguous."""
        if "\0" in written:
            return []
        target = self._real(os.path.join(self._folder, written))  # noqa: PTH118
        if found := self._by_path.get(_fold(target)):
            if len(found) > 1:
                return [path for path in found if self._real(str(path)) == target][:1] or found
            return found
        key = _fold(written).removeprefix("./")
        if "/" not in key:
            return self._by_ending.get(key) or self._by_stem.get(key, [])
        if os.path.lexists(target):
            # It names a real file that is not being imported, and so no other.
            return []
        if not _ABSOLUTE.match(key):
            return self._by_ending.get(key, [])
        # A path from another computer fits if it ends with all of a file's path here.
        return next(filter(None, map(self._by_relative_path.get, _endings(key))), [])

    @cached_property
    def _by_ending(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self._listing.files:
            for ending in _endings(_fold(str(path))):
                found[ending].append(path)
        return found

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self._listing.files:
            found[_fold(path.stem)].append(path)
        return found

    @cached_property
    def _by_relative_path(self) -> dict[str, list[Path]]:
        """Key each file by its path from the catalogue's folder, or else from its archive."""
        found: dict[str, list[Path]] = defaultdict(list)
        folder = _fold(self._folder).rstrip("/") + "/"
        for real, paths in self._by_path.items():
            archive = self._listing.archives.get(paths[0])
            if archive and not folder.startswith(_fold(self._real(str(archive))) + "/"):
                found[_fold(str(paths[0].relative_to(archive)))] += paths
            elif real.startswith(folder):
                found[real.removeprefix(folder)] += paths
        return found


def _endings(path: str) -> list[str]:
    """List "b/c" and "c" for "a/b/c"."""
    return [path[slash.end() :] for slash in re.finditer("/", path)]
