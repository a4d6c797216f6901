"""Verdicts on search results: giving and undoing them, and reviewing flags."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from scenesift.errors import InvalidInputError, NotAllowedError
from scenesift.model.library.content.photos import find_photo, is_hidden
from scenesift.model.library.database import find_row
from scenesift.model.library.knowledge.settling import settle
from scenesift.model.library.people.accounts import Role, has_role
from scenesift.model.library.schema import Feedback, Photo, User, Verdict

MAX_FLAGS_LISTED = 1000


@dataclass(frozen=True)
class Topic:
    """What a query asks for. `required` holds the ids of the concepts that every result shows."""

    q: str
    key: int
    required: list[int]
    is_one_concept: bool
    ranks: bool

    def labelled_by(self, verdict: Verdict) -> list[int]:
        # "Wrong" for "flood, bridge" does not say which of the two is missing.
        is_clear = verdict == Verdict.UP or (verdict == Verdict.WRONG and self.is_one_concept)
        return self.required if is_clear else []


@dataclass(frozen=True)
class Flag:
    photo: Photo
    flagged_by: str | None
    flagged_at: datetime


def give(db: Session, photo_id: int, topic: Topic, verdict: Verdict, *, user: User) -> Feedback:
    """Record a verdict in place of this user's last. The same one again changes nothing."""
    if verdict != Verdict.FLAG and not topic.ranks:
        raise InvalidInputError(
            f'"{verdict}" judges a match, so it needs the words that were searched for in q. '
            "Exclusions alone are not enough."
        )
    # Two people may flag a photo at about the same time, and each may undo only their own.
    photo = find_photo(db, photo_id, hidden=verdict == Verdict.FLAG and is_hidden(db, photo_id))
    about = {"photo_id": photo_id, "query_key": topic.key}
    others = select(Feedback).filter_by(**about, stands=True).order_by(Feedback.id.desc())
    # Once someone else has said otherwise, to repeat a verdict is to have the last word.
    for each in takewhile(lambda each: each.verdict == verdict, db.scalars(others).all()):
        if each.user_id == user.id:
            return each
    feedback = Feedback(**about, user_id=user.id, verdict=verdict, q=topic.q)
    feedback.concept_ids = topic.labelled_by(verdict)
    db.add(feedback)
    settle(db, photo)
    return feedback


def undo(db: Session, feedback_id: int, *, user: User) -> None:
    feedback = find_row(db, Feedback, feedback_id, "feedback")
    if feedback.user_id != user.id and not has_role(user, Role.ADMIN):
        raise NotAllowedError("That verdict is someone else's. Only they or an admin can undo it.")
    db.delete(feedback)
    settle(db, db.get_one(Photo, feedback.photo_id))


def standing(db: Session, topic: Topic, *, user: User) -> list[Feedback]:
    theirs = select(Feedback).filter_by(query_key=topic.key, user_id=user.id, stands=True)
    theirs = theirs.join(Photo).where(~Photo.hidden | (Feedback.verdict == Verdict.FLAG))
    return list(db.scalars(theirs.order_by(Feedback.id)))


def list_flags(db: Session) -> list[Flag]:
    """List the hidden photos with their latest flag, newest first."""
    flags = select(Photo, User.name, Feedback.given_at).select_from(Photo).join(Feedback)
    flags = flags.outerjoin(User, User.id == Feedback.user_id)
    flags = flags.where(Photo.hidden, Feedback.stands, Feedback.verdict == Verdict.FLAG)
    latest: dict[int, Flag] = {}
    for photo, name, time in db.execute(flags.order_by(Feedback.id.desc()).limit(MAX_FLAGS_LISTED)):
        latest.setdefault(photo.id, Flag(photo, name, time))
    return list(latest.values())


def restore(db: Session, photo_id: int) -> None:
    """Remove everyone's flags from a photo."""
    photo = find_photo(db, photo_id, hidden=True)
    db.execute(delete(Feedback).filter_by(photo_id=photo_id, verdict=Verdict.FLAG))
    settle(db, photo)
