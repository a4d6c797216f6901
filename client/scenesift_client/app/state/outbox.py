"""Where changes wait on the device."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from scenesift_client.app.state.changes import Write


def account_folder(data_folder: Path, url: str, user: str) -> Path:
    """Name the folder of one user's waiting changes and kept searches for one server."""
    account = json.dumps([url.rstrip("/"), user.casefold()])
    return data_folder / "accounts" / sha256(account.encode()).hexdigest()[:24]


def open_database(folder: Path | None, name: str) -> sqlite3.Connection:
    """With no folder, the database lasts only as long as the process."""
    if folder:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(folder / name if folder else ":memory:", check_same_thread=False)
    # What is deleted may be a flagged photo, so it is overwritten.
    database.execute("PRAGMA secure_delete = ON")
    return database


class Outbox:
    """A change is on the disk when `update` returns, and stays there through a power cut."""

    def __init__(self, folder: Path | None) -> None:
        self._database = open_database(folder, "outbox.sqlite")
        self._database.executescript("""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS writes (place INTEGER PRIMARY KEY, key UNIQUE, body);
        """)

    def read(self) -> list[Write]:
        rows = self._database.execute("SELECT body FROM writes ORDER BY place")
        return [Write(**json.loads(body)) for (body,) in rows]

    def update(self, put: Iterable[Write] = (), remove: Iterable[Write] = ()) -> None:
        """Do all of it or none. A write that is already here keeps its place."""
        with self._database as database:
            database.executemany("DELETE FROM writes WHERE key = ?", [(w.key,) for w in remove])
            database.executemany(
                "INSERT INTO writes (key, body) VALUES (?, ?)"
                " ON CONFLICT (key) DO UPDATE SET body = excluded.body",
                [(write.key, json.dumps(asdict(write))) for write in put],
            )

    def close(self) -> None:
        self._database.close()
