"""The calls about signing in, users, tokens and the history."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeVar
from urllib.parse import quote

import httpx
from cattrs.preconf.json import make_converter

T = TypeVar("T")
Role = Literal["viewer", "analyst", "admin"]

_converter = make_converter()


@dataclass(frozen=True)
class User:
    name: str
    role: Role
    has_password: bool
    created_at: datetime


@dataclass(frozen=True)
class Token:
    id: int
    label: str
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class SignedIn(Token):
    """A new token with its secret, `token`, which the server cannot show again."""

    token: str = field(repr=False)
    name: str
    role: Role


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    user: str
    action: str
    photo_id: int | None
    filename: str | None
    details: dict[str, Any]


@dataclass(frozen=True)
class History:
    entries: list[Entry]
    next_before: int | None


def _user_path(name: str) -> str:
    # A name of dots alone would otherwise be read as a step up the path.
    return f"/users/{quote(name, safe='').replace('.', '%2E')}"


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


class Accounts:
    """A client's `accounts`. All from `users` on are for admins only."""

    def __init__(self, request: Callable[..., httpx.Response]) -> None:
        self._request = request

    def _call(self, reply: type[T], method: str, path: str, key: str = "", **options: Any) -> T:
        body = self._request(method, path, **options).json()
        return _converter.structure(body[key] if key else body, reply)

    def sign_in(self, name: str, password: str) -> SignedIn:
        """Get a token for a new `Client`. This one needs none."""
        return self._call(SignedIn, "POST", "/sign-in", json={"name": name, "password": password})

    def sign_out(self) -> None:
        """Revoke this client's token."""
        self._request("POST", "/sign-out")

    def me(self) -> User:
        return self._call(User, "GET", "/me")

    def change_password(self, current: str, new: str) -> None:
        self._request("PUT", "/me/password", json={"current": current, "new": new})

    def users(self) -> list[User]:
        return self._call(list[User], "GET", "/users", "users")

    def add_user(self, name: str, role: Role = "viewer", password: str | None = None) -> User:
        body = _given(name=name, role=role, password=password)
        return self._call(User, "POST", "/users", json=body)

    def edit_user(self, name: str, role: Role | None = None, password: str | None = None) -> User:
        return self._call(
            User, "PATCH", _user_path(name), json=_given(role=role, password=password)
        )

    def remove_user(self, name: str) -> None:
        self._request("DELETE", _user_path(name))

    def tokens(self, name: str) -> list[Token]:
        return self._call(list[Token], "GET", f"{_user_path(name)}/tokens", "tokens")

    def add_token(self, name: str, label: str | None = None) -> SignedIn:
        return self._call(SignedIn, "POST", f"{_user_path(name)}/tokens", json=_given(label=label))

    def revoke_tokens(self, name: str, token_id: int | None = None) -> int:
        """Revoke one of a user's tokens, or all, and count them."""
        path = f"{_user_path(name)}/tokens"
        return self._call(int, "DELETE", path, "revoked", params=_given(id=token_id))

    def history(
        self,
        photo_id: int | None = None,
        user: str | None = None,
        before: int | None = None,
        limit: int = 60,
    ) -> History:
        """List who changed what, newest first."""
        wanted = _given(photo_id=photo_id, user=user, before=before, limit=limit)
        return self._call(History, "GET", "/history", params=wanted)
