"""Where changes wait on the device."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from scenesift_client.app.state import storage
from scenesift_client.app.state.outbox.changes import Write


def account_folder(data_folder: Path, url: str, user: str) -> Path:
    """Name the folder of one user's waiting changes and kept searches for one server."""
    account = json.dumps([url.rstrip("/"), user.casefold()])
    return data_folder / "accounts" / sha256(account.encode()).hexdigest()[:24]


class Outbox:
    """A change is on the disk when `update` returns, and stays there through a power cut.

    `found` are those that were there at the start. A damaged file is `set_aside` whole, and those
    of its changes that can be read go on in a new one.
    """

    def __init__(self, folder: Path | None) -> None:
        self.found: list[Write] = []
        self.set_aside: Path | None = None
        self._to_put: dict[str, Write] = {}
        self._to_remove: set[str] = set()
        self._path = path = folder and folder / "outbox.sqlite"
        try:
            self._open()
            self._read()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if not (path and storage.is_damage(error)):
                raise
            self.close()
            self.set_aside = storage.set_aside(path)
            self._open()
            # An undo cannot be sent without the verdict that it waits for.
            keys = {None, *(write.key for write in self.found)}
            self.found = [
                write
                for write in self.found
                if "feedback_id" in write.fields or write.fields.get("after") in keys
            ]
            self.update(put=self.found)

    def _open(self) -> None:
        self._database = storage.connect(self._path)
        # A row that is no longer UTF-8 must not stop the reading of the rest.
        self._database.text_factory = bytes
        self._database.executescript("""
            PRAGMA secure_delete = ON;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS writes (place INTEGER PRIMARY KEY, key UNIQUE, body);
        """)

    def _read(self) -> None:
        rows = 0
        for key, body in self._database.execute("SELECT key, body FROM writes ORDER BY place"):
            rows += 1
            with suppress(ValueError, TypeError):
                if (write := Write(**json.loads(body))).key.encode() == key:
                    self.found.append(write)
        (verdict,) = self._database.execute("PRAGMA integrity_check").fetchone()
        if rows != len(self.found) or verdict != b"ok":
            raise sqlite3.DatabaseError("It is damaged.")

    def update(self, put: Iterable[Write] = (), remove: Iterable[Write] = ()) -> None:
        """Do all of it or none. What a full disk did not take is stored by the next call.

        A write that is already here keeps its place, unless it is also removed.
        """
        for write in remove:
            self._to_put.pop(write.key, None)
            self._to_remove.add(write.key)
        self._to_put |= {write.key: write for write in put}
        with self._database as database:
            database.executemany("DELETE FROM writes WHERE key = ?", zip(self._to_remove))
            database.executemany(
                "INSERT INTO writes (key, body) VALUES (?, ?)"
                " ON CONFLICT (key) DO UPDATE SET body = excluded.body",
                [(key, json.dumps(vars(write))) for key, write in self._to_put.items()],
            )
        self._to_put, self._to_remove = {}, set()

    def close(self) -> None:
        self._database.close()
