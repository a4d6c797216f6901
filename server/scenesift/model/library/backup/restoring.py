"""Filling an empty collection from a backup, in one transaction that commits after the files."""

import shutil
from pathlib import Path
from typing import IO

from sqlalchemy import MetaData, delete, func, select, text, update
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, UnavailableError
from scenesift.model.library.backup import rows, tape
from scenesift.model.library.backup.tape import Header, OnProgress, Summary
from scenesift.model.library.changes import collection
from scenesift.model.library.database import SCHEMA_REVISION, known_revisions, migrate
from scenesift.model.library.library import Library
from scenesift.model.library.people import history
from scenesift.model.library.schema import (
    Base,
    Change,
    Concept,
    DetectorVersion,
    Layer,
    Photo,
    SavedSearch,
    Task,
    User,
    now,
)
from scenesift.model.library.storage import stored_files
from scenesift.model.library.storage.store import Kind, Store

_IN_MEMORY_BYTES = 64 * 1024**2


def restore(library: Library, path: Path, on_progress: OnProgress) -> Summary:
    """Progress adds up to twice the archive's size, which is read to check it and then to copy."""
    header = tape.read_header(path)
    if header.schema_revision not in known_revisions():
        raise UnavailableError(
            f"A newer SceneSift wrote this backup (schema {header.schema_revision})."
            " Upgrade to restore it."
        )
    with library.database.reading() as db:
        _require_empty(db)
    summary = tape.verify(path, on_progress)
    with library.database.migrating() as db:
        _require_empty(db)
        revision_before = collection(db).revision
        db.expunge_all()
        _replace_rows(db, path, header, summary, on_progress)
        _carry_on_here(db, header, revision_before)
        with history.recording(db, "restore_backup", user=library.owner):
            history.note(db, made_at=header.started_at, made_on=header.machine)
        for name, size_bytes, content in tape.members(path):
            kind, _, key = name.partition("/")
            if kind in stored_files.KINDS and stored_files.KEY.fullmatch(key):
                # The archive also has the files of photos that were deleted while it was made.
                if stored_files.is_recorded(db, kind, key):
                    _put(library.store, kind, key, content, size_bytes)
                on_progress(size_bytes)
    return summary


def _require_empty(db: Session) -> None:
    """What a first start makes, the admin and the built-in concepts, may be replaced."""
    contents = {
        "photos": select(Photo.id),
        "an import under way": select(Task.id).where(Task.path.is_not(None)),
        "trained detectors": select(DetectorVersion.id),
        "concepts of its own": select(Concept.id).where(Concept.edited_by.is_not(None)),
        "saved searches": select(SavedSearch.id),
        "map layers": select(Layer.id),
        "accounts": select(User.id).offset(1),
    }
    if held := [name for name, query in contents.items() if db.scalar(query.limit(1))]:
        raise ConflictError(
            f"This collection is not empty: it has {', '.join(held)}."
            " Restore into a new SCENESIFT_HOME, or a new database."
        )


def _replace_rows(
    db: Session, path: Path, header: Header, summary: Summary, on_progress: OnProgress
) -> None:
    """Load the rows into the schema that they came from, and let the migrations do the rest."""
    connection = db.connection()
    for table in reversed(Base.metadata.sorted_tables):
        connection.execute(delete(table))
    if header.schema_revision != SCHEMA_REVISION:
        Base.metadata.drop_all(connection)
        connection.execute(text("DELETE FROM alembic_version"))
        migrate(db, header.schema_revision)
    schema = MetaData()
    schema.reflect(connection)
    for name, size_bytes, content in tape.members(path):
        if name.startswith("tables/"):
            rows.load(db, schema.tables[name.split("/")[1]], content.read())
            on_progress(size_bytes)
    for name, last_id in summary.counters.items():
        rows.set_counter(db, schema.tables[name], last_id)
    migrate(db, "head")
    # Without figures on the tables just filled, PostgreSQL would scan them for each file.
    if connection.dialect.name == "postgresql":
        connection.execute(text("ANALYZE files, photos"))


def _carry_on_here(db: Session, header: Header, revision_before: int) -> None:
    connection = db.connection()
    leased = update(Task).where(Task.holder.is_not(None))
    connection.execute(leased.values(holder=None, due_at=now()))
    # A path means something only on the machine that listed it.
    unread = update(Task).where(Task.path.is_not(None))
    connection.execute(unread.values(machine=func.coalesce(Task.machine, header.machine)))
    # A server that is already running must see all of it as new.
    state = collection(db)
    state.revision = state.concepts_revision = max(state.revision, revision_before) + 1
    seen = update(Change).where(Change.revision <= revision_before)
    connection.execute(seen.values(revision=state.revision))


def _put(store: Store, kind: Kind, key: str, content: IO[bytes], size_bytes: int) -> None:
    if size_bytes < _IN_MEMORY_BYTES:
        store.put(kind, key, content.read())
        return
    with store.draft() as draft:
        with draft.open("wb") as copy:
            shutil.copyfileobj(content, copy, stored_files.CHUNK_BYTES)
        store.put(kind, key, draft)
