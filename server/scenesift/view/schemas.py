"""The bodies of the API's replies. The commands' --json prints the same."""

from collections.abc import Iterable
from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from scenesift.model.library.schema import Photo
from scenesift.model.retrieval.pins import Pin
from scenesift.model.retrieval.query import Term
from scenesift.model.retrieval.searcher import Hit, Page

API_ROOT = "/api/v1"


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class PhotoOut(Out):
    id: int
    filename: str
    sha256: str
    score: float | None = Field(description="How well it matches; above 0.5 is a match.")
    keywords: list[str] = Field(description="The concepts detected in it, strongest first.")
    subject: str | None
    description: str | None
    tags: list[str]
    credit: str | None
    source_url: str | None
    taken_at: datetime | None = Field(description="In the photo's own local time.")
    latitude: float | None
    longitude: float | None
    place: str | None
    width: int
    height: int
    incidents: list[str]
    offset_seconds: float | None
    stack_size: int = 1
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
            "incidents": sorted(incident.name for incident in photo.file.incidents),
            "url": f"{path}/original",
            "thumbnail_url": f"{path}/thumbnail",
        }
        stored = {name: getattr(photo, name) for name in _STORED_FIELDS}
        return cls.model_validate(stored | derived)


_STORED_FIELDS = [name for name in PhotoOut.model_fields if hasattr(Photo, name)]


class SearchOut(Out):
    total: int
    unlocated: int = Field(description="How many of `total` have no position.")
    searched: int = Field(description="How many photos passed the filters, matching or not.")
    terms: list[Term]
    items: list[PhotoOut]
    next_cursor: str | None

    @classmethod
    def of(cls, page: Page, **more: object) -> Self:
        items = [PhotoOut.of(hit) for hit in page.hits]
        return cls.model_validate(vars(page) | {"items": items} | more)


class ConceptScoreOut(Out):
    concept: str
    probability: float
    confirmed: bool = Field(default=False, description="Whether a person said so.")

    @classmethod
    def each(cls, probabilities: Iterable[tuple[str, float]]) -> list[Self]:
        return [cls(concept=name, probability=value) for name, value in probabilities]


class ConceptScoresOut(Out):
    concepts: list[ConceptScoreOut]


class ByPhotoOut(SearchOut):
    concepts: list[ConceptScoreOut]


class ConceptCountOut(Out):
    concept: str
    count: int


class ConceptCountsOut(Out):
    concepts: list[ConceptCountOut]


class PinsOut(Out):
    pins: list[Pin]


class ConceptOut(Out):
    name: str
    synonyms: list[str]
    question: str
    descriptions: list[str]


class ConceptsOut(Out):
    concepts: list[ConceptOut]


class SkippedOut(Out):
    file: str
    reason: str


class ImportOut(Out):
    added: int
    duplicates: int
    skipped: list[SkippedOut]


class HealthOut(Out):
    status: str = "ok"


class MapOut(Out):
    source: str
    attribution: str
    max_zoom: int
    version: str = Field(description="Changes when the tiles do.")
    can_switch: bool = Field(description="Whether this user may switch OpenStreetMap on or off.")
