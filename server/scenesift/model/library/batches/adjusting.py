"""What every adjustment does: going through a batch's photos, and saying what became of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import Select, func, insert, select
from sqlalchemy.orm import Session

from scenesift.errors import InvalidInputError
from scenesift.model.library.batches.records import find_batch
from scenesift.model.library.changes import announce_photos
from scenesift.model.library.content.plain_photos import plain_photos
from scenesift.model.library.people import history
from scenesift.model.library.schema import AdjustedPhoto, Adjustment, Photo

NO_TIME = "with no time"
# Other writers wait for an adjustment, and a worker that waits five minutes counts as hung.
MAX_ADJUSTED_PHOTOS = 250_000
_PHOTOS_AT_ONCE = 2000

# The columns of a changed photo's `AdjustedPhoto`, or why the photo was left.
Outcome = dict[str, Any] | str


def in_parts(db: Session, photo_ids: Select[int]) -> Iterator[list[Photo]]:
    """Lend these photos a part at a time, then save and announce them."""
    ids = sorted(db.scalars(photo_ids))
    for start in range(0, len(ids), _PHOTOS_AT_ONCE):
        part = ids[start : start + _PHOTOS_AT_ONCE]
        with plain_photos(db, Photo.id.in_(part)) as photos:
            yield photos
        announce_photos(db, part)


def adjust(
    db: Session,
    adjustment: Adjustment,
    change: Callable[[Sequence[Photo]], list[Outcome]],
    *,
    wording: tuple[str, str],
) -> Adjustment:
    """Apply `change` and record it. The summary has its count of photos between `wording`.

    Flagged photos are changed too, in case they are restored, but never counted.
    """
    batch = find_batch(db, adjustment.batch_id)
    size = db.execute(select(func.count()).where(Photo.batch_id == batch.id)).scalar_one()
    if size > MAX_ADJUSTED_PHOTOS:
        raise InvalidInputError(
            f"The batch is over the limit of {MAX_ADJUSTED_PHOTOS:,} photos for an adjustment."
        )
    adjustment.summary, adjustment.photos = "", 0
    db.add(adjustment)
    db.flush()
    left = Counter[str]()
    for photos in in_parts(db, select(Photo.id).filter_by(batch_id=batch.id)):
        rows = []
        for photo, outcome in zip(photos, change(photos), strict=True):
            if isinstance(outcome, str):
                left[outcome] += not photo.hidden
            else:
                adjustment.photos += not photo.hidden
                rows.append(outcome | {"adjustment_id": adjustment.id, "photo_id": photo.id})
        if rows:
            db.connection().execute(insert(AdjustedPhoto), rows)
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in (+left).most_common())
    rest = f" Left unchanged: {reasons}." if reasons else ""
    if not adjustment.photos:
        raise InvalidInputError(f"This would change no photo.{rest}")
    total = adjustment.photos + left.total()
    count = f"{adjustment.photos:,} of {total:,} photo{'s' * (total > 1)}"
    adjustment.summary = f"{wording[0]} {count} {wording[1]}.{rest}"
    note_in_history(db, adjustment)
    return adjustment


def note_in_history(db: Session, adjustment: Adjustment) -> None:
    history.note(
        db, batch_id=adjustment.batch_id, adjustment_id=adjustment.id, summary=adjustment.summary
    )


def held_by(adjustment: Adjustment) -> Select[int]:
    """Select the photos that still have what it gave them."""
    return select(AdjustedPhoto.photo_id).filter_by(adjustment_id=adjustment.id)
