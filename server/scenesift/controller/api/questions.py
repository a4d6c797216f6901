"""Routes that say what is most worth asking a person."""

from typing import Annotated

from pydantic import Field

from scenesift.controller.api.guard import Analyst, Viewer, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.inputs import RowId
from scenesift.view.replies.teaching import LessonsOut, QuestionsOut

router = guarded_router("questions")

MAX_QUESTIONS = 100
Count = Annotated[int, Field(ge=1, le=MAX_QUESTIONS)]


@router.get("/photos/{photo_id}/questions")
def get_photo_questions(
    photo_id: RowId, user: Viewer, server: Server, limit: Count = 3
) -> QuestionsOut:
    """List what to ask about this photo, best first, given the answers so far."""
    return QuestionsOut(questions=server.teacher.about_photo(photo_id, user=user, limit=limit))


@router.get("/questions")
def get_questions(
    user: Analyst, server: Server, concept: str = "", limit: Count = 10
) -> QuestionsOut:
    """List what to label next. Nobody else is offered these photos for five minutes."""
    return QuestionsOut(questions=server.teacher.queue(concept, user=user, limit=limit))


@router.get("/teaching")
def get_teaching(user: Viewer, server: Server) -> LessonsOut:
    """Say how far each concept has been taught, the most useful to teach first."""
    return LessonsOut.model_validate({"concepts": server.teacher.lessons(user=user)})
