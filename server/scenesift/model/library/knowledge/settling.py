"""What follows from the verdicts on a photo. It is worked out afresh, so undo is exact."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.model.library.changes import announce_photos
from scenesift.model.library.schema import Concept, Feedback, Label, Photo, Verdict
from scenesift.model.library.work import tasks


def settle(db: Session, photo: Photo) -> None:
    """Decide which verdicts stand, whether the photo is hidden, and the labels that they imply."""
    about = select(Feedback).where(Feedback.photo_id == photo.id).order_by(Feedback.id)
    given = db.scalars(about).all()
    stored = db.scalars(select(Label).where(Label.photo_id == photo.id))
    labels = {label.concept_id: label for label in stored}
    latest = {(each.user_id, each.query_key): each for each in given}
    implied: dict[int, Feedback] = {}
    later: list[Feedback] = []
    for each in reversed(given):
        answers = _later_answers(each, labels)
        each.stands = (
            latest[each.user_id, each.query_key] is each
            and (not _says_present(each)) not in answers.values()
            and not any(_contradict(each, other) for other in later)
        )
        if each.stands:
            later.append(each)
            implied = {id_: each for id_ in each.concept_ids if id_ not in answers} | implied
    photo.hidden = any(each.stands and each.verdict == Verdict.FLAG for each in given)
    unlabelled = select(Concept.id).where(Concept.id.in_(implied.keys() - labels.keys()))
    for concept_id in db.scalars(unlabelled).all():
        labels[concept_id] = Label(photo_id=photo.id, concept_id=concept_id, answered=False)
    changed = [
        concept_id
        for concept_id, label in labels.items()
        if label.stated is None and _imply(db, label, implied.get(concept_id))
    ]
    tasks.schedule_training(db, changed)
    announce_photos(db, [photo.id])


def _says_present(feedback: Feedback) -> bool:
    return feedback.verdict != Verdict.WRONG


def _contradict(one: Feedback, other: Feedback) -> bool:
    """They do if just one says "wrong", of the same query or the same concept."""
    if Verdict.FLAG in (one.verdict, other.verdict) or _says_present(one) == _says_present(other):
        return False
    return one.query_key == other.query_key or bool({*one.concept_ids} & {*other.concept_ids})


def _later_answers(feedback: Feedback, labels: dict[int, Label]) -> dict[int, bool | None]:
    theirs = (labels[id_] for id_ in feedback.concept_ids if id_ in labels)
    return {
        label.concept_id: label.stated
        for label in theirs
        if label.answered and label.labelled_at > feedback.given_at
    }


def _imply(db: Session, label: Label, feedback: Feedback | None) -> bool:
    """Set a label that nobody has stated, and say whether it changed."""
    before = label.present
    label.present = None if feedback is None else _says_present(feedback)
    if not label.answered:
        if feedback is None:
            db.delete(label)
        else:
            label.labelled_by, label.labelled_at = feedback.user_id, feedback.given_at
            db.add(label)
    return label.present != before
