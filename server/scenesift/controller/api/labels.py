"""Routes for what a photo shows, and for saying so."""

from fastapi import Response
from pydantic import StrictBool
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import RowId
from scenesift.model.library.content.photos import find_photo
from scenesift.model.library.fields import Strict
from scenesift.model.library.knowledge import labels
from scenesift.model.library.knowledge.concepts import find_concept
from scenesift.model.library.people import history
from scenesift.view.replies.searches import ConceptScoresOut

router = guarded_router("labels")


class Answer(Strict):
    present: StrictBool | None


@router.get("/photos/{photo_id}/concepts")
def get_photo_concepts(photo_id: RowId, server: Server) -> ConceptScoresOut:
    """List every concept's probability, highest first."""
    return ConceptScoresOut(concepts=server.searcher.photo_concepts(photo_id))


@router.put("/photos/{photo_id}/labels/{concept}", response_model=ConceptScoresOut)
def label(
    photo_id: RowId, concept: str, body: Answer, user: Analyst, server: Server, write: Write
) -> Response:
    """Say whether the photo shows the concept. Null is "not sure", which changes no label."""

    def answer(db: Session) -> Outcome:
        photo, found = find_photo(db, photo_id), find_concept(db, concept)
        labels.answer(db, photo, found, user=user, present=body.present)
        history.note(db, concept=found.name, present=body.present)
        return 200, None

    return write(answer, body, then=lambda: get_photo_concepts(photo_id, server))


@router.delete("/photos/{photo_id}/labels/{concept}", response_model=ConceptScoresOut)
def remove_label(
    photo_id: RowId, concept: str, user: Analyst, server: Server, write: Write
) -> Response:
    """Take a label back, so that the detector decides again."""

    def withdraw(db: Session) -> Outcome:
        photo, found = find_photo(db, photo_id), find_concept(db, concept)
        labels.withdraw(db, photo, found, user=user)
        history.note(db, concept=found.name)
        return 200, None

    return write(withdraw, then=lambda: get_photo_concepts(photo_id, server))
