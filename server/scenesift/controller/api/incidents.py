"""The route that lists incidents."""

from dataclasses import dataclass

from scenesift.controller.api.guard import guarded_router
from scenesift.controller.api.services import Server
from scenesift.model.library.content.incidents import IncidentCount, count_by_incident

router = guarded_router("incidents")


@dataclass(frozen=True)
class IncidentsOut:
    incidents: list[IncidentCount]


@router.get("/incidents")
def list_incidents(server: Server) -> IncidentsOut:
    """List the incidents by name. Flagged photos are not counted."""
    with server.library.database.reading() as db:
        return IncidentsOut(count_by_incident(db))
