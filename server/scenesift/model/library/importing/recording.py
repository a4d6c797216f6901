"""Recording what became of an import's files, with few queries however many they are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, UnreadableFileError
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content import photos
from scenesift.model.library.content.intake import Arrival, printable
from scenesift.model.library.importing.imports import sidecar_of, source_of
from scenesift.model.library.knowledge.labels import import_labels
from scenesift.model.library.library import Library
from scenesift.model.library.schema import File, Import, SkippedFile, Source, Task
from scenesift.model.library.work import tasks


@dataclass(frozen=True)
class Known:
    """A file that has not changed since it was imported, and nor has its sidecar."""

    file_id: int


@dataclass(frozen=True)
class Read:
    arrival: Arrival
    fingerprint: str
    sidecar_fault: str | None


Outcome = Known | Read | Exception


def record_outcomes(db: Session, library: Library, outcomes: Mapping[Task, Outcome]) -> int:
    """Settle these tasks, and older ones for the same files. Count the files that are now in."""
    newest = {task.path: task for task in sorted(outcomes, key=lambda task: task.id)}
    loaded = {task.id: task for task in outcomes}
    # An interrupted import may list the same files. One reading settles them all.
    listed = select(Task.id, Task.path, Import.batch_id).join(Import)
    listed = listed.where(Task.path.in_(newest), tasks.for_this_machine())
    alike = [
        row for row in db.execute(listed.order_by(Task.id.desc())) if row.id <= newest[row.path].id
    ]
    # Then they join the batch that it began.
    batch_ids = {row.path: row.batch_id for row in alike}
    known = [outcome.file_id for outcome in outcomes.values() if isinstance(outcome, Known)]
    still_here = set(db.scalars(select(File.id).where(File.id.in_(known))))
    by_import: dict[int | None, list[tuple[Task, int]]] = defaultdict(list)
    added: set[Task] = set()
    for task_id, path, _ in alike:
        task, outcome = loaded.get(task_id) or db.get_one(Task, task_id), outcomes[newest[path]]
        try:
            if isinstance(outcome, Read):
                file_id, is_new = _add(db, library, task, outcome, batch_ids[path])
                added |= {task} if is_new else set()
            elif isinstance(outcome, Exception):
                _fail(db, task, outcome)
                continue
            elif (file_id := outcome.file_id) not in still_here:
                raise ConflictError("It was being deleted just now.")
        except ConflictError as error:
            _fail(db, task, error)
        else:
            by_import[task.import_id].append((task, file_id))
    # The newest import goes last, so that its catalogue has the last word.
    for import_id, files in reversed(by_import.items()):
        record = db.get_one(Import, import_id)
        new = sum(task in added for task, _ in files)
        record.added, record.duplicates = record.added + new, record.duplicates + len(files) - new
        _describe(db, library, record, files)
    done = [task.id for files in by_import.values() for task, _ in files]
    db.connection().execute(delete(Task).where(Task.id.in_(done)))
    return len(done)


def _skip(db: Session, task: Task, path: Path, reason: str) -> None:
    db.add(SkippedFile(import_id=task.import_id, file=printable(str(path)), reason=reason))


def _fail(db: Session, task: Task, error: Exception) -> None:
    if isinstance(error, UnreadableFileError):
        _skip(db, task, source_of(task), str(error))
        tasks.finish(db, [task])
    else:
        # The fault is not the file's, but perhaps a full disk's, so it keeps its place in line.
        failure = f"Could not import {source_of(task).name}: {error}"
        tasks.postpone(db, task, failure=printable(failure))


def _add(
    db: Session, library: Library, task: Task, read: Read, batch_id: int | None
) -> tuple[int, bool]:
    user_id = db.get_one(Import, task.import_id).started_by
    pictures, is_new = photos.add_photos(
        db,
        library,
        read.arrival,
        user_id=user_id,
        fields={},
        batch_id=batch_id,
        import_id=task.import_id,
    )
    announce_photos(db, [photo.id for photo in pictures])
    if read.sidecar_fault and (sidecar := sidecar_of(task)):
        _skip(db, task, sidecar, read.sidecar_fault)
    else:
        db.merge(Source(fingerprint=read.fingerprint, file_id=pictures[0].file_id))
    return pictures[0].file_id, is_new


def _describe(
    db: Session, library: Library, record: Import, files: Sequence[tuple[Task, int]]
) -> None:
    """Give the files' photos the fields, labels and incident that came with them."""
    fields: dict[int, dict[str, Any]] = defaultdict(dict)
    labels: dict[int, dict[str, bool]] = defaultdict(dict)
    for task, file_id in files:
        details = task.details or {}
        # Copies of one photo may be filed under different concepts.
        labels[file_id] |= details.get("labels", {})
        fields[file_id] |= details.get("fields", {})
        # They were checked when they were listed, and only the time was changed by being stored.
        if isinstance(taken_at := fields[file_id].get("taken_at"), str):
            fields[file_id]["taken_at"] = datetime.fromisoformat(taken_at)
    file_ids = photos.describe_files(db, library, fields)
    by_photo = {photo_id: labels[file_id] for photo_id, file_id in file_ids.items()}
    import_labels(db, by_photo, user_id=record.started_by)
    if record.incident:
        photos.add_to_incident(db, fields.keys(), record.incident)
    announce_photos(db, [id_ for id_ in file_ids if record.incident or fields[file_ids[id_]]])
    # This import is not done until its duplicates are searchable too.
    encoding = Task.photo_id.in_(by_photo) & (Task.kind == tasks.Kind.ENCODE)
    older = func.coalesce(Task.import_id, 0) < record.id
    db.connection().execute(update(Task).where(encoding, older).values(import_id=record.id))
