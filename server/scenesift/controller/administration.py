"""What an admin can do with accounts, shared by the API and the command line.

A change's function name is its action in the history.
"""

from pydantic import SecretStr
from sqlalchemy.orm import Session

from scenesift.model.library.people import accounts, history, passwords, tokens
from scenesift.model.library.people.accounts import Role, find_user
from scenesift.model.library.schema import Token
from scenesift.view.replies.accounts import (
    HistoryOut,
    NewTokenOut,
    RevokedOut,
    TokensOut,
    UserOut,
    UsersOut,
)


def hashed(password: SecretStr | str | None) -> str | None:
    """Hash a new password. This is slow, so it comes before the writer's turn."""
    if isinstance(password, SecretStr):
        password = password.get_secret_value()
    return None if password is None else passwords.hash_new(password)


def list_users(db: Session) -> UsersOut:
    return UsersOut.model_validate({"users": accounts.list_users(db)})


def add_user(db: Session, name: str, role: Role, password_hash: str | None) -> UserOut:
    added = accounts.add_user(db, name, role=role, password_hash=password_hash)
    return UserOut.model_validate(added)


def edit_user(
    db: Session, name: str, role: Role | None, password_hash: str | None, keep: Token | None = None
) -> UserOut:
    user = find_user(db, name)
    if role:
        accounts.set_role(db, user, role)
    if password_hash:
        accounts.set_password(db, user, password_hash, keep=keep)
    return UserOut.model_validate(user)


def remove_user(db: Session, name: str) -> None:
    accounts.remove_user(db, find_user(db, name))


def list_tokens(db: Session, name: str) -> TokensOut:
    return TokensOut.model_validate({"tokens": tokens.list_tokens(db, find_user(db, name))})


def add_token(db: Session, name: str, label: str) -> NewTokenOut:
    return NewTokenOut.of(*tokens.issue(db, find_user(db, name), label=label))


def revoke_tokens(db: Session, name: str, token_id: int | None) -> RevokedOut:
    return RevokedOut(revoked=tokens.revoke(db, find_user(db, name), token_id))


def list_history(
    db: Session, photo_id: int | None, user: str, before: int | None, limit: int
) -> HistoryOut:
    name = user and find_user(db, user, or_removed=True).name
    entries, rest = history.read_history(
        db, photo_id=photo_id, user=name, before=before, limit=limit
    )
    return HistoryOut.model_validate({"entries": entries, "next_before": rest})
