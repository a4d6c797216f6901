"""Routes for the vocabulary. A concept is addressed by its name or a synonym."""

from fastapi import Response
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.model.library.fields import ConceptChanges, NewConcept
from scenesift.model.library.knowledge import concepts, labels
from scenesift.model.library.people import history
from scenesift.model.library.work import tasks
from scenesift.view.replies.teaching import ConceptOut, ConceptsOut

router = guarded_router("concepts")


@router.get("/concepts")
def list_concepts(server: Server) -> ConceptsOut:
    with server.library.database.reading() as db:
        return ConceptsOut.model_validate({"concepts": concepts.list_concepts(db)})


@router.post("/concepts", status_code=201, response_model=ConceptOut)
def add_concept(body: NewConcept, user: Analyst, write: Write) -> Response:
    """Add a concept. It is searchable at once, from its words alone."""
    fields = body.model_dump(exclude_unset=True)

    def add(db: Session) -> Outcome:
        added = concepts.add_concept(db, user_id=user.id, fields=fields)
        history.note(db, concept=added.name, changes=fields)
        return 201, ConceptOut.model_validate(added)

    return write(add, fields)


@router.get("/concepts/{concept}")
def get_concept(concept: str, server: Server) -> ConceptOut:
    with server.library.database.reading() as db:
        return ConceptOut.model_validate(concepts.find_concept(db, concept))


@router.patch("/concepts/{concept}", response_model=ConceptOut)
def edit_concept(concept: str, body: ConceptChanges, user: Analyst, write: Write) -> Response:
    changes = body.model_dump(exclude_unset=True)

    def edit(db: Session) -> Outcome:
        found = concepts.find_concept(db, concept)
        history.note(db, concept=found.name, changes=changes)
        edited = concepts.edit_concept(db, found, user_id=user.id, changes=changes)
        # A trained detector leans on the concept's words.
        tasks.schedule_training(db, {edited.id} & set(labels.labelled_concepts(db)))
        return 200, ConceptOut.model_validate(edited)

    return write(edit, changes)


@router.delete("/concepts/{concept}", status_code=204)
def delete_concept(concept: str, _: Analyst, write: Write) -> Response:
    def delete(db: Session) -> Outcome:
        found = concepts.find_concept(db, concept)
        history.note(db, concept=found.name)
        concepts.delete_concept(db, found)
        return 204, None

    return write(delete)
