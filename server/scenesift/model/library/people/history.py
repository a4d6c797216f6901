"""The record of who changed what. Entries are added, and never changed or removed."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.model.library.schema import Entry, File, Photo, User


@contextmanager
def recording(db: Session, action: str, *, user: User) -> Iterator[Entry]:
    """Record the block's change in its own transaction, with whatever it gives to `note`."""
    entry = db.info[Entry] = Entry(user=user.name, action=action, details={})
    yield entry
    db.add(db.info.pop(Entry))


def note(db: Session, *, photo_id: int | None = None, **details: object) -> None:
    """Say more about the change being recorded, if one is.

    An entry outlives its photo, so it takes the names of edited fields and never their text.
    """
    if (entry := db.info.get(Entry)) is None:
        return
    entry.details |= details
    if photo_id is not None:
        entry.photo_id = photo_id
        entry.filename = db.scalar(select(File.filename).join(Photo).where(Photo.id == photo_id))


def read_history(
    db: Session, *, photo_id: int | None, user: str, before: int | None, limit: int
) -> tuple[list[Entry], int | None]:
    """List entries, newest first, with the `before` that continues the list if there are more."""
    wanted = select(Entry).order_by(Entry.id.desc()).limit(limit + 1)
    if photo_id is not None:
        wanted = wanted.where(Entry.photo_id == photo_id)
    if user:
        wanted = wanted.where(Entry.user == user)
    if before is not None:
        wanted = wanted.where(Entry.id < before)
    entries = list(db.scalars(wanted))
    return entries[:limit], entries[limit - 1].id if len(entries) > limit else None
