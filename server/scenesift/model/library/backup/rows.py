"""Any table's rows as JSON that means the same on both databases, and the counters of its ids."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, DateTime, LargeBinary, Table, insert, select, text
from sqlalchemy.orm import Session

_PART_BYTES = 4 * 1024**2
# A row of a trained model can be megabytes.
_FETCHED_AT_ONCE = 200
_SEQUENCE_VALUE = """
    SELECT last_value FROM pg_sequences
    WHERE format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence(:name, :id)
"""


def _as_text(value: bytes | datetime) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def dump(db: Session, table: Table) -> Iterator[bytes]:
    """Give the table in parts: a line of column names, then a line for each row."""
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    names = encode(table.columns.keys())
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_FETCHED_AT_ONCE)
    lines, size_bytes = [], 0
    for row in db.connection().execute(query):
        lines.append(encode(tuple(row)))
        size_bytes += len(lines[-1])
        if size_bytes > _PART_BYTES:
            yield "\n".join([names, *lines]).encode()
            lines, size_bytes = [], 0
    if lines:
        yield "\n".join([names, *lines]).encode()


def load(db: Session, table: Table, part: bytes) -> None:
    """Insert one part into a table that was reflected from the database."""
    names, *lines = map(json.loads, part.splitlines())
    parsers: dict[str, Callable[[str], object]] = {}
    for column in table.columns:
        if isinstance(column.type, JSON):
            column.type.none_as_null = bool(column.nullable)
        elif isinstance(column.type, DateTime):
            parsers[column.name] = datetime.fromisoformat
        elif isinstance(column.type, LargeBinary):
            parsers[column.name] = b64decode
    rows: list[dict[str, Any]] = [dict(zip(names, line, strict=True)) for line in lines]
    for name, parse in parsers.items():
        for row in rows:
            row[name] = None if row[name] is None else parse(row[name])
    db.connection().execute(insert(table), rows)


def read_counters(db: Session, tables: Iterable[Table]) -> dict[str, int]:
    """Give the last id that each table handed out, which may be a deleted row's."""
    is_sqlite = db.get_bind().dialect.name == "sqlite"
    last = "SELECT seq FROM sqlite_sequence WHERE name = :name" if is_sqlite else _SEQUENCE_VALUE
    counters = {}
    for table in tables:
        if (column := table.autoincrement_column) is not None:
            handed_out = db.scalar(text(last), {"name": table.name, "id": column.name})
            highest = db.scalar(select(column).order_by(column.desc()).limit(1))
            counters[table.name] = max(handed_out or 0, highest or 0)
    return counters


def set_counter(db: Session, table: Table, last_id: int) -> None:
    values = {"name": table.name, "id": table.primary_key.columns[0].name, "last": last_id}
    if db.get_bind().dialect.name == "sqlite":
        db.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        db.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    elif last_id:
        # A rollback does not undo this, so it must never turn a sequence back.
        ahead = f"greatest(:last, ({_SEQUENCE_VALUE}))"
        db.execute(text(f"SELECT setval(pg_get_serial_sequence(:name, :id), {ahead})"), values)
