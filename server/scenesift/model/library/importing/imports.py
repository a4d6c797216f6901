"""Imports of files on this machine: starting one, and saying how far it has come."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from scenesift.model.library.batches.records import batch_named
from scenesift.model.library.content.intake import printable
from scenesift.model.library.database import find_row
from scenesift.model.library.importing.folders import Listing
from scenesift.model.library.knowledge import concepts
from scenesift.model.library.library import Library
from scenesift.model.library.people import history
from scenesift.model.library.schema import Import, SkippedFile, Task, User, now
from scenesift.model.library.work import tasks
from scenesift.model.library.work.presence import this_machine

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Progress:
    """`remaining` counts the files that are neither searchable nor skipped yet."""

    id: int
    total: int
    remaining: int
    skipped: int


@dataclass(frozen=True)
class Report:
    added: int
    duplicates: int
    skipped: list[SkippedFile]


def queue_import(library: Library, listing: Listing, *, incident: str | None) -> int:
    """Record every file as work to do, so that any later worker can carry on with it."""
    for name in {name for details in listing.details.values() for name in details["labels"]}:
        concepts.check_name(name)
    # The newest task is claimed first, so the first file goes in last.
    files, skipped = listing.files[::-1], listing.skipped
    import_id = 0
    # Other writers get their turn between the parts of a long list.
    for start in range(0, max(len(files), len(skipped), 1), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        to_read = [
            {"path": os.fsencode(path), "details": _details(listing, path)} for path in files[part]
        ]
        skips = [{"file": printable(str(path)), "reason": why} for path, why in skipped[part]]
        with library.database.writing() as db:
            import_id = import_id or _begin(db, library.owner, incident, listing.batch)
            _add_rows(db, import_id, to_read, skips)
    return import_id


def _begin(db: Session, user: User, incident: str | None, batch: str) -> int:
    batch_id = batch_named(db, batch, user=user)
    record = Import(incident=incident, batch_id=batch_id, started_by=user.id)
    db.add(record)
    db.flush()
    with history.recording(db, "import_files", user=user):
        history.note(db, import_id=record.id, incident=incident)
    tasks.retry_failed(db)
    return record.id


def _details(listing: Listing, path: Path) -> dict[str, Any] | None:
    details = listing.details.get(path)
    if path in listing.sidecars:
        # A name need not be valid text, which JSON must be.
        return (details or {}) | {"sidecar": os.fsencode(listing.sidecars[path]).hex()}
    return details


def source_of(task: Task) -> Path:
    return Path(os.fsdecode(task.path or b""))


def sidecar_of(task: Task) -> Path | None:
    name = (task.details or {}).get("sidecar")
    return Path(os.fsdecode(bytes.fromhex(name))) if name else None


def _add_rows(
    db: Session, import_id: int, to_read: list[dict[str, Any]], skips: list[dict[str, str]]
) -> None:
    db.get_one(Import, import_id).total += len(to_read) + len(skips)
    # A SQLite database is on one machine, whatever that comes to be called.
    machine = None if db.get_bind().dialect.name == "sqlite" else this_machine()
    shared = {"kind": tasks.Kind.READ, "import_id": import_id, "machine": machine, "due_at": now()}
    if to_read:
        db.connection().execute(insert(Task), [shared | row for row in to_read])
    if skips:
        db.connection().execute(insert(SkippedFile), [{"import_id": import_id} | s for s in skips])


def _find_import(db: Session, import_id: int) -> Import:
    return find_row(db, Import, import_id, "import")


def progress(db: Session, import_id: int) -> Progress:
    # A photo that two imports share is encoded in the name of the later one.
    later = (Task.kind == tasks.Kind.ENCODE) & (Task.import_id > import_id)
    waiting = select(func.count()).where(
        (Task.import_id == import_id) | later, Task.failure.is_(None)
    )
    skips = select(func.count()).where(SkippedFile.import_id == import_id)
    remaining, skipped = (db.execute(query).scalar_one() for query in (waiting, skips))
    total = _find_import(db, import_id).total
    return Progress(import_id, total, min(remaining, total), skipped)


def latest_progress(db: Session) -> Progress | None:
    import_id = db.scalar(select(func.max(Import.id)))
    return None if import_id is None else progress(db, import_id)


def failures(db: Session, import_id: int) -> list[str]:
    """List why files of this import are waiting to be tried again."""
    reasons = db.scalars(select(Task.failure).where(Task.import_id == import_id))
    return [reason for reason in reasons if reason]


def report(db: Session, import_id: int) -> Report:
    record = _find_import(db, import_id)
    skipped = select(SkippedFile).where(SkippedFile.import_id == import_id)
    return Report(record.added, record.duplicates, list(db.scalars(skipped.order_by("file"))))
