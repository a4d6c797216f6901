"""What people have set on photos, by hand or for a whole batch, which no import may overwrite."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from scenesift.model.library.changes import announce_photos
from scenesift.model.library.schema import AdjustedPhoto, Adjustment, Edit, Photo, User


class AdjustmentKind(StrEnum):
    CLOCK = "clock"
    TRACK = "track"


@contextmanager
def editing(db: Session, photo: Photo, names: Collection[str], *, user: User) -> Iterator[None]:
    """Record that the block is a person's setting of these fields, and announce the photo."""

    def as_text(name: str) -> str | None:
        value = getattr(photo, name)
        return None if value is None else str(value)

    before = {name: as_text(name) for name in names}
    yield
    db.add_all(
        Edit(photo_id=photo.id, field=name, before=old, after=as_text(name), edited_by=user.id)
        for name, old in before.items()
    )
    # Undoing an adjustment must leave a later correction alone.
    if "taken_at" in names:
        db.execute(delete(AdjustedPhoto).where(_held(photo, AdjustmentKind.CLOCK)))
        tracked = update(AdjustedPhoto).where(_held(photo, AdjustmentKind.TRACK))
        db.execute(tracked.values(took_offset=False))
    if "latitude" in names:
        db.execute(delete(AdjustedPhoto).where(_held(photo, AdjustmentKind.TRACK)))
    announce_photos(db, [photo.id])


def _held(photo: Photo, kind: AdjustmentKind) -> ColumnElement[bool]:
    of_kind = select(Adjustment.id).filter_by(batch_id=photo.batch_id, kind=kind)
    return (AdjustedPhoto.photo_id == photo.id) & AdjustedPhoto.adjustment_id.in_(of_kind)


def corrected_fields(db: Session, photos: ColumnElement[bool]) -> Mapping[int, set[str]]:
    corrected = defaultdict(set)
    for photo_id, field in db.execute(select(Edit.photo_id, Edit.field).join(Photo).where(photos)):
        corrected[photo_id].add(field)
    adjusted = select(AdjustedPhoto.photo_id, Adjustment.kind, AdjustedPhoto.took_offset)
    adjusted = adjusted.select_from(AdjustedPhoto).join(Adjustment).join(Photo).where(photos)
    for photo_id, kind, took_offset in db.execute(adjusted):
        if kind == AdjustmentKind.TRACK:
            corrected[photo_id] |= {"latitude", "longitude", "altitude_metres"}
        if kind == AdjustmentKind.CLOCK or took_offset:
            corrected[photo_id].add("taken_at")
    return corrected
