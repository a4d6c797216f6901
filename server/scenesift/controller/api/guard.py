"""What every request must pass: a known token, a role, and a body within its limit."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.types import Message

from scenesift.controller.api.services import services_of
from scenesift.errors import NotSignedInError
from scenesift.model.library import accounts
from scenesift.model.library.accounts import Role
from scenesift.model.library.intake import MAX_FILE_BYTES
from scenesift.model.library.schema import User

MAX_JSON_BYTES = 1024**2

_bearer = HTTPBearer(auto_error=False)


def _find_user(request: Request, token: str) -> User:
    with services_of(request).library.database.reading() as db:
        user = accounts.find_user(db, token=token)
    if user is None:
        raise NotSignedInError("This token is not known here.")
    return user


def _limited(request: Request, limit_bytes: int) -> Request:
    too_large = HTTPException(413, f"The request is over the limit of {limit_bytes >> 20:,} MiB.")
    if int(request.headers.get("content-length", 0)) > limit_bytes:
        raise too_large
    received_bytes = 0

    async def receive() -> Message:
        nonlocal received_bytes
        message = await request.receive()
        received_bytes += len(message.get("body", b""))
        if received_bytes > limit_bytes:
            raise too_large
        return message

    return Request(request.scope, receive)


class _GuardedRoute(APIRoute):
    """FastAPI reads a body before it runs dependencies, so these checks cannot be ones."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        body = self.body_field and getattr(self.body_field.field_info, "media_type", None)
        limit_bytes = MAX_JSON_BYTES + (MAX_FILE_BYTES if body == "multipart/form-data" else 0)

        async def guarded(request: Request) -> Response:
            credentials = await _bearer(request)
            if credentials is None:
                raise NotSignedInError("Send the header Authorization: Bearer TOKEN.")
            request.state.user = await run_in_threadpool(
                _find_user, request, credentials.credentials
            )
            return await handle(_limited(request, limit_bytes))

        return guarded


def guarded_router(tag: str) -> APIRouter:
    """Make a router on which any signed-in user may call a route that names no role."""
    return APIRouter(tags=[tag], route_class=_GuardedRoute, dependencies=[Depends(_bearer)])


def _user_with(role: Role) -> Callable[[Request], Awaitable[User]]:
    async def check(request: Request) -> User:
        user: User = request.state.user
        accounts.require_role(user, role)
        return user

    return check


Viewer = Annotated[User, Depends(_user_with(Role.VIEWER))]
Analyst = Annotated[User, Depends(_user_with(Role.ANALYST))]
Admin = Annotated[User, Depends(_user_with(Role.ADMIN))]
