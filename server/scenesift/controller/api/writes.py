"""Running a route's write once, however often the request is retried, and recording who made it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel, TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import token_of
from scenesift.controller.api.services import services_of
from scenesift.errors import NotSignedInError
from scenesift.model.library.people import history, replies
from scenesift.model.library.schema import Photo, Reply, Token

Outcome = tuple[int, BaseModel | None]
Change = Callable[[Session], Outcome]

_ID = TypeAdapter(int)


@dataclass(frozen=True)
class _Write:
    request: Request
    key: str | None

    def __call__(
        self,
        change: Change,
        *content: object,
        then: Callable[[], BaseModel] | None = None,
        is_secret: bool = False,
    ) -> Response:
        """Commit `change` before replying. `content` tells this request from others to its path.

        Where `change` gives no body, `then` reads one from the index, after the commit. The history
        names the write after the route's function, and `change` may add to it by `history.note`.
        """
        request, user, key = self.request, token_of(self.request).user, self.key
        database = services_of(request).library.database
        identity = ascii((request.method, request.url.path, content))
        digest = hashlib.sha256(identity.encode()).hexdigest()
        with database.writing() as db:
            if key and (first := replies.find_reply(db, user=user, key=key, request_digest=digest)):
                status, body = first.status, first.body
            else:
                status, body, photo_id = self._apply(db, change)
                kept = {"status": status, "body": body, "photo_id": photo_id}
                if is_secret:
                    kept |= replies.withheld("its reply held a secret, which is shown only once.")
                if key:
                    db.add(Reply(user_id=user.id, key=key, request_digest=digest, **kept))
        if then and not body:
            body = then().model_dump_json()
            if key:
                with database.writing() as db:
                    replies.fill_in(db, user=user, key=key, body=body)
        headers = {"Cache-Control": "no-store"} if is_secret else None
        return Response(body, status, headers, "application/json" if body else None)

    def _apply(self, db: Session, change: Change) -> tuple[int, str, int | None]:
        """Give the status, the body, and the photo that the change was about."""
        request, token = self.request, token_of(self.request)
        # An upload can outlast its sender's access.
        current = db.get(Token, token.id)
        if current is None or current.user.role != token.user.role:
            raise NotSignedInError("Your access changed while this request was being sent.")
        with history.recording(db, request.scope["route"].name, user=token.user) as entry:
            if "photo_id" in request.path_params:
                history.note(db, photo_id=_ID.validate_python(request.path_params["photo_id"]))
            status, body = change(db)
        if entry.photo_id and not db.scalar(select(Photo.id).filter_by(id=entry.photo_id)):
            replies.withhold_photo(db, entry.photo_id)
        return status, body.model_dump_json() if body else "", entry.photo_id


async def _provide(
    request: Request,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> _Write:
    return _Write(request, idempotency_key)


Write = Annotated[_Write, Depends(_provide)]
