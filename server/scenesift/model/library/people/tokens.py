"""API tokens. Only their digests are stored, so each is shown once."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.library.people import history
from scenesift.model.library.schema import Token, User, now


def _digest(secret: str) -> str:
    # Tokens are 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def _live(db: Session, **where: object) -> list[Token]:
    unexpired = or_(Token.expires_at.is_(None), Token.expires_at > now())
    return list(db.scalars(select(Token).filter_by(**where).where(unexpired).order_by(Token.id)))


def find_token(db: Session, secret: str) -> Token | None:
    return next(iter(_live(db, digest=_digest(secret))), None)


def list_tokens(db: Session, user: User) -> list[Token]:
    return _live(db, user_id=user.id)


def issue(
    db: Session, user: User, *, label: str = "", lifetime: timedelta | None = None
) -> tuple[Token, str]:
    """Make a token, and give its secret beside it."""
    db.execute(delete(Token).where(Token.expires_at < now()))
    # The prefix lets a leak be recognised, and keeps a first "-" from being read as an option.
    secret = f"sst_{secrets.token_urlsafe(32)}"
    token = Token(digest=_digest(secret), user=user, label=label)
    token.expires_at = now() + lifetime if lifetime else None
    db.add(token)
    db.flush()
    history.note(db, token_id=token.id)
    return token, secret


def revoke(db: Session, user: User, token_id: int | None = None) -> int:
    """Revoke one of a user's tokens, or all, and count them."""
    chosen = [token for token in list_tokens(db, user) if token_id in (None, token.id)]
    if token_id is not None and not chosen:
        raise NotFoundError(f"{user.name} has no token {token_id}.")
    for token in chosen:
        db.delete(token)
    history.note(db, token_ids=[token.id for token in chosen])
    return len(chosen)


def revoke_sign_ins(db: Session, user: User, *, keep: Token | None) -> None:
    signed_in = delete(Token).where(Token.user_id == user.id, Token.expires_at.is_not(None))
    db.execute(signed_in.where(Token.id != keep.id) if keep else signed_in)
