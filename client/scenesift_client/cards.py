"""What the files on a memory card are, by their names. The app and the server's import share it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# What operating systems and network drives leave among photos, besides hidden files.
_CLUTTER = {"thumbs.db", "desktop.ini", "@eadir", "__macosx", "$recycle.bin", "#recycle"} | {
    "system volume information",
    "lost+found",
}
# Cameras' small copies, edit lists and indexes. Some are JPEG or MP4 inside.
_LITTER = (".lrf", ".lrv", ".thm", ".scr", ".aae", ".ctg", ".modd", ".moff", ".cpi", ".bdm", ".mpl")
_CLIPS = (".mp4", ".mov", ".avi", ".m4v", ".mkv", ".webm", ".mts", ".3gp")
_SIDECARS = (".srt", ".xmp")


def is_clutter(name: str) -> bool:
    # Office marks an open workbook with a file whose name starts with "~$".
    name = name.lower()
    return name.startswith((".", "~$")) or name in _CLUTTER or name.endswith(_LITTER)


def is_archive(name: str) -> bool:
    """The name decides, since workbooks and other documents are zip files inside too."""
    return name.lower().endswith(".zip")


def is_clip(name: str) -> bool:
    return name.lower().endswith(_CLIPS)


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(_SIDECARS)


def sidecars_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [path for path in folder.iterdir() if is_sidecar(path.name) and path.is_file()]
    return []


def find_sidecars(files: Iterable[Path], sidecars: Iterable[Path]) -> dict[Path, list[Path]]:
    """Give the sidecars of each file that has any, with the one to use first."""
    by_name = {str(path).lower(): path for path in sidecars}
    found = {}
    for path in files if by_name else ():
        stem, suffix = os.path.splitext(str(path).lower())  # noqa: PTH122
        # A drone's subtitles belong to its clip, and not to a photo of the same number.
        kinds = _SIDECARS if suffix in _CLIPS else (".xmp",)
        names = [start + kind for kind in kinds for start in (stem + suffix, stem)]
        if beside := [by_name[name] for name in names if name in by_name]:
            found[path] = beside
    return found
