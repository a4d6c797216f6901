"""The tables, the same on SQLite and PostgreSQL. Times named `*_at` are UTC unless noted."""

from datetime import UTC, datetime, timedelta, timezone
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _link(table: str, on_delete: str = "CASCADE", **options: Any) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete=on_delete), **options)


Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[datetime, mapped_column(default=now)]
Author = Annotated[int | None, _link("users", "SET NULL")]
# SQLite would otherwise hand a deleted row's id to the next one.
_IDS_NEVER_REUSED = {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, float: Double, list[str]: JSON}


class Collection(Base):
    """The single row of facts about the whole collection."""

    __tablename__ = "collection"

    id: Mapped[Id]
    revision: Mapped[int] = mapped_column(BigInteger, default=0)
    concepts_revision: Mapped[int] = mapped_column(BigInteger, default=0)
    encoded_count: Mapped[int] = mapped_column(default=0)
    extractors: Mapped[list[str]] = mapped_column(default=list)
    openstreetmap: Mapped[bool] = mapped_column(default=False)


class User(Base):
    """The row stays when a user is removed, so that their labels and verdicts are still theirs."""

    __tablename__ = "users"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str | None]
    created_at: Mapped[Now]
    removed_at: Mapped[datetime | None]

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Token(Base):
    __tablename__ = "tokens"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int] = _link("users", index=True)
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Now]
    # Only those that came from signing in expire.
    expires_at: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Attempt(Base):
    """One try at a password. The name is a digest, since people type passwords there too."""

    __tablename__ = "attempts"
    __table_args__ = (Index(None, "succeeded", "made_at"), _IDS_NEVER_REUSED)

    id: Mapped[Id]
    name_digest: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    succeeded: Mapped[bool] = mapped_column(default=False)
    made_at: Mapped[Now]


class Entry(Base):
    """One change that a person made. It links to nothing, so that it outlives what it names."""

    __tablename__ = "history"
    __table_args__ = (Index(None, "photo_id", "id"), Index(None, "user", "id"), _IDS_NEVER_REUSED)

    id: Mapped[Id]
    at: Mapped[Now]
    user: Mapped[str]
    action: Mapped[str]
    photo_id: Mapped[int | None]
    filename: Mapped[str | None]
    details: Mapped[dict[str, Any]] = mapped_column(JSON)


class Incident(Base):
    __tablename__ = "incidents"

    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)


class FileIncident(Base):
    __tablename__ = "file_incidents"

    file_id: Mapped[int] = _link("files", primary_key=True)
    incident_id: Mapped[int] = _link("incidents", primary_key=True)


class File(Base):
    """One original in the store."""

    __tablename__ = "files"

    id: Mapped[Id]
    sha256: Mapped[str] = mapped_column(unique=True)
    filename: Mapped[str]
    media_type: Mapped[str]
    size_bytes: Mapped[int] = mapped_column(BigInteger)
    added_by: Mapped[Author]
    added_at: Mapped[Now]
    # Once a flagged frame has been deleted, since the clip still shows it.
    withheld: Mapped[bool] = mapped_column(default=False)

    incidents: Mapped[list[Incident]] = relationship(secondary="file_incidents")


class Source(Base):
    """A file on someone's disk that is known to hold an original, so need not be read again."""

    __tablename__ = "sources"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    file_id: Mapped[int] = _link("files", index=True)


class Photo(Base):
    """A still picture, or one frame of a clip at `offset_seconds`."""

    __tablename__ = "photos"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[Id]
    file_id: Mapped[int] = _link("files", index=True)
    offset_seconds: Mapped[float | None]
    width: Mapped[int]
    height: Mapped[int]
    local_time: Mapped[datetime | None]
    utc_offset_seconds: Mapped[int | None]
    # Then the offset follows the position when that is corrected.
    offset_from_position: Mapped[bool] = mapped_column(default=False)
    # Its clock kept UTC, as a clip's does, so its local time too follows the position.
    utc_clock: Mapped[bool] = mapped_column(default=False)
    latitude: Mapped[float | None]
    longitude: Mapped[float | None]
    place: Mapped[str | None]
    subject: Mapped[str | None]
    description: Mapped[str | None]
    tags: Mapped[list[str]] = mapped_column(default=list)
    credit: Mapped[str | None]
    source_url: Mapped[str | None]
    # The fields that a catalogue or an upload set, which a later sidecar leaves alone.
    given: Mapped[list[str]] = mapped_column(default=list)
    # The folded words of its name, text and place, so that the index loads without parsing.
    words: Mapped[str]
    # Its place in the order in which photos were first encoded, from 1.
    encoded_number: Mapped[int | None]
    # While a flag stands against it.
    hidden: Mapped[bool] = mapped_column(default=False, index=True)

    file: Mapped[File] = relationship(lazy="joined", innerjoin=True)

    @property
    def picture_key(self) -> str:
        return picture_key(self.file.sha256, self.offset_seconds)

    @property
    def taken_at(self) -> datetime | None:
        """The photo's own wall-clock time, with its offset when that is known."""
        return join_time(self.local_time, self.utc_offset_seconds)

    @taken_at.setter
    def taken_at(self, time: datetime | None) -> None:
        offset = time.utcoffset() if time else None
        self.local_time = time and time.replace(tzinfo=None)
        self.utc_offset_seconds = None if offset is None else int(offset.total_seconds())


def picture_key(sha256: str, offset_seconds: float | None) -> str:
    """Name a photo's own pixels in the store, where a clip has many photos."""
    return sha256 if offset_seconds is None else f"{sha256}-{round(offset_seconds * 1000)}"


def join_time(local_time: datetime | None, utc_offset_seconds: int | None) -> datetime | None:
    if local_time is None or utc_offset_seconds is None:
        return local_time
    return local_time.replace(tzinfo=timezone(timedelta(seconds=utc_offset_seconds)))


class Vector(Base):
    """Little-endian float16 features of a photo. Tile 0 is the whole frame."""

    __tablename__ = "vectors"

    photo_id: Mapped[int] = _link("photos", primary_key=True)
    extractor: Mapped[str] = mapped_column(primary_key=True)
    tile: Mapped[int] = mapped_column(primary_key=True, default=0)
    data: Mapped[bytes]


class Edit(Base):
    """A person's correction of one field, with the values before and after as text."""

    __tablename__ = "edits"

    id: Mapped[Id]
    photo_id: Mapped[int] = _link("photos", index=True)
    field: Mapped[str]
    before: Mapped[str | None]
    after: Mapped[str | None]
    edited_by: Mapped[Author]
    edited_at: Mapped[Now]


class Change(Base):
    """The revision at which a photo last changed. It outlives the photo, to announce that too."""

    __tablename__ = "changes"

    photo_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    revision: Mapped[int] = mapped_column(BigInteger, index=True)


class Concept(Base):
    __tablename__ = "concepts"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    synonyms: Mapped[list[str]]
    question: Mapped[str]
    descriptions: Mapped[list[str]]
    edited_by: Mapped[Author]
    edited_at: Mapped[Now]


class Label(Base):
    """That a photo does or does not show a concept.

    `stated` is what a person answered (`answered`) or a file came with. `present` is that, or
    failing it what verdicts imply.
    """

    __tablename__ = "labels"

    photo_id: Mapped[int] = _link("photos", primary_key=True)
    concept_id: Mapped[int] = _link("concepts", primary_key=True, index=True)
    present: Mapped[bool | None]
    # None with `answered` where a person took the label back, so that no import restores it.
    stated: Mapped[bool | None]
    answered: Mapped[bool]
    labelled_by: Mapped[Author]
    labelled_at: Mapped[Now]


class Doubt(Base):
    """That a person was not sure whether a photo shows a concept."""

    __tablename__ = "doubts"

    photo_id: Mapped[int] = _link("photos", primary_key=True)
    concept_id: Mapped[int] = _link("concepts", primary_key=True)
    user_id: Mapped[int] = _link("users", primary_key=True)
    doubted_at: Mapped[Now]


class Offer(Base):
    """That a photo is in one person's Teach queue for now, and so in nobody else's."""

    __tablename__ = "offers"

    photo_id: Mapped[int] = _link("photos", primary_key=True)
    user_id: Mapped[int] = _link("users")
    expires_at: Mapped[datetime]


class Verdict(StrEnum):
    UP = "up"
    DOWN = "down"
    WRONG = "wrong"
    FLAG = "flag"


