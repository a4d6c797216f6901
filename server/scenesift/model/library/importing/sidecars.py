"""Pairing photos and clips with the .xmp and .srt files beside them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scenesift.errors import UnreadableFileError
from scenesift.model.library import media
from scenesift.model.library.importing.sources import read_whole

_CLIP_SUFFIXES = (".mp4", ".mov", ".avi", ".m4v", ".mkv", ".webm", ".mts", ".3gp")


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(media.SIDECAR_SUFFIXES)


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
        kinds = (".srt", ".xmp") if suffix in _CLIP_SUFFIXES else (".xmp",)
        names = [start + kind for kind in kinds for start in (stem + suffix, stem)]
        if beside := [by_name[name] for name in names if name in by_name]:
            found[path] = beside
    return found


def read_sidecar(path: Path | None) -> tuple[bytes | None, str | None]:
    """Give its content, or else why it cannot be used. Its photo is imported either way."""
    try:
        return read_whole(path, media.MAX_SIDECAR_BYTES) if path else None, None
    except UnreadableFileError as error:
        return None, str(error)
