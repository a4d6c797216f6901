"""Routes for the base map."""

from fastapi import Response
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Admin, Viewer, guarded_router
from scenesift.controller.api.services import Server, Services
from scenesift.controller.api.writes import Outcome, Write
from scenesift.model.library.changes import collection
from scenesift.model.library.fields import Strict
from scenesift.model.library.people import history
from scenesift.model.library.people.accounts import Role, has_role
from scenesift.model.library.schema import User
from scenesift.view.replies.maps import MapOut
from scenesift.view.tiles import TileSource

router = guarded_router("map")


class MapChanges(Strict):
    openstreetmap: bool


def _source(server: Services) -> TileSource:
    return server.base_maps.in_use(server.library.database)


def _describe(source: TileSource, user: User) -> MapOut:
    return MapOut(
        source=source.kind,
        attribution=source.attribution,
        max_zoom=source.max_zoom,
        version=source.version,
        can_switch=has_role(user, Role.ADMIN) and source.kind in ("overview", "openstreetmap"),
    )


@router.get("/map")
def get_map(user: Viewer, server: Server) -> MapOut:
    """Say where the tiles come from."""
    return _describe(_source(server), user)


@router.put("/map", response_model=MapOut)
def set_map(body: MapChanges, user: Admin, server: Server, write: Write) -> Response:
    """Switch OpenStreetMap on or off. While it is on, its servers see where the team looks."""
    # A large layer takes seconds to load, which must not happen while writers wait.
    _source(server)

    def switch(db: Session) -> Outcome:
        collection(db).openstreetmap = body.openstreetmap
        history.note(db, openstreetmap=body.openstreetmap)
        return 200, _describe(server.base_maps.with_layers(db), user)

    return write(switch, body)


@router.get("/tiles/{z}/{x}/{y}", response_class=Response)
def get_tile(z: int, x: int, y: int, server: Server, dark: bool = False) -> Response:
    """One 256-pixel web-mercator tile."""
    tile = _source(server).tile(z, x, y, dark=dark)
    caching = "no-store" if tile.stand_in else "private, max-age=300"
    return Response(tile.data, media_type=tile.media_type, headers={"Cache-Control": caching})
