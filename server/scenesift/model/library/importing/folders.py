"""Finding the files to import under the paths that a user names."""

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenesift.errors import InvalidInputError, UnreadableFileError
from scenesift.model.library.content.intake import printable
from scenesift.model.library.importing.archives import load_archive
from scenesift.model.library.importing.sources import unreadable
from scenesift_client.cards import find_sidecars, is_archive, is_clutter, is_sidecar, sidecars_in

LONE_SIDECAR = "It is a sidecar with no photo or clip of its name beside it."


@dataclass
class Listing:
    """`details` holds, for some files, the `fields` and `labels` that the user gave with them.

    A file in a zip archive has the path that it would have if the archive were a folder.
    """

    files: list[Path] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    details: dict[Path, dict[str, Any]] = field(default_factory=dict)
    sidecars: dict[Path, Path] = field(default_factory=dict)
    archives: dict[Path, Path] = field(default_factory=dict)
    # Every file that was seen on disk, whatever became of it.
    walked: list[Path] = field(default_factory=list)
    # The name of the batch that its new photos go in.
    batch: str = field(default_factory=lambda: batch_name([]))

    def on_disk(self, path: Path) -> Path:
        """Give the archive that holds this path, or else the path itself."""
        return self.archives.get(path, path)


def absolute(path: Path) -> Path:
    """Links are kept where possible, since a link's own name is the one that the user knows."""
    return path.resolve() if ".." in path.parts else path.absolute()


def batch_name(paths: Sequence[Path]) -> str:
    """Name a batch by its folder and the time, since one card after another has the same path."""
    folders = [absolute(path if len(paths) == 1 else path.parent) for path in paths[:1]]
    where = "/".join(part for folder in folders for part in folder.parts[1:][-2:]) or "Import"
    return f"{printable(where)[-70:]} {time.strftime('%Y-%m-%d %H:%M:%S')}".strip()


def list_files(paths: Iterable[Path], *, leave_out: Iterable[Path] = ()) -> Listing:
    """List the photos and clips under the paths and in their archives, with their sidecars."""
    roots = [absolute(path) for path in paths]
    for root in roots:
        if not root.exists():
            raise InvalidInputError(f"{root} does not exist.")
    listing, found = Listing(batch=batch_name(roots)), []
    listing.walked, listing.skipped = walk(roots, leave_out)
    for path in listing.walked:
        found += _members(listing, path) if is_archive(path.name) else [path]
    sidecars = [path for path in found if is_sidecar(path.name)]
    listing.files = [path for path in found if not is_sidecar(path.name)]
    # A file that is named by itself still has its sidecar.
    folders = {root.parent for root in roots if root.is_file()}
    pairs = find_sidecars(listing.files, sidecars + [p for f in folders for p in sidecars_in(f)])
    listing.sidecars = {path: beside[0] for path, beside in pairs.items()}
    used = set(listing.sidecars.values())
    spare = {
        other: f"A file takes one sidecar, and {printable(first.name)} was used."
        for first, *others in pairs.values()
        for other in others
    }
    listing.skipped += [(p, spare.get(p, LONE_SIDECAR)) for p in sidecars if p not in used]
    return listing


def walk(
    roots: Iterable[Path], leave_out: Iterable[Path]
) -> tuple[list[Path], list[tuple[Path, str]]]:
    """Give the files in name order, and what could not be opened. No folder is entered twice."""
    files, skipped = [], []
    entered = {folder.resolve() for folder in leave_out}
    # A folder's own entries know which of them are plain files, which saves asking for each.
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        path, is_plain_file = waiting.pop()
        try:
            if is_plain_file or path.is_file():
                files.append(path)
            elif path.is_dir() and path.resolve() not in entered:
                entered.add(path.resolve())
                with os.scandir(path) as entries:
                    names = [(each.name, each.is_file(follow_symlinks=False)) for each in entries]
                names.sort(reverse=True)
                waiting += [(path / name, plain) for name, plain in names if not is_clutter(name)]
            elif path.is_symlink() and not os.path.lexists(path.parent / path.readlink()):
                skipped.append((path, "It is a link to something that is not there."))
        except OSError as error:
            skipped.append((path, f"Cannot be opened: {error.strerror}."))
    return list(dict.fromkeys(files)), skipped


def _members(listing: Listing, path: Path) -> list[Path]:
    try:
        archive = load_archive(path)
    except (OSError, UnreadableFileError) as error:
        fault = unreadable(error) if isinstance(error, OSError) else error
        listing.skipped.append((path, str(fault)))
        return []
    members = []
    for member in archive.members:
        if any(map(is_clutter, member.parts[len(path.parts) :])):
            continue
        listing.archives[member] = path
        if is_archive(member.name):
            listing.skipped.append(
                (member, "It is an archive in an archive. Unpack the outer one.")
            )
        else:
            members.append(member)
    # The archive's own order is the quickest to read in.
    return members
