"""Reading this device's folders: what to show in one, and what to upload from it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from scenesift_client.api import ClientError, RefusedError, Skipped
from scenesift_client.archives import archive_around, load_archive
from scenesift_client.cards import find_sidecars, is_archive, is_clutter, is_sidecar, sidecars_in

# How JPEG, PNG, TIFF, WebP, AVI and the family of MP4, MOV, HEIC and AVIF begin.
_MEDIA = re.compile(
    rb"\xff\xd8|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....(WEBP|AVI )|....(ftyp|moov|mdat|wide|free|skip)",
    re.DOTALL,
)
# Files that are for another part of SceneSift, by suffix.
_CATALOGUE = "If it is a catalogue, apply it with: scenesift import FOLDER --catalogue FILE"
_ADVICE = {
    ".csv": _CATALOGUE,
    ".xlsx": _CATALOGUE,
    ".gpx": "It is a track. To use it, open a batch and choose Position from GPX.",
    ".geojson": "It is a map layer. Add it under Layers, on the map.",
}


class UnreadableError(RefusedError):
    """Waiting for such a file would hold up the others, so this counts as a refusal."""

    def __init__(self, reason: str) -> None:
        super().__init__(400, reason)


class Entry(NamedTuple):
    path: Path
    is_folder: bool


@dataclass
class Found:
    """`files` gives each photo or clip its sidecar, if it has one."""

    files: dict[Path, Path | None] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    def skip(self, path: Path, reason: str) -> None:
        self.skipped.append(Skipped(readable(path), reason))


def readable(path: Path | str) -> str:
    """Give a name that can be drawn and sent, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def open_file(path: Path) -> AbstractContextManager[BinaryIO]:
    """A file in a zip archive has the path that it would have if the archive were a folder."""
    archive = archive_around(path)
    return load_archive(archive, UnreadableError).open(path) if archive else path.open("rb")


def entries(folder: Path) -> list[Entry]:
    """List a folder's own folders, then its files, without what systems and cameras leave there."""
    try:
        with os.scandir(folder) as listed:
            found = [
                Entry(Path(entry), entry.is_dir())
                for entry in listed
                if not is_clutter(entry.name) and (entry.is_dir() or entry.is_file())
            ]
    except OSError as error:
        raise ClientError(f"Cannot be opened: {error.strerror}.") from error
    return sorted(found, key=lambda entry: (not entry.is_folder, entry.path.name.casefold()))


def find_uploads(paths: Sequence[Path]) -> Found:
    found = Found()
    walked = dict.fromkeys(_walk(paths, found, set()))
    sidecars = [path for path in walked if is_sidecar(path.name)]
    files = []
    for path in (path for path in walked if not is_sidecar(path.name)):
        if fault := _fault(path):
            found.skip(path, fault)
        else:
            files.append(path)
    # A file that is chosen by itself still has its sidecar.
    folders = {path.parent for path in paths if path in walked}
    pairs = find_sidecars(files, sidecars + [p for folder in folders for p in sidecars_in(folder)])
    found.files = {path: pairs[path][0] if path in pairs else None for path in files}
    used = set(found.files.values())
    for path in sidecars:
        if path not in used:
            found.skip(path, "It is a sidecar that no chosen photo or clip uses.")
    return found


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path


def _walk(paths: Iterable[Path], found: Found, entered: set[Path]) -> Iterator[Path]:
    for path in paths:
        try:
            if path.is_file():
                yield from _members(path) if is_archive(path.name) else [path]
            elif (real := path.resolve()) not in entered:
                entered.add(real)
                yield from _walk((entry.path for entry in entries(path)), found, entered)
        except (ClientError, OSError) as error:
            found.skip(path, str(error))


def _members(archive: Path) -> list[Path]:
    members, depth = load_archive(archive, UnreadableError).members, len(archive.parts)
    return [member for member in members if not any(map(is_clutter, member.parts[depth:]))]


def _fault(path: Path) -> str | None:
    """Keep other files on the device: they may be private, and the link may be slow."""
    if is_archive(path.name):
        return "It is an archive in an archive. Unpack the outer one."
    try:
        with open_file(path) as file:
            known = _MEDIA.match(file.read(12))
    except UnreadableError as error:
        return str(error)
    except OSError as error:
        return f"Cannot be opened: {error.strerror}."
    return None if known else _ADVICE.get(path.suffix.lower(), "It is not a photo or a clip.")
