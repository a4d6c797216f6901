"""The route by which a device learns which of the photos that it holds must go."""

from pydantic import BaseModel, Field
from sqlalchemy import select

from scenesift.controller.api.guard import guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.inputs import RowId
from scenesift.model.library.fields import Strict
from scenesift.model.library.schema import Photo

router = guarded_router("devices")

MAX_HELD = 10_000


class Held(Strict):
    ids: list[RowId] = Field(max_length=MAX_HELD)


class GoneOut(BaseModel):
    gone: list[int]


@router.post("/gone")
def find_gone(body: Held, server: Server) -> GoneOut:
    """Say which of these photos are flagged or deleted. It changes nothing."""
    with server.library.database.reading() as db:
        shown = db.scalars(select(Photo.id).where(Photo.id.in_(body.ids), ~Photo.hidden))
        return GoneOut(gone=sorted(set(body.ids).difference(shown)))
