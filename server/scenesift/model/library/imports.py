"""Imports of files on this machine: starting one, and saying how far it has come."""

import os
from dataclasses import dataclass

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.library import concepts, tasks
from scenesift.model.library.folders import Listing
from scenesift.model.library.intake import printable
from scenesift.model.library.schema import Import, SkippedFile, Task, User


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


def start_import(db: Session, listing: Listing, *, user: User, incident: str | None) -> int:
    """Record every file as work to do, so that any later worker can carry on with it."""
    total = len(listing.files) + len(listing.skipped)
    for name in {name for details in listing.details.values() for name in details["labels"]}:
        concepts.check_name(name)
    record = Import(incident=incident, total=total, started_by=user.id)
    db.add(record)
    db.flush()
    for path, reason in listing.skipped:
        db.add(SkippedFile(import_id=record.id, file=printable(str(path)), reason=reason))
    # A SQLite database is on one machine, whatever that comes to be called.
    machine = None if db.get_bind().dialect.name == "sqlite" else tasks.this_machine()
    shared = {"kind": tasks.Kind.READ, "import_id": record.id, "machine": machine}
    # The newest task is claimed first, so the first file goes in last.
    if rows := [
        shared | {"path": os.fsencode(path), "details": listing.details.get(path)}
        for path in reversed(listing.files)
    ]:
        db.execute(insert(Task), rows)
    tasks.retry_failed(db)
    return record.id


def _find_import(db: Session, import_id: int) -> Import:
    record = db.get(Import, import_id)
    if record is None:
        raise NotFoundError(f"There is no import {import_id}.")
    return record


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
