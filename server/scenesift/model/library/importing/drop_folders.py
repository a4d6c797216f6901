"""Noticing which files of a watched folder are new and have finished arriving.

It looks rather than listens, since a network share sends no word of what other machines write.
"""

import os
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from scenesift.errors import InvalidInputError
from scenesift.model.library.importing.folders import LONE_SIDECAR, Listing, absolute, walk
from scenesift.model.library.knowledge import concepts

QUIET_SECONDS = 2
# What browsers and transfer programs call a file until it is whole.
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp")


class DropFolder:
    def __init__(self, roots: Sequence[Path], leave_out: Sequence[Path]) -> None:
        self._roots, self._leave_out = [absolute(root) for root in roots], leave_out
        # Each file's size and times, and when they were first seen so.
        self._seen: dict[Path, tuple[tuple[int, int, int], float]] = {}
        self._taken: set[Path] = set()
        self._named: set[tuple[Path, str]] = set()

    def look(self, now: float) -> set[Path]:
        """Give the files not yet taken that have stopped changing and are not being written."""
        before, self._seen = self._seen, {}
        for path in walk(self._roots, self._leave_out)[0]:
            with suppress(OSError):
                status = path.stat()
                state = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                if path in before and before[path][0] == state:
                    self._seen[path] = before[path]
                else:
                    self._seen[path] = state, now
                    self._taken.discard(path)
        self._taken &= self._seen.keys()
        quiet = {
            path
            for path in self._seen.keys() - self._taken
            if now - self._seen[path][1] >= QUIET_SECONDS
            and not path.name.lower().endswith(_UNFINISHED)
        }
        busy = _being_written() if quiet else set()
        return {path for path in quiet if os.path.realpath(path) not in busy}

    def select(self, listing: Listing, ready: Set[Path]) -> Listing:
        """Cut a listing of the whole folder down to what is ready, or has a new sidecar."""
        whole, on_disk = ready | self._taken, listing.on_disk
        sidecars = {path: side for path, side in listing.sidecars.items() if on_disk(side) in whole}
        files = [
            path
            for path in listing.files
            if on_disk(path) in ready or (path in whole and sidecars.get(path) in ready)
        ]
        # A sidecar may come before its photo. What is no file, such as a row, is named once.
        skipped = [
            (path, reason)
            for path, reason in listing.skipped
            if reason != LONE_SIDECAR
            and (
                on_disk(path) in ready
                or not (self._has(listing, path) or (path, reason) in self._named)
            )
        ]
        # One badly named folder must not end the watch.
        faults = {path: fault for path in files if (fault := _bad_label(listing, path))}
        files = [path for path in files if path not in faults]
        details = {path: listing.details[path] for path in files if path in listing.details}
        skipped += faults.items()
        return replace(listing, files=files, skipped=skipped, details=details, sidecars=sidecars)

    def _has(self, listing: Listing, path: Path) -> bool:
        return listing.on_disk(path) in self._seen

    def take(self, ready: Iterable[Path], batch: Listing) -> None:
        self._taken.update(ready)
        self._named.update(batch.skipped)

    def is_as_taken(self, path: Path) -> bool:
        """Say whether the file is still there, and has not changed since it was taken."""
        return path in self._taken


def _bad_label(listing: Listing, path: Path) -> str | None:
    try:
        for name in listing.details.get(path, {}).get("labels", ()):
            concepts.check_name(name)
    except InvalidInputError as error:
        return str(error)
    return None


def _being_written() -> set[str]:
    """Only Linux tells how a file was opened, and only for this user's programs."""
    if not psutil.LINUX:
        return set()
    opened = (process.info["open_files"] or () for process in psutil.process_iter(["open_files"]))
    return {file.path for files in opened for file in files if file.mode != "r"}
