"""Reading this device's folders: what to show in one, and what to upload from it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scenesift_client.api import ClientError, Skipped

_CLUTTER = {"thumbs.db", "desktop.ini", "@eadir", "__macosx", "system volume information"}
# Cameras' small copies and indexes. Some are JPEG or MP4 inside, so the server would take them.
_LITTER = (".lrf", ".lrv", ".thm", ".scr", ".aae", ".ctg")
_CLIPS = (".mp4", ".mov", ".avi", ".m4v")
# How JPEG, PNG, TIFF, WebP, AVI and the family of MP4, MOV, HEIC and AVIF begin.
_MEDIA = re.compile(
    rb"\xff\xd8|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....(WEBP|AVI )|....(ftyp|moov|mdat|wide|free|skip)",
    re.DOTALL,
)
_SIDECARS = (".srt", ".xmp")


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


def is_clip(path: Path) -> bool:
    return path.suffix.lower() in _CLIPS


def entries(folder: Path) -> list[Entry]:
    """List a folder's own folders, then its files, without what systems and cameras leave there."""
    try:
        with os.scandir(folder) as listed:
            found = [
                Entry(Path(entry), entry.is_dir())
                for entry in listed
                if not _is_clutter(entry.name.lower()) and (entry.is_dir() or entry.is_file())
            ]
    except OSError as error:
        raise ClientError(f"Cannot be opened: {error.strerror}.") from error
    return sorted(found, key=lambda entry: (not entry.is_folder, entry.path.name.casefold()))


def find_uploads(paths: Iterable[Path]) -> Found:
    found = Found()
    files = list(dict.fromkeys(_walk(paths, found, set())))
    # A file that is chosen by itself still has its sidecar.
    beside = {
        str(path).lower(): path
        for folder in {path.parent for path in files}
        for path in folder.glob("*.???")
        if path.suffix.lower() in _SIDECARS
    }
    for path in files:
        if path.suffix.lower() == ".zip":
            found.skip(path, "It is an archive. Unpack it, and add the folder.")
        elif path.suffix.lower() in _SIDECARS:
            continue
        elif fault := _fault(path):
            found.skip(path, fault)
        else:
            kinds = _SIDECARS if is_clip(path) else (".xmp",)
            names = (
                f"{start}{kind}".lower() for kind in kinds for start in (path, path.with_suffix(""))
            )
            found.files[path] = next(filter(None, map(beside.get, names)), None)
    paired = set(found.files.values())
    for path in files:
        if path.suffix.lower() in _SIDECARS and path not in paired:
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
                yield path
            elif (real := path.resolve()) not in entered:
                entered.add(real)
                yield from _walk((entry.path for entry in entries(path)), found, entered)
        except (ClientError, OSError) as error:
            found.skip(path, str(error))


def _fault(path: Path) -> str | None:
    """Keep other files on the device: they may be private, and the link may be slow."""
    try:
        with path.open("rb") as file:
            known = _MEDIA.match(file.read(12))
    except OSError as error:
        return f"Cannot be opened: {error.strerror}."
    return None if known else "It is not a photo or a clip."


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "$")) or name in _CLUTTER or name.endswith(_LITTER)
