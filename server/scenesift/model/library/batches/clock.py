"""Shifting a batch's clock. Shifts add up, so any one of them can be taken back."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, InvalidInputError
from scenesift.model.library.batches.adjusting import NO_TIME, Outcome, adjust, held_by, in_parts
from scenesift.model.library.batches.records import OLD_CLOCK
from scenesift.model.library.content.corrections import AdjustmentKind
from scenesift.model.library.content.photo_fields import follow_zone
from scenesift.model.library.fields import YEARS
from scenesift.model.library.schema import Adjustment, Edit, Photo, User

# A camera whose battery ran flat starts again from 1970 or 2000.
MAX_SHIFT = timedelta(days=36_525)
_OUT_OF_RANGE = f"outside {YEARS[0]} to {YEARS[-1]}"


def shift_clock(db: Session, batch_id: int, seconds: int, *, user: User) -> Adjustment:
    if not 0 < abs(seconds) <= MAX_SHIFT.total_seconds():
        raise InvalidInputError("A shift is from one second to 100 years, forward or back.")
    shift = timedelta(seconds=seconds)
    edits = select(Edit.photo_id).filter_by(field="taken_at").join(Photo)
    by_hand = set(db.scalars(edits.where(Photo.batch_id == batch_id)))

    def change(photo: Photo) -> Outcome:
        if photo.local_time is None:
            return NO_TIME
        if photo.id in by_hand:
            return "whose time a person had set"
        return {} if _move(photo, shift) else f"whose year would be {_OUT_OF_RANGE}"

    def change_all(photos: Sequence[Photo]) -> list[Outcome]:
        return [change(photo) for photo in photos]

    adjustment = Adjustment(
        batch_id=batch_id, kind=AdjustmentKind.CLOCK, shift_seconds=seconds, made_by=user.id
    )
    direction = "later" if seconds > 0 else "earlier"
    adjust(db, adjustment, change_all, wording=("Made", f"{_spoken(abs(shift))} {direction}"))
    if db.scalar(select(Adjustment.id).filter_by(batch_id=batch_id, kind=AdjustmentKind.TRACK)):
        adjustment.summary += f" {OLD_CLOCK}"
    return adjustment


def undo_shift(db: Session, adjustment: Adjustment) -> None:
    shift = timedelta(seconds=adjustment.shift_seconds or 0)
    for photos in in_parts(db, held_by(adjustment)):
        if not all(_move(photo, -shift) for photo in photos):
            raise ConflictError(f"A year would be {_OUT_OF_RANGE}. Undo the later shifts first.")


def _move(photo: Photo, shift: timedelta) -> bool:
    """Move its time if the year stays in range, and say whether it did."""
    time = photo.local_time
    if time is None or time.year not in YEARS or (time + shift).year not in YEARS:
        return False
    photo.local_time = time + shift
    follow_zone(photo)
    return True


def _spoken(span: timedelta) -> str:
    hours, rest = divmod(span.seconds, 3600)
    parts = zip((span.days, hours, *divmod(rest, 60)), ("d", "h", "min", "s"), strict=True)
    return " ".join(f"{count:,} {unit}" for count, unit in parts if count)
