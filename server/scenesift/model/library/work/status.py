"""How big the collection is, and how much work is waiting."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.model.library.changes import collection
from scenesift.model.library.importing.imports import Progress, latest_progress
from scenesift.model.library.schema import Photo, Task
from scenesift.model.library.work.tasks import Kind, count_waiting


@dataclass(frozen=True)
class Status:
    """`failed` work is waiting to be tried again, and is not counted as `pending` meanwhile.

    Of `pending`, `analysing` are not searchable yet, and `tiling` wait only for their tiles.
    """

    photos: int
    pending: int
    analysing: int
    tiling: int
    failed: int
    revision: int
    latest_import: Progress | None


def read_status(db: Session) -> Status:
    tasks, failed = db.execute(select(func.count(), func.count(Task.failure))).one()
    photos = select(func.count()).select_from(Photo)
    return Status(
        # SQLite counts a whole table several times as fast as most of one.
        photos=db.scalars(photos).one() - db.scalars(photos.where(Photo.hidden)).one(),
        pending=tasks - failed,
        analysing=count_waiting(db, Kind.READ) + count_waiting(db, Kind.ENCODE),
        tiling=count_waiting(db, Kind.TILE),
        failed=failed,
        revision=collection(db).revision,
        latest_import=latest_progress(db),
    )
