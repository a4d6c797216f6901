"""Routes for verdicts on search results, and for reviewing flagged photos."""

from fastapi import Response
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Admin, Analyst, Viewer, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import RowId
from scenesift.model.library.fields import Line, Strict
from scenesift.model.library.knowledge import feedback
from scenesift.model.library.people import history
from scenesift.model.library.schema import Feedback, Verdict
from scenesift.view.replies.teaching import FeedbackListOut, FeedbackOut, FlagOut, FlagsOut

router = guarded_router("feedback")


class NewFeedback(Strict):
    photo_id: RowId
    q: Line = ""
    like: RowId | None = None
    verdict: Verdict


def _note(db: Session, given: Feedback) -> None:
    history.note(
        db, photo_id=given.photo_id, feedback_id=given.id, verdict=given.verdict, q=given.q
    )


@router.post("/feedback", status_code=201, response_model=FeedbackOut)
def give_feedback(body: NewFeedback, user: Analyst, server: Server, write: Write) -> Response:
    """Judge one of a search's results, in place of your earlier verdict on it."""
    topic = server.searcher.topic(body.q, body.like)

    def give(db: Session) -> Outcome:
        given = feedback.give(db, body.photo_id, topic, body.verdict, user=user)
        _note(db, given)
        return 201, FeedbackOut.model_validate(given)

    return write(give, body)


@router.get("/feedback")
def list_feedback(
    user: Viewer, server: Server, q: str = "", like: RowId | None = None
) -> FeedbackListOut:
    """List your standing verdicts on a search's results."""
    topic = server.searcher.topic(q, like)
    with server.library.database.reading() as db:
        return FeedbackListOut.model_validate({"feedback": feedback.standing(db, topic, user=user)})


@router.delete("/feedback/{feedback_id}", status_code=204)
def undo_feedback(feedback_id: RowId, user: Analyst, write: Write) -> Response:
    """Take a verdict back, which restores any that it replaced."""

    def undo(db: Session) -> Outcome:
        if given := db.get(Feedback, feedback_id):
            _note(db, given)
        feedback.undo(db, feedback_id, user=user)
        return 204, None

    return write(undo)


@router.get("/flags")
def list_flags(_: Admin, server: Server) -> FlagsOut:
    """List the photos that flags have hidden, newest first."""
    with server.library.database.reading() as db:
        return FlagsOut(flags=[FlagOut.of(flag) for flag in feedback.list_flags(db)])


@router.delete("/flags/{photo_id}", status_code=204)
def restore_photo(photo_id: RowId, _: Admin, write: Write) -> Response:
    """Remove every flag from a photo, so that it shows again."""

    def restore(db: Session) -> Outcome:
        feedback.restore(db, photo_id)
        return 204, None

    return write(restore)
