"""Imports, training jobs, and the tasks that are still to do."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Author, Base, Id, Now, link


class Job(Base):
    """A request to train now, with the result for each concept that is done."""

    __tablename__ = "jobs"

    id: Mapped[Id]
    total: Mapped[int]
    results: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    requested_by: Mapped[Author]
    requested_at: Mapped[Now]


class Import(Base):
    __tablename__ = "imports"

    id: Mapped[Id]
    incident: Mapped[str | None]
    batch_id: Mapped[int | None] = link("batches", "SET NULL")
    total: Mapped[int] = mapped_column(default=0)
    added: Mapped[int] = mapped_column(default=0)
    duplicates: Mapped[int] = mapped_column(default=0)
    started_by: Mapped[Author]
    started_at: Mapped[Now]


class SkippedFile(Base):
    __tablename__ = "skipped_files"

    id: Mapped[Id]
    import_id: Mapped[int] = link("imports", index=True)
    file: Mapped[str]
    reason: Mapped[str]


class Task(Base):
    """Work still to do. The row goes in the transaction that stores the work's result."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "kind", "priority", "id"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    kind: Mapped[str]
    # The highest goes first.
    priority: Mapped[int] = mapped_column(default=0, server_default="0")
    photo_id: Mapped[int | None] = link("photos", index=True)
    import_id: Mapped[int | None] = link("imports")
    # Bytes, since a path need not be valid text. Only `machine` can open it.
    path: Mapped[bytes | None] = mapped_column(index=True)
    machine: Mapped[str | None]
    # What a catalogue or a folder's name says of the file.
    details: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    concept_id: Mapped[int | None] = link("concepts", index=True)
    job_id: Mapped[int | None] = link("jobs", index=True)
    holder: Mapped[str | None] = mapped_column(index=True)
    due_at: Mapped[Now]
    crashes: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str | None]
