"""Incidents, which keep one event's photos apart."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.model.library.schema import FileIncident, Incident, Photo


@dataclass(frozen=True)
class IncidentCount:
    name: str
    photos: int


def count_by_incident(db: Session) -> list[IncidentCount]:
    counts = (
        select(Incident.name, func.count(Photo.id))
        .outerjoin(FileIncident)
        .outerjoin(Photo, (Photo.file_id == FileIncident.file_id) & ~Photo.hidden)
        .group_by(Incident.id)
    )
    return [IncidentCount(*row) for row in db.execute(counts.order_by(Incident.key))]
