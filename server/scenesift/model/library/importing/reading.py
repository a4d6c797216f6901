"""The background work that takes an import's files into the collection."""

import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile

from sqlalchemy import select, update

from scenesift.errors import UnavailableError, UnreadableFileError
from scenesift.model.library.content.intake import take_in
from scenesift.model.library.importing.imports import sidecar_of, source_of
from scenesift.model.library.importing.recording import Known, Outcome, Read, record_outcomes
from scenesift.model.library.importing.sidecars import read_sidecar
from scenesift.model.library.importing.sources import fingerprint, is_folder_gone, open_source
from scenesift.model.library.library import Library
from scenesift.model.library.schema import File, Photo, Source, Task, now, picture_key
from scenesift.model.library.work import tasks

BATCH_FILES = 32
# Files that need no reading go by the hundred, which holds the write lock for under 0.1 s.
KNOWN_FILES_AT_ONCE = 500
# No more is begun after this long, so that what has been read gets recorded.
_BATCH_SECONDS = 20
# A card may be plugged in again. With hourly tries, this gives it about a day.
_TRIES_FOR_A_MISSING_FOLDER = 30
# One more than the cores, since a thread often waits for the disk.
_THREADS = min((os.cpu_count() or 1) + 1, 6)

logger = logging.getLogger(__name__)


def read_batch(library: Library) -> None:
    deadline = time.monotonic() + _BATCH_SECONDS
    with library.database.writing() as db:
        batch = tasks.claim(db, tasks.Kind.READ, limit=BATCH_FILES)

    def read_in_time(task: Task) -> Outcome | None:
        is_late = time.monotonic() > deadline and task is not batch[0]
        return None if is_late else _try_reading(library, task)

    with ThreadPoolExecutor(_THREADS) as threads:
        results = zip(batch, threads.map(read_in_time, batch), strict=True)
        outcomes = {task: outcome for task, outcome in results if outcome is not None}
    with library.database.writing() as db:
        record_outcomes(db, library, outcomes)
        if late := [task.id for task in batch if task not in outcomes]:
            db.execute(update(Task).where(Task.id.in_(late)).values(holder=None, due_at=now()))
    goes_on = any(isinstance(outcome, Known) for outcome in outcomes.values())
    while goes_on and time.monotonic() < deadline:
        goes_on = _record_known_files(library)


def _record_known_files(library: Library) -> bool:
    """Settle the next files up to one that needs reading, and say whether all were settled.

    They take no lease, since there is no work to lose. A file at fault is left for a leased batch.
    """
    untried = (Task.kind == tasks.Kind.READ) & Task.holder.is_(None) & (Task.crashes == 0)
    waiting = select(Task).where(untried, Task.failure.is_(None), tasks.for_this_machine())
    with library.database.reading() as db:
        in_turn = waiting.order_by(Task.priority.desc(), Task.id.desc())
        batch = db.scalars(in_turn.limit(KNOWN_FILES_AT_ONCE)).all()
    prints = []
    with suppress(UnreadableFileError):
        for task in batch:
            prints.append(fingerprint(source_of(task), read_sidecar(sidecar_of(task))[0]))
    outcomes = dict(zip(batch, _leading_known(library, prints), strict=False))
    with library.database.writing() as db:
        return record_outcomes(db, library, outcomes) >= KNOWN_FILES_AT_ONCE


def _leading_known(library: Library, prints: Sequence[str]) -> list[Known]:
    """Find the stored file for each fingerprint, up to the first that has none."""
    frames = (
        select(Source.fingerprint, File.id, File.sha256, Photo.offset_seconds)
        .select_from(Source)
        .join(File)
        .join(Photo)
    )
    stored, damaged = {}, set()
    with library.database.reading() as db:
        rows = db.execute(frames.where(Source.fingerprint.in_(prints))).all()
    for each, file_id, sha256, offset_seconds in rows:
        stored[each] = Known(file_id)
        # Importing again is how a file that the store has lost is put back.
        if not library.store.has(sha256, picture_key(sha256, offset_seconds)):
            damaged.add(each)
    return [stored[each] for each in takewhile((stored.keys() - damaged).__contains__, prints)]


def _try_reading(library: Library, task: Task) -> Outcome:
    if task.crashes >= tasks.MAX_CRASHES:
        return UnreadableFileError(f"Reading it crashed or hung a worker {task.crashes} times.")
    path = source_of(task)
    try:
        return _read(library, task)
    except (UnreadableFileError, OSError) as error:
        if is_folder_gone(path) and task.failures < _TRIES_FOR_A_MISSING_FOLDER:
            return UnavailableError(f"{path.parent} is gone. Plug its card or drive back in.")
        return error
    except Exception as error:
        logger.exception("Could not import %s", path)
        return error


def _read(library: Library, task: Task) -> Known | Read:
    path, (sidecar, sidecar_fault) = source_of(task), read_sidecar(sidecar_of(task))
    before = fingerprint(path, sidecar)
    if not sidecar_fault and (known := _leading_known(library, [before])):
        return known[0]
    with open_source(path) as source:
        arrival = take_in(library, source, path.name, sidecar)
    return Read(arrival, before, sidecar_fault or arrival.sidecar_fault)
