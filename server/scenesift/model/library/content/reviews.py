"""Which photos people have given answers about."""

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from scenesift.model.library.schema import Doubt, Label


def answered(db: Session) -> list[int]:
    """A label that came with a file is nobody's answer, but "not sure" is one."""
    stated = select(Label.photo_id).where(Label.answered, Label.stated.is_not(None))
    return list(db.connection().scalars(union(stated, select(Doubt.photo_id))))


def labelled_as_anything(db: Session) -> list[int]:
    return list(db.connection().scalars(select(Label.photo_id).filter_by(present=True)))
