"""Fetched tiles, kept on disk within a size limit and shared between processes."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

MAX_CACHE_BYTES = 512 * 2**20

logger = logging.getLogger(__name__)


class Fetched(NamedTuple):
    data: bytes
    etag: str | None
    fresh_until: float


class DiskCache:
    """A full or damaged disk costs only the caching: the map carries on."""

    def __init__(self, path: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._path, self._max_bytes = path, max_bytes

    def get(self, key: str) -> Fetched | None:
        try:
            with self._open() as database:
                sql = "SELECT data, etag, fresh_until FROM tiles WHERE key = ?"
                row = database.execute(sql, (key,)).fetchone()
        except (sqlite3.Error, OSError) as error:
            logger.warning("The tile cache %s cannot be read: %s", self._path, error)
            return None
        return Fetched(*row) if row else None

    def put(self, key: str, fetched: Fetched) -> None:
        try:
            with self._open() as database:
                database.execute("REPLACE INTO tiles VALUES (?, ?, ?, ?)", (key, *fetched))
                # A replaced row gets a new rowid, so the lowest was fetched longest ago.
                oldest = "DELETE FROM tiles WHERE rowid = (SELECT min(rowid) FROM tiles)"
                while _used_bytes(database) > self._max_bytes:
                    if not database.execute(oldest).rowcount:
                        break
        except (sqlite3.Error, OSError) as error:
            logger.warning("The tile cache %s cannot be written: %s", self._path, error)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS tiles"
                " (key TEXT PRIMARY KEY, data BLOB, etag TEXT, fresh_until REAL)"
            )
            yield database


def _used_bytes(database: sqlite3.Connection) -> int:
    sql = (
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(database.execute(sql).fetchone()[0])
