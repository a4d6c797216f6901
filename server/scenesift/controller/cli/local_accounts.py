"""The client's account calls, made on this home's database with no server."""

from collections.abc import Callable
from typing import Any, TypeVar

from scenesift.controller import administration
from scenesift.controller.administration import hashed
from scenesift.model.library.library import Library
from scenesift.model.library.people.accounts import Role
from scenesift.view.replies.accounts import HistoryOut, NewTokenOut, TokenOut, UserOut

T = TypeVar("T")


class LocalAccounts:
    def __init__(self, library: Library) -> None:
        self._library = library

    def _read(self, read: Callable[..., T], *arguments: Any) -> T:
        with self._library.database.reading() as db:
            return read(db, *arguments)

    def _write(self, change: Callable[..., T], *arguments: Any) -> T:
        with self._library.writing_as_owner(change.__name__) as db:
            result = change(db, *arguments)
        self._library.renew_token()
        return result

    def users(self) -> list[UserOut]:
        return self._read(administration.list_users).users

    def add_user(self, name: str, role: str, password: str | None) -> UserOut:
        return self._write(administration.add_user, name, Role(role), hashed(password))

    def edit_user(self, name: str, role: str | None, password: str | None) -> UserOut:
        return self._write(administration.edit_user, name, role and Role(role), hashed(password))

    def remove_user(self, name: str) -> None:
        self._write(administration.remove_user, name)

    def tokens(self, name: str) -> list[TokenOut]:
        return self._read(administration.list_tokens, name).tokens

    def add_token(self, name: str, label: str | None) -> NewTokenOut:
        return self._write(administration.add_token, name, label or "")

    def revoke_tokens(self, name: str, token_id: int | None) -> int:
        return self._write(administration.revoke_tokens, name, token_id).revoked

    def history(
        self, photo_id: int | None, user: str | None, before: int | None, limit: int
    ) -> HistoryOut:
        return self._read(administration.list_history, photo_id, user or "", before, limit)
