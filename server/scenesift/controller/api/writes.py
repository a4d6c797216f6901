"""Running a route's write once, however often the request is retried."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel
from sqlalchemy.orm import Session

from scenesift.controller.api.services import services_of
from scenesift.model.library.replies import find_reply
from scenesift.model.library.schema import Reply

# A status and a body. A body that is read from the index is a function, called after the commit.
Outcome = tuple[int, BaseModel | Callable[[], BaseModel] | None]


@dataclass(frozen=True)
class _Write:
    request: Request
    key: str | None

    def __call__(self, change: Callable[[Session], Outcome], *content: object) -> Response:
        """Commit `change` before replying. `content` tells this request from others to its path."""
        request, user = self.request, self.request.state.user
        database = services_of(request).library.database
        identity = ascii((request.method, request.url.path, content))
        digest = hashlib.sha256(identity.encode()).hexdigest()
        with database.writing() as db:
            if self.key and (
                first := find_reply(db, user=user, key=self.key, request_digest=digest)
            ):
                return _response(first)
            status, body = change(db)
            # The key commits with the change, so a crash before a late body still applies it once.
            early = body.model_dump_json() if isinstance(body, BaseModel) else ""
            reply = Reply(
                user_id=user.id, key=self.key, request_digest=digest, status=status, body=early
            )
            if self.key:
                db.add(reply)
        if callable(body):
            reply.body = body().model_dump_json()
            if self.key:
                with database.writing() as db:
                    db.merge(reply)
        return _response(reply)


def _response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, media_type="application/json" if reply.body else None)


async def _provide(
    request: Request,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> _Write:
    return _Write(request, idempotency_key)


Write = Annotated[_Write, Depends(_provide)]
