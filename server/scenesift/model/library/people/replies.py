"""Remembering replies to writes, so that a retried request is applied once."""

from datetime import timedelta
from http import HTTPStatus

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, ExpiredError
from scenesift.model.library.schema import Reply, User, now

KEPT = timedelta(days=30)


def find_reply(db: Session, *, user: User, key: str, request_digest: str) -> Reply | None:
    reply = db.get(Reply, (user.id, key))
    if reply is not None and reply.request_digest != request_digest:
        raise ConflictError("This Idempotency-Key was already used for a different request.")
    if reply is not None and reply.status == HTTPStatus.GONE:
        raise ExpiredError(f"This request was applied, but {reply.body}")
    return reply


def withheld(reason: str) -> dict[str, object]:
    """The fields of a reply that is not kept. Its key is, so that a replay still does nothing."""
    return {"status": HTTPStatus.GONE.value, "body": reason}


def withhold_photo(db: Session, photo_id: int) -> None:
    """Erase what earlier replies said of a photo that has been deleted."""
    about = update(Reply).where(Reply.photo_id == photo_id, Reply.status != HTTPStatus.NO_CONTENT)
    db.execute(about.values(withheld(f"photo {photo_id} has since been deleted.")))


def fill_in(db: Session, *, user: User, key: str, body: str) -> None:
    """Store a body that was read after the commit, unless the reply was withheld meanwhile."""
    db.execute(update(Reply).filter_by(user_id=user.id, key=key, body="").values(body=body))


def forget_old_replies(db: Session) -> None:
    db.execute(delete(Reply).where(Reply.created_at < now() - KEPT))
