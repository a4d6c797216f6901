"""Keeping two people who teach at once from being asked about the same photo."""

from collections.abc import Set
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from scenesift.model.library.schema import Offer, Photo, User, now

HELD = timedelta(minutes=5)


def held_by_others(db: Session, user: User) -> list[int]:
    held = select(Offer.photo_id).where(Offer.user_id != user.id, Offer.expires_at > now())
    return list(db.scalars(held))


def hold(db: Session, photo_ids: Set[int], user: User) -> set[int]:
    """Keep these photos for the user, and return those that nobody else had just taken."""
    db.execute(delete(Offer).where(Offer.expires_at <= now()))
    free = photo_ids - set(held_by_others(db, user))
    kept = set(db.scalars(select(Photo.id).where(Photo.id.in_(free))))
    db.execute(delete(Offer).where(Offer.photo_id.in_(kept)))
    db.add_all(Offer(photo_id=id_, user_id=user.id, expires_at=now() + HELD) for id_ in kept)
    return kept
