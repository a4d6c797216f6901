"""What every request must pass: a known token, a role, and a body within its limit."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.types import Message

from scenesift.controller.api.services import services_of
from scenesift.errors import NotSignedInError
from scenesift.model.library.batches.gpx import MAX_TRACK_BYTES
from scenesift.model.library.content.intake import MAX_FILE_BYTES
from scenesift.model.library.layers.geojson import MAX_LAYER_BYTES
from scenesift.model.library.media import MAX_SIDECAR_BYTES
from scenesift.model.library.media.picture import MAX_PICTURE_BYTES
from scenesift.model.library.people import accounts, tokens
from scenesift.model.library.people.accounts import Role
from scenesift.model.library.schema import Token, User

MAX_JSON_BYTES = 1024**2
# By the last part of the route's path.
_MAX_UPLOAD_BYTES = {
    "photos": MAX_FILE_BYTES + MAX_SIDECAR_BYTES,
    "track": MAX_TRACK_BYTES,
    "layers": MAX_LAYER_BYTES,
}

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

bearer = HTTPBearer(auto_error=False)


def _find_token(request: Request, secret: str) -> Token:
    library = services_of(request).library
    with library.database.reading() as db:
        token = tokens.find_token(db, secret)
    if token is None:
        # It may be this home's own, revoked through another server or gone in a restore.
        library.renew_token()
        raise NotSignedInError("This token is unknown here, revoked or expired.")
    return token


async def authenticate(request: Request) -> User:
    credentials = await bearer(request)
    if credentials is None:
        raise NotSignedInError("Send the header Authorization: Bearer TOKEN.")
    request.state.token = await run_in_threadpool(_find_token, request, credentials.credentials)
    return token_of(request).user


def token_of(request: Request) -> Token:
    token: Token = request.state.token
    return token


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


@dataclass(frozen=True)
class _UserWith:
    """A dependency that gives the caller, and tells the route which role to require."""

    role: Role

    async def __call__(self, request: Request) -> User:
        user = token_of(request).user
        accounts.require_role(user, self.role)
        return user


class _LimitedRoute(APIRoute):
    """FastAPI reads a body before it runs dependencies, so these checks cannot be ones."""

    async def admit(self, request: Request) -> None:
        pass

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        body = self.body_field and getattr(self.body_field.field_info, "media_type", None)
        limit_bytes = MAX_JSON_BYTES
        if body == "multipart/form-data":
            limit_bytes += _MAX_UPLOAD_BYTES.get(self.path.rpartition("/")[2], MAX_PICTURE_BYTES)

        async def guarded(request: Request) -> Response:
            await self.admit(request)
            return await handle(_limited(request, limit_bytes))

        return guarded


class _GuardedRoute(_LimitedRoute):
    async def admit(self, request: Request) -> None:
        await authenticate(request)
        for dependency in self.dependant.dependencies:
            if isinstance(dependency.call, _UserWith):
                await dependency.call(request)


def guarded_router(tag: str) -> APIRouter:
    """Make a router on which any signed-in user may call a route that names no role."""
    return APIRouter(tags=[tag], route_class=_GuardedRoute, dependencies=[Depends(bearer)])


def open_router(tag: str) -> APIRouter:
    """Make a router whose routes need no token."""
    return APIRouter(tags=[tag], route_class=_LimitedRoute)


Viewer = Annotated[User, Depends(_UserWith(Role.VIEWER))]
Analyst = Annotated[User, Depends(_UserWith(Role.ANALYST))]
Admin = Annotated[User, Depends(_UserWith(Role.ADMIN))]
