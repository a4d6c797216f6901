"""Remembering replies to writes, so that a retried request is applied once."""

from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError
from scenesift.model.library.schema import Reply, User, now

KEPT = timedelta(days=30)


def find_reply(db: Session, *, user: User, key: str, request_digest: str) -> Reply | None:
    reply = db.get(Reply, (user.id, key))
    if reply is not None and reply.request_digest != request_digest:
        raise ConflictError("This Idempotency-Key was already used for a different request.")
    return reply


def forget_old_replies(db: Session) -> None:
    db.execute(delete(Reply).where(Reply.created_at < now() - KEPT))
