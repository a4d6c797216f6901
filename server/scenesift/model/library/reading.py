"""The background work that takes an import's files into the collection."""

import errno
import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, UnavailableError, UnreadableFileError
from scenesift.model.library import photos, tasks
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.fields import PhotoFields
from scenesift.model.library.intake import Arrival, check_size, printable, take_in
from scenesift.model.library.labels import import_labels
from scenesift.model.library.library import Library
from scenesift.model.library.schema import File, Import, SkippedFile, Source, Task

BATCH_FILES = 32
_IN_MEMORY_BYTES = 64 * 1024**2
_HEAD_BYTES = 64 * 1024
# A card may be plugged in again. With hourly tries, this gives it about a day.
_TRIES_FOR_A_MISSING_FOLDER = 30
# One more than the cores, since a thread often waits for the disk.
_THREADS = min((os.cpu_count() or 1) + 1, 6)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Read:
    arrival: Arrival
    fingerprint: str


def read_batch(library: Library) -> None:
    with library.database.writing() as db:
        batch = tasks.claim(db, tasks.Kind.READ, limit=BATCH_FILES)
    with ThreadPoolExecutor(_THREADS) as threads:
        results = threads.map(lambda task: _try_reading(library, task), batch)
        outcomes = dict(zip((task.path for task in batch), results, strict=True))
    with library.database.writing() as db:
        # An interrupted import may list the same files. One reading settles them all.
        listed = select(Task).where(Task.path.in_(outcomes), tasks.for_this_machine())
        alike = db.scalars(listed.order_by(Task.id.desc())).all()
        settled = {task: _settle(db, library, task, outcomes[task.path]) for task in alike}
        announce_photos(db, [photo_id for photo_id in settled.values() if photo_id])
        for import_id in dict.fromkeys(task.import_id for task in reversed(alike)):
            labels: dict[int, dict[str, bool]] = {}
            for task, photo_id in settled.items():
                if photo_id and task.details and task.import_id == import_id:
                    # Copies of one photo may be filed under different concepts.
                    labels.setdefault(photo_id, {}).update(task.details["labels"])
            import_labels(db, labels, user_id=db.get_one(Import, import_id).started_by)


def _path(task: Task) -> Path:
    return Path(os.fsdecode(task.path or b""))


def _try_reading(library: Library, task: Task) -> _Read | Exception:
    if task.crashes >= tasks.MAX_CRASHES:
        return UnreadableFileError(f"Reading it crashed or hung a worker {task.crashes} times.")
    try:
        return _read(library, _path(task))
    except (UnreadableFileError, OSError) as error:
        if not os.path.exists(_path(task).parent) and task.failures < _TRIES_FOR_A_MISSING_FOLDER:  # noqa: PTH110
            return UnavailableError(
                f"{_path(task).parent} is gone. Plug its card or drive back in."
            )
        return error
    except Exception as error:
        logger.exception("Could not import %s", _path(task))
        return error


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # The copy goes to the temporary folder, and a full disk is no fault of the file's.
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnreadableFileError(f"Cannot be read: {error.strerror}.") from error


def _read(library: Library, path: Path) -> _Read:
    with _blaming_the_file(), path.open("rb") as source:
        status, head = os.fstat(source.fileno()), source.read(_HEAD_BYTES)
    check_size(status.st_size)
    identity = (tasks.this_machine(), path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    fingerprint = hashlib.sha256(ascii(identity).encode() + head).hexdigest()
    with library.database.reading() as db:
        known = db.scalar(select(File).join(Source).where(Source.fingerprint == fingerprint))
    if known and library.store.has(known.sha256):
        return _Read(Arrival.known(known), fingerprint)
    # Working from a copy means that the bytes hashed are the bytes stored.
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        with _blaming_the_file(), path.open("rb") as source:
            shutil.copyfileobj(source, copy)
        return _Read(take_in(library, cast(BinaryIO, copy), path.name), fingerprint)


def _settle(db: Session, library: Library, task: Task, outcome: _Read | Exception) -> int | None:
    """Record what became of one file, and return its photo's id if that changed."""
    record = db.get_one(Import, task.import_id)
    if isinstance(outcome, UnreadableFileError):
        db.add(
            SkippedFile(import_id=record.id, file=printable(str(_path(task))), reason=str(outcome))
        )
        db.delete(task)
        return None
    if isinstance(outcome, Exception):
        # The fault is not the file's, but perhaps a full disk's, so it keeps its place in line.
        tasks.postpone(
            db, task, failure=printable(f"Could not import {_path(task).name}: {outcome}")
        )
        return None
    fields = PhotoFields.model_validate(task.details["fields"] if task.details else {})
    try:
        (photo, *_), is_new = photos.add_photos(
            db,
            library,
            outcome.arrival,
            user_id=record.started_by,
            fields=fields.model_dump(exclude_unset=True),
            replace=True,
            import_id=record.id,
        )
    except ConflictError as error:
        return _settle(db, library, task, error)
    db.delete(task)
    db.merge(Source(fingerprint=outcome.fingerprint, file_id=photo.file_id))
    if is_new:
        record.added += 1
    else:
        record.duplicates += 1
        # This import is not done until its duplicates are searchable too.
        older = func.coalesce(Task.import_id, 0) < record.id
        db.execute(update(Task).where(Task.photo_id == photo.id, older).values(import_id=record.id))
    if record.incident:
        photos.join_incident(db, photo, record.incident)
    return photo.id if is_new or record.incident or task.details else None
