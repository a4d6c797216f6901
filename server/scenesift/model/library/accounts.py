"""Users, their roles and their API tokens."""

import hashlib
import secrets
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.errors import NotAllowedError
from scenesift.model.library.schema import Token, User


class Role(StrEnum):
    """Each role may do all that those before it may."""

    VIEWER = "viewer"
    ANALYST = "analyst"
    ADMIN = "admin"


def has_role(user: User, role: Role) -> bool:
    roles = list(Role)
    return roles.index(Role(user.role)) >= roles.index(role)


def require_role(user: User, role: Role) -> None:
    if not has_role(user, role):
        raise NotAllowedError(f"This needs the {role} role, and {user.name} is a {user.role}.")


def _digest(token: str) -> str:
    # Tokens are 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def find_user(db: Session, *, token: str) -> User | None:
    return db.scalar(select(User).join(Token).where(Token.digest == _digest(token)))


def issue_token(db: Session, *, name: str, role: Role) -> str:
    """Make a token for the named user, who is created with `role` if new."""
    user = db.scalar(select(User).where(User.name == name)) or User(name=name, role=role)
    db.add(user)
    db.flush()
    token = secrets.token_urlsafe(32)
    db.add(Token(digest=_digest(token), user_id=user.id))
    return token
