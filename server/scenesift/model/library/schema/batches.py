"""Batches of photos, and the adjustments made to them."""

from sqlalchemy import BigInteger, Index
from sqlalchemy.orm import Mapped, mapped_column

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Author, Base, Id, Now, link


class Batch(Base):
    """Photos that arrived together, so probably from one camera and one clock."""

    __tablename__ = "batches"
    __table_args__ = (Index(None, "added_by", "name"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    name: Mapped[str]
    added_by: Mapped[Author]
    added_at: Mapped[Now]


class Adjustment(Base):
    """A shift of a batch's clock, or its positioning from a track. Undoing it removes the row."""

    __tablename__ = "adjustments"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    batch_id: Mapped[int] = link("batches", index=True)
    kind: Mapped[str]
    summary: Mapped[str]
    photos: Mapped[int]
    # For a track, the sum of the shifts that it went by.
    shift_seconds: Mapped[int | None] = mapped_column(BigInteger)
    made_by: Mapped[Author]
    made_at: Mapped[Now]


class AdjustedPhoto(Base):
    """That an adjustment holds for a photo, until a person corrects the same field by hand."""

    __tablename__ = "adjusted_photos"

    adjustment_id: Mapped[int] = link("adjustments", primary_key=True)
    photo_id: Mapped[int] = link("photos", primary_key=True, index=True)
    # What a track replaced.
    latitude: Mapped[float | None]
    longitude: Mapped[float | None]
    position_source: Mapped[str | None]
    altitude_metres: Mapped[float | None]
    # The photo took the UTC offset that came with the track, in place of none or an earlier one's.
    took_offset: Mapped[bool] = mapped_column(default=False)
    utc_offset_seconds: Mapped[int | None]
