"""What people have said that photos do and do not show."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, select, tuple_
from sqlalchemy.orm import Session

from scenesift.model.library.changes import announce_photos
from scenesift.model.library.knowledge import concepts
from scenesift.model.library.knowledge.settling import settle
from scenesift.model.library.schema import Concept, Doubt, Label, Photo, User, now
from scenesift.model.library.work import tasks


def answer(
    db: Session, photo: Photo, concept: Concept, *, user: User, present: bool | None
) -> None:
    """Record a person's answer. None is "not sure", which changes no label."""
    if present is None:
        db.merge(Doubt(photo_id=photo.id, concept_id=concept.id, user_id=user.id, doubted_at=now()))
        announce_photos(db, [photo.id])
    else:
        _set_label(db, photo, concept, user, present)


def withdraw(db: Session, photo: Photo, concept: Concept, *, user: User) -> None:
    """Take a label back. Taking back "not sure" leaves a label that is not this user's answer."""
    key = {"photo_id": photo.id, "concept_id": concept.id}
    doubt, label = db.get(Doubt, key | {"user_id": user.id}), db.get(Label, key)
    if doubt:
        db.delete(doubt)
        announce_photos(db, [photo.id])
    if label and (not doubt or (label.answered and label.labelled_by == user.id)):
        _set_label(db, photo, concept, user, None)


def _set_label(
    db: Session, photo: Photo, concept: Concept, user: User, present: bool | None
) -> None:
    label = Label(photo_id=photo.id, concept_id=concept.id, present=present, stated=present)
    label.answered, label.labelled_by, label.labelled_at = True, user.id, now()
    db.merge(label)
    tasks.schedule_training(db, [concept.id])
    settle(db, photo)


def import_labels(
    db: Session, by_photo: Mapping[int, Mapping[str, bool]], *, user_id: int | None
) -> None:
    """Record labels that came with files. They never replace an answer that a person gave."""
    names = dict.fromkeys(name for labels in by_photo.values() for name in labels)
    if not names:
        return
    named = concepts.find_or_add(db, names, user_id=user_id)
    wanted: dict[tuple[int, int], bool] = {}
    for photo_id, labels in by_photo.items():
        for name, present in labels.items():
            # Two names may be one concept, such as "ship" and "boat". Either makes it present.
            key = photo_id, named[name].id
            wanted[key] = wanted.get(key, False) or present
    columns = (Label.photo_id, Label.concept_id, Label.stated, Label.answered)
    replaced = []
    for photo_id, concept_id, stored, answered in db.execute(
        select(*columns).where(Label.photo_id.in_(by_photo))
    ):
        key = photo_id, concept_id
        if not answered and wanted.get(key, stored) != stored:
            replaced.append(key)
        else:
            wanted.pop(key, None)
    if replaced:
        db.execute(delete(Label).where(tuple_(Label.photo_id, Label.concept_id).in_(replaced)))
    shared = {"answered": False, "labelled_by": user_id}
    if rows := [
        shared | {"photo_id": p, "concept_id": c, "present": v, "stated": v}
        for (p, c), v in wanted.items()
    ]:
        db.execute(insert(Label), rows)
        announce_photos(db, {photo_id for photo_id, _ in wanted})
        tasks.schedule_training(db, {concept_id for _, concept_id in wanted})


def labelled_concepts(db: Session, *, photo_id: int | None = None) -> list[int]:
    """List the concepts that have a label, on this photo or on any."""
    labels = select(Label.photo_id).where(
        Label.concept_id == Concept.id, Label.present.is_not(None)
    )
    if photo_id is not None:
        labels = labels.where(Label.photo_id == photo_id)
    return list(db.scalars(select(Concept.id).where(labels.exists()).order_by(Concept.id)))
