"""The change log, through which every process's index follows the database."""

from collections.abc import Collection as Group

from sqlalchemy import delete, insert, update
from sqlalchemy.orm import Session

from scenesift.model.library.schema import Change, Collection


def collection(db: Session) -> Collection:
    return db.get_one(Collection, 1)


def _next_revision(db: Session) -> int:
    advance = update(Collection).values(revision=Collection.revision + 1)
    return db.execute(advance.returning(Collection.revision)).scalar_one()


def announce_photos(db: Session, photo_ids: Group[int]) -> None:
    """Say that these photos were added, changed or deleted."""
    if not photo_ids:
        return
    revision = _next_revision(db)
    db.execute(delete(Change).where(Change.photo_id.in_(photo_ids)))
    db.execute(insert(Change), [{"photo_id": id_, "revision": revision} for id_ in set(photo_ids)])


def announce_concepts(db: Session) -> None:
    db.execute(update(Collection).values(concepts_revision=_next_revision(db)))
