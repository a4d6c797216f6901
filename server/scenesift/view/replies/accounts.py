"""The bodies of replies about users, tokens and the history. The commands' --json is the same."""

from typing import Any, Self

from pydantic import Field

from scenesift.model.library.people.accounts import Role
from scenesift.model.library.schema import Token
from scenesift.view.replies.base import Out, Utc


class UserOut(Out):
    name: str
    role: Role
    has_password: bool
    created_at: Utc


class UsersOut(Out):
    users: list[UserOut]


class TokenOut(Out):
    id: int
    label: str
    created_at: Utc
    expires_at: Utc | None


class TokensOut(Out):
    tokens: list[TokenOut]


class NewTokenOut(TokenOut):
    token: str = Field(description="Shown only now.")
    name: str
    role: Role

    @classmethod
    def of(cls, token: Token, secret: str) -> Self:
        listed = dict(TokenOut.model_validate(token))
        return cls(**listed, token=secret, name=token.user.name, role=Role(token.user.role))


class RevokedOut(Out):
    revoked: int


class EntryOut(Out):
    id: int
    at: Utc
    user: str
    action: str
    photo_id: int | None
    filename: str | None
    details: dict[str, Any]


class HistoryOut(Out):
    entries: list[EntryOut]
    next_before: int | None = Field(description="Pass it as `before` for the next page.")
