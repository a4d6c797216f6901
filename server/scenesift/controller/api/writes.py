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

    def __call__(self, change: Callable[[Session], Outcome], *content: object) -> Response:
        """Commit `change` before replying. `content` tells this request from others to its path."""
        request, user = self.request, self.request.state.user
        identity = ascii((request.method, request.url.path, content))
        digest = hashlib.sha256(identity.encode()).hexdigest()
        with services_of(request).library.database.writing() as db:
            reply = self.key and find_reply(db, user=user, key=self.key, request_digest=digest)
            if not reply:
                status, body = change(db)
                reply = Reply(status=status, body=body.model_dump_json() if body else "")
                if self.key:
                    reply.user_id, reply.key, reply.request_digest = user.id, self.key, digest
                    db.add(reply)
        return Response(
            reply.body, reply.status, media_type="application/json" if reply.body else None
        )


async def _provide(
    request: Request,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> _Write:
    return _Write(request, idempotency_key)


Write = Annotated[_Write, Depends(_provide)]
