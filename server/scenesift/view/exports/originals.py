"""A zip of the original files, with a table of the photos and the files' checksums."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from tempfile import TemporaryFile
from typing import IO

from scenesift.errors import NotFoundError
from scenesift.model.library.storage.store import Store
from scenesift.model.retrieval.search.results import Record, Results
from scenesift.view.exports.about import describe
from scenesift.view.exports.archive import Member, blocks, spooled, write_archive
from scenesift.view.exports.table import csv_header, csv_rows
from scenesift.view.wording import counted

# Originals are slow to send, so flags are checked again after this many.
_CHUNK_PHOTOS = 250
_MAX_NAME_BYTES = 255
# What Windows cannot unpack. This also disarms "..".
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$')
_WITHHELD = "Original withheld: a frame of its clip was flagged"
_MISSING = "Original missing from the store"
_GUIDE = "photos.csv lists the photos. To check the files, run: sha256sum -c SHA256SUMS"


def write_originals(results: Results) -> Iterator[bytes]:
    return write_archive(_members(results))


def _members(results: Results) -> Iterator[Member]:
    notes: Counter[str | None] = Counter()
    with (
        TemporaryFile() as table,
        TemporaryFile() as checksums,
        # With no name, this is a temporary database on disk.
        closing(sqlite3.connect("", check_same_thread=False)) as ledger,
    ):
        packer = _Packer(results.library.store, ledger, checksums)
        table.write(csv_header(["file", *Record._fields, "note"]))
        for records in results.chunks(_CHUNK_PHOTOS):
            withheld, rows = results.withheld_clips(records), []
            for record in records:
                path, note = yield from packer.pack(record, record.sha256 in withheld)
                rows.append((path, *record, note))
                notes[note] += 1
            table.write(csv_rows(rows))
        yield spooled("photos.csv", table)
        yield spooled("SHA256SUMS", checksums)
    gaps = [f"{note} ({counted(count, 'photo')})." for note, count in notes.items() if note]
    readme = "\n".join([*describe(results), *gaps, _GUIDE, ""]).encode()
    yield Member("README.txt", readme, len(readme))


class _Packer:
    """Gives each original one path, which keeps its name: a namesake goes in the next folder."""

    def __init__(self, store: Store, ledger: sqlite3.Connection, checksums: IO[bytes]) -> None:
        self._store, self._ledger, self._checksums = store, ledger, checksums
        ledger.execute("CREATE TABLE names (name TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID")
        ledger.execute("CREATE TABLE clips (sha256 TEXT PRIMARY KEY, path TEXT)")

    def pack(
        self, record: Record, is_withheld: bool
    ) -> Generator[Member, None, tuple[str | None, str | None]]:
        """Yield the original unless it has gone already. Return its path, or why it has none."""
        is_frame, run = record.offset_seconds is not None, self._ledger.execute
        if is_frame:
            for (path,) in run("SELECT path FROM clips WHERE sha256 = ?", [record.sha256]):
                return path, None
        if is_withheld:
            return None, _WITHHELD
        path = self._new_path(record.filename)
        # A missing file is listed too, so that checking the archive fails.
        self._checksums.write(f"{record.sha256}  {path}\n".encode())
        try:
            original = self._store.open("originals", record.sha256)
        except NotFoundError:
            return None, _MISSING
        with original:
            size_bytes = original.seek(0, os.SEEK_END)
            original.seek(0)
            yield Member(path, blocks(original), size_bytes)
        if is_frame:
            run("INSERT INTO clips VALUES (?, ?)", [record.sha256, path])
        return path, None

    def _new_path(self, filename: str) -> str:
        name = _UNSAFE.sub("_", filename).encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
        [(uses,)] = self._ledger.execute(
            "INSERT INTO names VALUES (?, 1) "
            "ON CONFLICT (name) DO UPDATE SET uses = uses + 1 RETURNING uses",
            # Windows and macOS take names that differ only in case for the same.
            [name.casefold()],
        )
        return f"originals/{name}" if uses == 1 else f"originals-{uses}/{name}"
