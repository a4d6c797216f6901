"""Admins' routes: users, their tokens, and the history."""

from typing import Annotated

from fastapi import Query, Request, Response
from sqlalchemy.orm import Session

from scenesift.controller import administration
from scenesift.controller.api.guard import Admin, guarded_router, token_of
from scenesift.controller.api.services import Server
from scenesift.controller.api.signing_in import Password
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import DEFAULT_PAGE, PageSize, RowId
from scenesift.model.library.fields import Name, Strict
from scenesift.model.library.people.accounts import Role
from scenesift.view.replies.accounts import (
    HistoryOut,
    NewTokenOut,
    RevokedOut,
    TokensOut,
    UserOut,
    UsersOut,
)

router = guarded_router("accounts")


class NewUser(Strict):
    name: Name
    role: Role = Role.VIEWER
    password: Password | None = None


class UserChanges(Strict):
    role: Role | None = None
    password: Password | None = None


class NewToken(Strict):
    label: Name | None = None


@router.get("/users")
def list_users(_: Admin, server: Server) -> UsersOut:
    with server.library.database.reading() as db:
        return administration.list_users(db)


@router.post("/users", status_code=201, response_model=UserOut)
def add_user(body: NewUser, _: Admin, server: Server, write: Write) -> Response:
    """Add a user, or bring a removed one back. Without a password they need a token."""
    hashed = administration.hashed(body.password)
    response = write(
        lambda db: (201, administration.add_user(db, body.name, body.role, hashed)), body
    )
    server.library.renew_token()
    return response


@router.patch("/users/{name}", response_model=UserOut)
def edit_user(name: str, body: UserChanges, _: Admin, request: Request, write: Write) -> Response:
    """Change a role, or set a password, which signs that user out."""
    changes = body.role, administration.hashed(body.password), token_of(request)
    return write(lambda db: (200, administration.edit_user(db, name, *changes)), body)


@router.delete("/users/{name}", status_code=204)
def remove_user(name: str, _: Admin, server: Server, write: Write) -> Response:
    """End a user's access. Their labels, verdicts and history stay."""

    def remove(db: Session) -> Outcome:
        administration.remove_user(db, name)
        return 204, None

    response = write(remove)
    server.library.renew_token()
    return response


@router.get("/users/{name}/tokens")
def list_tokens(name: str, _: Admin, server: Server) -> TokensOut:
    with server.library.database.reading() as db:
        return administration.list_tokens(db, name)


@router.post("/users/{name}/tokens", status_code=201, response_model=NewTokenOut)
def add_token(name: str, _: Admin, write: Write, body: NewToken | None = None) -> Response:
    """Make a token that lasts until it is revoked."""
    label = (body and body.label) or ""
    return write(lambda db: (201, administration.add_token(db, name, label)), label, is_secret=True)


@router.delete("/users/{name}/tokens", response_model=RevokedOut)
def revoke_tokens(
    name: str,
    _: Admin,
    server: Server,
    write: Write,
    token_id: Annotated[RowId | None, Query(alias="id")] = None,
) -> Response:
    """Revoke one of a user's tokens, or without `id` all of them."""
    response = write(lambda db: (200, administration.revoke_tokens(db, name, token_id)), token_id)
    server.library.renew_token()
    return response


@router.get("/history")
def list_history(
    _: Admin,
    server: Server,
    photo_id: RowId | None = None,
    user: str = "",
    before: RowId | None = None,
    limit: PageSize = DEFAULT_PAGE,
) -> HistoryOut:
    """List who changed what, newest first."""
    with server.library.database.reading() as db:
        return administration.list_history(db, photo_id, user, before, limit)
