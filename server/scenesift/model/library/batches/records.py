"""Naming, finding and listing batches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.model.library.content.corrections import AdjustmentKind
from scenesift.model.library.database import find_row
from scenesift.model.library.schema import Adjustment, Batch, Photo, User

OLD_CLOCK = "Positions from a track go by the old clock until it is used again."


@dataclass(frozen=True)
class AdjustmentSummary:
    id: int
    kind: str
    summary: str
    photos: int


@dataclass(frozen=True)
class BatchSummary:
    id: int
    name: str
    photos: int
    unlocated: int
    added_at: datetime
    added_by: str | None
    adjustments: list[AdjustmentSummary]


def batch_named(db: Session, name: str, *, user: User) -> int:
    """Give the id of this user's batch of that name, which is begun if there is none."""
    batch = db.scalar(select(Batch).filter_by(added_by=user.id, name=name))
    if batch is None:
        db.add(batch := Batch(name=name, added_by=user.id))
        db.flush()
    return batch.id


def find_batch(db: Session, batch_id: int) -> Batch:
    return find_row(db, Batch, batch_id, "batch")


def total_shift(adjustments: Iterable[Adjustment]) -> int:
    return sum(a.shift_seconds or 0 for a in adjustments if a.kind == AdjustmentKind.CLOCK)


def _summaries(made: Sequence[Adjustment]) -> list[AdjustmentSummary]:
    """The last track says so if a shift has been made or undone since."""
    last_track = [each for each in made if each.kind == AdjustmentKind.TRACK][-1:]
    outdated = [each for each in last_track if each.shift_seconds != total_shift(made)]
    return [
        AdjustmentSummary(a.id, a.kind, a.summary + f" {OLD_CLOCK}" * (a in outdated), a.photos)
        for a in made
    ]


def list_batches(db: Session) -> list[BatchSummary]:
    """List those that have a photo to show, newest first."""
    adjustments = defaultdict(list)
    for adjustment in db.scalars(select(Adjustment).order_by(Adjustment.id)):
        adjustments[adjustment.batch_id].append(adjustment)
    # With a condition on `hidden`, SQLite would go by that index and then sort every row.
    groups = Photo.batch_id, Photo.hidden
    counts = db.execute(select(*groups, func.count(), func.count(Photo.latitude)).group_by(*groups))
    sizes = {key: (n, n - located) for key, hidden, n, located in counts if not hidden}
    batches = select(Batch, User.name).outerjoin(User).order_by(Batch.id.desc())
    return [
        BatchSummary(
            each.id, each.name, *sizes[each.id], each.added_at, by, _summaries(adjustments[each.id])
        )
        for each, by in db.execute(batches)
        if each.id in sizes
    ]
