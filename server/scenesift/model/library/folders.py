"""Finding the files to import under the paths that a user names."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenesift.errors import InvalidInputError

# What operating systems and network drives leave among photos, besides hidden files.
_CLUTTER = {"thumbs.db", "desktop.ini", "@eadir", "__macosx", "$recycle.bin", "#recycle"} | {
    "system volume information",
    "lost+found",
}


@dataclass
class Listing:
    """`details` holds, for some files, the `fields` and `labels` that the user gave with them."""

    files: list[Path] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    details: dict[Path, dict[str, Any]] = field(default_factory=dict)


def absolute(path: Path) -> Path:
    """Links are kept where possible, since a link's own name is the one that the user knows."""
    return path.resolve() if ".." in path.parts else path.absolute()


def list_files(paths: Iterable[Path], *, leave_out: Iterable[Path] = ()) -> Listing:
    """Walk the paths in name order, following links but entering no folder twice."""
    listing = Listing()
    entered = {folder.resolve() for folder in leave_out}
    waiting = [absolute(path) for path in paths][::-1]
    for path in waiting:
        if not path.exists():
            raise InvalidInputError(f"{path} does not exist.")
    while waiting:
        path = waiting.pop()
        try:
            if path.is_file():
                listing.files.append(path)
            elif path.is_dir() and path.resolve() not in entered:
                entered.add(path.resolve())
                names = [name for name in os.listdir(path) if not _is_clutter(name)]  # noqa: PTH208
                waiting += [path / name for name in sorted(names, reverse=True)]
            elif path.is_symlink() and not os.path.lexists(path.parent / path.readlink()):
                listing.skipped.append((path, "It is a link to something that is not there."))
        except OSError as error:
            listing.skipped.append((path, f"Cannot be opened: {error.strerror}."))
    listing.files = list(dict.fromkeys(listing.files))
    return listing


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER
