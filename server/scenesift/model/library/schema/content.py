"""The collection: its files, photos and vectors, and the log of their changes."""

from datetime import datetime, timedelta, timezone
from enum import StrEnum

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Author, Base, Id, Now, link


class Collection(Base):
    """The single row of facts about the whole collection."""

    __tablename__ = "collection"

    id: Mapped[Id]
    revision: Mapped[int] = mapped_column(BigInteger, default=0)
    concepts_revision: Mapped[int] = mapped_column(BigInteger, default=0)
    encoded_count: Mapped[int] = mapped_column(default=0)
    extractors: Mapped[list[str]] = mapped_column(default=list)
    openstreetmap: Mapped[bool] = mapped_column(default=False)


class Incident(Base):
    __tablename__ = "incidents"

    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)


class FileIncident(Base):
    __tablename__ = "file_incidents"

    file_id: Mapped[int] = link("files", primary_key=True)
    incident_id: Mapped[int] = link("incidents", primary_key=True)


class File(Base):
    """One original in the store."""

    __tablename__ = "files"

    id: Mapped[Id]
    sha256: Mapped[str] = mapped_column(unique=True)
    filename: Mapped[str]
    media_type: Mapped[str]
    size_bytes: Mapped[int] = mapped_column(BigInteger)
    added_by: Mapped[Author]
    # Once a flagged frame has been deleted, since the clip still shows it.
    withheld: Mapped[bool] = mapped_column(default=False)

    incidents: Mapped[list[Incident]] = relationship(secondary="file_incidents")


class Source(Base):
    """A file on someone's disk that is known to hold an original, so need not be read again."""

    __tablename__ = "sources"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    file_id: Mapped[int] = link("files", index=True)


class PositionSource(StrEnum):
    CAMERA = "camera"
    FLIGHT_LOG = "flight log"
    SIDECAR = "sidecar"
    CATALOGUE = "catalogue"
    UPLOAD = "upload"
    PERSON = "person"
    TRACK = "track"


class Damage(StrEnum):
    """From least to most."""

    AFFECTED = "affected"
    MINOR = "minor"
    MAJOR = "major"
    DESTROYED = "destroyed"


class Photo(Base):
    """A still picture, or one frame of a clip at `offset_seconds`."""

    __tablename__ = "photos"
    # Batches are counted from this index alone.
    __table_args__ = (Index(None, "batch_id", "hidden", "latitude"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    file_id: Mapped[int] = link("files", index=True)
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
    position_source: Mapped[str | None]
    # Above sea level, and above where a drone took off.
    altitude_metres: Mapped[float | None]
    height_metres: Mapped[float | None]
    # Clockwise from north, and up from the horizon.
    heading_degrees: Mapped[float | None]
    pitch_degrees: Mapped[float | None]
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
    priority: Mapped[bool] = mapped_column(default=False)
    priority_note: Mapped[str | None]
    damage: Mapped[str | None]
    added_at: Mapped[Now]
    # The batch that first brought it.
    batch_id: Mapped[int | None] = link("batches", "SET NULL")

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
    """Little-endian float16 features of a whole photo."""

    __tablename__ = "vectors"

    photo_id: Mapped[int] = link("photos", primary_key=True)
    extractor: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Tiles(Base):
    """A large photo's overlapping parts: where each lies, and its float16 features."""

    __tablename__ = "tiles"
    __table_args__ = (UniqueConstraint("extractor", "photo_id"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    photo_id: Mapped[int] = link("photos", index=True)
    extractor: Mapped[str]
    # Left, top, right and bottom, as fractions of the upright frame.
    regions: Mapped[list[list[float]]] = mapped_column(JSON)
    data: Mapped[bytes]


class Edit(Base):
    """A person's correction of one field, with the values before and after as text."""

    __tablename__ = "edits"

    id: Mapped[Id]
    photo_id: Mapped[int] = link("photos", index=True)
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