class Feedback(Base):
    """A verdict on a photo in one query's results. Those it replaced are kept, for undo."""

    __tablename__ = "feedback"
    __table_args__ = (Index(None, "query_key", "user_id"), _IDS_NEVER_REUSED)

    id: Mapped[Id]
    photo_id: Mapped[int] = _link("photos", index=True)
    user_id: Mapped[Author]
    q: Mapped[str]
    # A digest of the query as it was read, the same however it was spelt.
    query_key: Mapped[int] = mapped_column(BigInteger)
    verdict: Mapped[str]
    # The concepts that it labels: as absent if it is "wrong", and otherwise as present.
    concept_ids: Mapped[list[int]] = mapped_column(JSON)
    # False once its author replaced it, or a later answer contradicted it.
    stands: Mapped[bool] = mapped_column(default=True)
    given_at: Mapped[Now]


class ContextModel(Base):
    """How the concepts go together, as plain arrays. There is one row at most."""

    __tablename__ = "context_models"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[Id]
    concept_ids: Mapped[list[int]] = mapped_column(JSON)
    model: Mapped[bytes] = mapped_column(deferred=True)


class DetectorVersion(Base):
    """A trained detector. `model` holds plain arrays, and at most one of a concept's is active."""

    __tablename__ = "detectors"
    __table_args__ = (UniqueConstraint("concept_id", "version"), _IDS_NEVER_REUSED)

    id: Mapped[Id]
    concept_id: Mapped[int] = _link("concepts")
    version: Mapped[int]
    active: Mapped[bool] = mapped_column(default=False, index=True)
    imported: Mapped[bool] = mapped_column(default=False)
    extractor: Mapped[str]
    recipe: Mapped[str]
    reason: Mapped[str]
    summary: Mapped[dict[str, Any]] = mapped_column(JSON)
    created_by: Mapped[Author]
    created_at: Mapped[Now]
    model: Mapped[bytes] = mapped_column(deferred=True)
    # Its out-of-fold scores for the photos that it learned from, if it learned here.
    held_out: Mapped[bytes | None] = mapped_column(deferred=True)
    # It has learned from the feedback up to this id.
    last_feedback_id: Mapped[int] = mapped_column(default=0)


class ScoreBlock(Base):
    """A detector's scores for one run of photo ids, as little-endian int16."""

    __tablename__ = "score_blocks"

    detector_id: Mapped[int] = _link("detectors", primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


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
    total: Mapped[int] = mapped_column(default=0)
    added: Mapped[int] = mapped_column(default=0)
    duplicates: Mapped[int] = mapped_column(default=0)
    started_by: Mapped[Author]
    started_at: Mapped[Now]


class SkippedFile(Base):
    __tablename__ = "skipped_files"

    id: Mapped[Id]
    import_id: Mapped[int] = _link("imports", index=True)
    file: Mapped[str]
    reason: Mapped[str]


class Task(Base):
    """Work still to do. The row goes in the transaction that stores the work's result."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "kind", "id"), _IDS_NEVER_REUSED)

    id: Mapped[Id]
    kind: Mapped[str]
    photo_id: Mapped[int | None] = _link("photos", index=True)
    import_id: Mapped[int | None] = _link("imports")
    # Bytes, since a path need not be valid text. Only `machine` can open it.
    path: Mapped[bytes | None] = mapped_column(index=True)
    machine: Mapped[str | None]
    # What a catalogue or a folder's name says of the file.
    details: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    concept_id: Mapped[int | None] = _link("concepts", index=True)
    job_id: Mapped[int | None] = _link("jobs", index=True)
    holder: Mapped[str | None] = mapped_column(index=True)
    due_at: Mapped[Now]
    crashes: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str | None]


class Reply(Base):
    """The first reply to a write that carried an Idempotency-Key."""

    __tablename__ = "replies"

    user_id: Mapped[int] = _link("users", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    request_digest: Mapped[str]
    status: Mapped[int]
    body: Mapped[str]
    # The photo that it tells of. It is no link, since the key must outlive the photo.
    photo_id: Mapped[int | None] = mapped_column(index=True)
    created_at: Mapped[Now] = mapped_column(index=True)
