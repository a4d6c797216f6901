"""Users and their roles."""

import unicodedata
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, InvalidInputError, NotAllowedError, NotFoundError
from scenesift.model.library.fields import MAX_NAME_CHARACTERS
from scenesift.model.library.people import attempts, history, tokens
from scenesift.model.library.schema import Token, User, now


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
        raise NotAllowedError(f"This needs the {role} role. {user.name} has the {user.role} role.")


def fold_name(name: str) -> str:
    """Tablets capitalise the first letter and add a space, so neither counts."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).strip().lower())


def _is_name(name: str) -> bool:
    # Many scripts write their vowels as marks, which are not "alphanumeric".
    allowed = (c in "._-+@" or unicodedata.category(c)[0] in "LMN" for c in name)
    return name[:1].isalnum() and len(name) <= MAX_NAME_CHARACTERS and all(allowed)


def named(db: Session, name: str) -> User | None:
    """Find a user, even one who has been removed."""
    name = fold_name(name)
    return db.scalar(select(User).filter_by(name=name)) if _is_name(name) else None


def find_user(db: Session, name: str, *, or_removed: bool = False) -> User:
    user = named(db, name)
    if user is None or (user.removed_at and not or_removed):
        raise NotFoundError(f'No user is called "{name}".')
    history.note(db, name=user.name)
    return user


def list_users(db: Session) -> list[User]:
    return list(db.scalars(select(User).filter_by(removed_at=None).order_by(User.name)))


def add_user(db: Session, name: str, *, role: Role, password_hash: str | None = None) -> User:
    """Add a user, or bring a removed one back: a name in the history means one account."""
    if not _is_name(fold_name(name)):
        raise InvalidInputError(
            f"A user's name is up to {MAX_NAME_CHARACTERS} letters and digits, "
            "with . _ - + or @ after the first."
        )
    user = named(db, name)
    if user and not user.removed_at:
        raise ConflictError(f'There is already a user called "{user.name}".')
    user = user or User(name=fold_name(name))
    user.role, user.removed_at = role, None
    db.add(user)
    db.flush()
    history.note(db, name=user.name, role=role)
    if password_hash:
        set_password(db, user, password_hash)
    return user


def set_password(db: Session, user: User, password_hash: str, *, keep: Token | None = None) -> None:
    """End the user's sign-ins, but for `keep`, and let them try again at once."""
    user.password_hash = password_hash
    tokens.revoke_sign_ins(db, user, keep=keep)
    attempts.forgive(db, user.name)
    history.note(db, password_set=True)


def set_role(db: Session, user: User, role: Role) -> None:
    if role != Role.ADMIN:
        _keep_an_admin(db, without=user)
    user.role = role
    history.note(db, role=role)


def remove_user(db: Session, user: User) -> None:
    _keep_an_admin(db, without=user)
    user.removed_at, user.password_hash = now(), None
    tokens.revoke(db, user)


def _keep_an_admin(db: Session, *, without: User) -> None:
    if without.role != Role.ADMIN:
        return
    others = (user for user in list_users(db) if user.role == Role.ADMIN and user is not without)
    if not any(user.has_password or tokens.list_tokens(db, user) for user in others):
        raise ConflictError(
            f"{without.name} is the last admin with a password or a token. Add another first."
        )
