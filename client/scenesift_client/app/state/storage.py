"""The device's databases, and setting one aside when it is damaged."""

import sqlite3
from datetime import datetime
from pathlib import Path

from scenesift_client.app.state.files.folders import unused_path

_ASIDE = "-damaged-"
# A database in WAL mode is whole only with these beside it.
_PARTS = ("", "-wal", "-shm", "-journal")
_NOT_THE_FILES_FAULT = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PERM,
)


def connect(path: Path | None) -> sqlite3.Connection:
    """With no path, the database lasts only as long as the process."""
    if path:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return sqlite3.connect(path or ":memory:", check_same_thread=False)


def is_damage(error: Exception) -> bool:
    """Tell a file that cannot be read from a disk that is busy or full, or a closed database."""
    if isinstance(error, sqlite3.ProgrammingError):
        return False
    if isinstance(error, sqlite3.DatabaseError):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_THE_FILES_FAULT
    # SQLite's own message can quote the damaged bytes.
    return isinstance(error, UnicodeDecodeError)


def set_aside(path: Path) -> Path:
    """Rename a closed database, and give its new path."""
    stem = f"{path.stem}{_ASIDE}{datetime.now():%Y-%m-%d-%H%M}"
    aside = unused_path(path.parent, stem, path.suffix)
    for part in _PARTS:
        if (file := Path(f"{path}{part}")).exists():
            file.rename(f"{aside}{part}")
    return aside


def set_aside_in(folder: Path | None) -> list[Path]:
    return sorted(folder.glob(f"*{_ASIDE}*.sqlite")) if folder else []


def delete(aside: Path) -> None:
    for part in _PARTS:
        Path(f"{aside}{part}").unlink(missing_ok=True)
