"""Searches that the team has saved, and what each user has seen of them.

What is new is what a search finds now and had not found when the user last opened it. That also
holds a photo that arrived earlier, but was analysed, looked at closely or positioned only since.
"""

import zlib

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, ExpiredError
from scenesift.model.library.database import find_row
from scenesift.model.library.people import history
from scenesift.model.library.schema import Opening, SavedSearch, User

# Listing them runs each one.
MAX_SAVED_SEARCHES = 200
KEPT_OPENINGS = 20

Ids = NDArray[np.int64]


def all_saved(db: Session) -> list[SavedSearch]:
    return sorted(db.scalars(select(SavedSearch)), key=lambda saved: saved.key)


def find_saved(db: Session, search_id: int) -> SavedSearch:
    return find_row(db, SavedSearch, search_id, "saved search")


def save(db: Session, name: str, filters: dict[str, str], found: Ids, *, user: User) -> SavedSearch:
    """What it has `found` already is new to nobody."""
    if same := db.scalar(select(SavedSearch.name).filter_by(key=name.casefold())):
        raise ConflictError(f'A saved search is already called "{same}".')
    if db.execute(select(func.count(SavedSearch.id))).scalar_one() >= MAX_SAVED_SEARCHES:
        raise ConflictError(f"The limit is {MAX_SAVED_SEARCHES} saved searches. Delete one first.")
    saved = SavedSearch(name=name, key=name.casefold(), filters=filters, saved_by=user.id)
    db.add(saved)
    db.flush()
    db.add(Opening(saved_search_id=saved.id, seen=_packed(found)))
    history.note(db, name=name)
    return saved


def remove(db: Session, saved: SavedSearch) -> None:
    history.note(db, name=saved.name)
    db.delete(saved)


def last_opening(db: Session, saved: SavedSearch, user: User) -> Opening:
    """For a user who has never opened it, give its saving."""
    theirs = (Opening.user_id == user.id) | Opening.user_id.is_(None)
    openings = select(Opening).filter_by(saved_search_id=saved.id).where(theirs)
    return db.scalars(openings.order_by(Opening.id.desc()).limit(1)).one()


def count_new(opening: Opening, found: Ids) -> int:
    return int(np.count_nonzero(~_seen(opening, found.max(initial=0) + 1)[found]))


def record_opening(db: Session, search_id: int, found: Ids, *, user: User) -> tuple[int, int]:
    """Give how many of the photos `found` are new to the user, and the mark that lists them."""
    saved = find_saved(db, search_id)
    history.note(db, name=saved.name)
    last = last_opening(db, saved, user)
    if new := count_new(last, found):
        seen = np.concatenate([np.flatnonzero(_seen(last)), found])
        db.add(Opening(saved_search_id=saved.id, user_id=user.id, seen=_packed(seen)))
        theirs = select(Opening.id).filter_by(saved_search_id=saved.id, user_id=user.id)
        old = db.scalars(theirs.order_by(Opening.id.desc()).offset(KEPT_OPENINGS)).all()
        db.execute(delete(Opening).where(Opening.id.in_(old)))
    return new, last.id


def seen_by(db: Session, mark: int, rows: int) -> NDArray[np.bool_]:
    opening = db.get(Opening, mark)
    if opening is None:
        raise ExpiredError("This new_since mark has expired. Open the saved search again.")
    return _seen(opening, rows)


def _packed(ids: Ids) -> bytes:
    mask = np.zeros(ids.max(initial=0) + 1, bool)
    mask[ids] = True
    return zlib.compress(np.packbits(mask).tobytes())


def _seen(opening: Opening, rows: int | None = None) -> NDArray[np.bool_]:
    """Mark the photos by id. Those past the end are unseen."""
    return np.unpackbits(np.frombuffer(zlib.decompress(opening.seen), np.uint8), count=rows) > 0
