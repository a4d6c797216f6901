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

Outcome = tuple[int, BaseModel | None]


@dataclass(frozen=True)
class _Write:
    request: Request
    key: str | None

    def __call__(
        self,
        change: Callable[[Session], Outcome],
        *content: object,
        then: Callable[[], BaseModel] | None = None,
    ) -> Response:
        """Commit `change` before replying. `content` tells this request from others to its path.

        Where `change` gives no body, `then` reads one from the index, after the commit.
        """
        request, user, key = self.request, self.request.state.user, self.key
        database = services_of(request).library.database
        identity = ascii((request.method, request.url.path, content))
        digest = hashlib.sha256(identity.encode()).hexdigest()
        with database.writing() as db:
            reply = find_reply(db, user=user, key=key, request_digest=digest) if key else None
            if reply is None:
                status, body = change(db)
                reply = Reply(user_id=user.id, key=key, request_digest=digest, status=status)
                reply.body = body.model_dump_json() if body else ""
                if key:
                    db.add(reply)
        if then and not reply.body:
            reply.body = then().model_dump_json()
            if key:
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
