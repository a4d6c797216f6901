"""Which photos people have said something about."""

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from scenesift.model.library.schema import Doubt, Feedback, Label, Verdict


def answered_or_judged(db: Session) -> list[int]:
    """A label that came with a file is nobody's answer, but "not sure" is one."""
    answered = select(Label.photo_id).where(Label.answered, Label.stated.is_not(None))
    judged = select(Feedback.photo_id).where(Feedback.stands)
    return list(db.connection().scalars(union(answered, judged, select(Doubt.photo_id))))


def confirmed_as_anything(db: Session) -> list[int]:
    labelled = select(Label.photo_id).filter_by(present=True)
    approved = select(Feedback.photo_id).where(Feedback.stands, Feedback.verdict == Verdict.UP)
    return list(db.connection().scalars(union(labelled, approved)))
