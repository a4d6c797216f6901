"""Saving a long reply to a file, whole or not at all."""

import errno
import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Saved:
    """How many photos an export or a report covers, and how many of them have no position."""

    total: int
    unlocated: int


def save(chunks: Iterable[bytes], path: Path) -> None:
    """Until the last chunk is on the disk, any file already at `path` stays as it is."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    draft = path.with_name(f"scenesift-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
