"""Naming, finding and listing batches."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.library.schema import Adjustment, Batch, Photo, User


@dataclass(frozen=True)
class BatchSummary:
    id: int
    name: str
    photos: int
    unlocated: int
    added_at: datetime
    added_by: str | None
    adjustments: list[Adjustment]


def batch_named(db: Session, name: str, *, user: User) -> int:
    """Give the id of this user's batch of that name, which is begun if there is none."""
    batch = db.scalar(select(Batch).filter_by(added_by=user.id, name=name))
    if batch is None:
        db.add(batch := Batch(name=name, added_by=user.id))
        db.flush()
    return batch.id


def find_batch(db: Session, batch_id: int) -> Batch:
    batch = db.get(Batch, batch_id)
    if batch is None:
        raise NotFoundError(f"There is no batch {batch_id}.")
    return batch


def list_batches(db: Session) -> list[BatchSummary]:
    """List those that have a photo to show, newest first."""
    adjustments = defaultdict(list)
    for adjustment in db.scalars(select(Adjustment).order_by(Adjustment.id)):
        adjustments[adjustment.batch_id].append(adjustment)
    counts = select(Photo.batch_id, func.count(), func.count(Photo.latitude)).where(~Photo.hidden)
    sizes = {
        key: (n, n - located) for key, n, located in db.execute(counts.group_by(Photo.batch_id))
    }
    batches = select(Batch, User.name).outerjoin(User).order_by(Batch.id.desc())
    return [
        BatchSummary(each.id, each.name, *sizes[each.id], each.added_at, by, adjustments[each.id])
        for each, by in db.execute(batches)
        if each.id in sizes
    ]
