"""A photo, as every reply gives it."""

from datetime import datetime
from types import NoneType
from typing import Self, get_args

from pydantic import Field

from scenesift.model.library import usng
from scenesift.model.library.schema import Damage, Photo, PositionSource
from scenesift.model.retrieval.search.pages import Hit
from scenesift.view.replies.base import API_ROOT, Out, Utc


class PhotoOut(Out):
    id: int
    filename: str
    sha256: str
    score: float | None = Field(description="How well it matches; above 0.5 is a match.")
    keywords: list[str] = Field(description="The concepts detected in it, strongest first.")
    region: tuple[float, float, float, float] | None = Field(
        description="The part that matched better than the whole frame, if one did: its left, top,"
        " right and bottom as fractions of the upright frame."
    )
    subject: str | None
    description: str | None
    tags: list[str]
    credit: str | None
    source_url: str | None
    taken_at: datetime | None = Field(description="In the photo's own local time.")
    latitude: float | None
    longitude: float | None
    position_source: PositionSource | None = Field(
        description="What gave the position, which is always where the camera stood."
    )
    usng: str | None = Field(description="The position as a USNG/MGRS reference.")
    altitude_metres: float | None = Field(description="Above sea level.")
    height_metres: float | None = Field(description="Above where the drone took off.")
    heading_degrees: float | None = Field(description="Clockwise from north.")
    pitch_degrees: float | None = Field(description="-90 is straight down.")
    place: str | None
    priority: bool
    priority_note: str | None
    damage: Damage | None = Field(description="Only a person sets it.")
    added_at: Utc
    batch: int | None = Field(description="The batch that first brought it.")
    width: int
    height: int
    incidents: list[str]
    offset_seconds: float | None
    stack_size: int
    twins: list[int] = Field(description="The other frames of the stack that it leads.")
    url: str = Field(description="The path of the original file.")
    thumbnail_url: str

    @classmethod
    def of(cls, hit: Hit) -> Self:
        photo, path = hit.photo, f"{API_ROOT}/photos/{hit.photo.id}"
        derived = {
            "filename": photo.file.filename,
            "sha256": photo.file.sha256,
            "score": hit.score,
            "keywords": hit.keywords,
            "region": hit.region,
            "twins": list(hit.twins),
            "usng": usng.reference(photo.latitude, photo.longitude),
            "batch": photo.batch_id,
            "stack_size": hit.stack_size,
            "incidents": sorted(incident.name for incident in photo.file.incidents),
            "url": f"{path}/original",
            "thumbnail_url": f"{path}/thumbnail",
        }
        stored = {name: getattr(photo, name) for name in _STORED_FIELDS}
        return cls.model_validate(stored | derived)

    @classmethod
    def of_hidden(cls, photo: Photo) -> Self:
        """Say no more of a flagged photo than that it is stored."""
        blank = {"tags": [], "incidents": [], "priority": False} | dict.fromkeys(_OPTIONAL_FIELDS)
        return cls.of(Hit(photo, None, [])).model_copy(update=blank)


_STORED_FIELDS = [name for name in PhotoOut.model_fields if hasattr(Photo, name)]
_OPTIONAL_FIELDS = [
    name for name, field in PhotoOut.model_fields.items() if NoneType in get_args(field.annotation)
]
