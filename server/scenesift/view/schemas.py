"""The bodies of the API's replies. The commands' --json prints the same."""

from datetime import UTC, datetime
from types import NoneType
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from scenesift.model.library import usng
from scenesift.model.library.knowledge.feedback import Flag
from scenesift.model.library.knowledge.trainings import TrainingResult
from scenesift.model.library.schema import Damage, Photo, PositionSource, Verdict
from scenesift.model.retrieval.search.pages import Hit, Page
from scenesift.model.retrieval.search.pins import Pin
from scenesift.model.retrieval.search.query import Term
from scenesift.model.retrieval.search.searcher import ConceptScore
from scenesift.model.retrieval.teaching.teacher import Question

API_ROOT = "/api/v1"

Utc = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=UTC))]


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True)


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


class SearchOut(Out):
    total: int
    unlocated: int = Field(description="How many of `total` have no position.")
    searched: int = Field(description="How many photos passed the filters, matching or not.")
    awaiting_closer_look: int = Field(description="How many of `searched` still wait for tiles.")
    terms: list[Term]
    items: list[PhotoOut]
    next_cursor: str | None

    @classmethod
    def of(cls, page: Page, **more: object) -> Self:
        items = [PhotoOut.of(hit) for hit in page.hits]
        return cls.model_validate(vars(page) | {"items": items} | more)


class ConceptScoresOut(Out):
    concepts: list[ConceptScore]


class ByPhotoOut(SearchOut):
    concepts: list[ConceptScore]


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


class QuestionsOut(Out):
    questions: list[Question]


class LessonOut(Out):
    concept: str
    yes: int
    no: int
    labels_needed: int = Field(description="How many of each it takes to estimate accuracy.")
    accuracy: float | None = Field(description="The average precision on held-out labels.")
    trained_at: Utc | None


class LessonsOut(Out):
    concepts: list[LessonOut]


class FeedbackOut(Out):
    id: int
    photo_id: int
    verdict: Verdict


class FeedbackListOut(Out):
    feedback: list[FeedbackOut]


class FlagOut(Out):
    photo: PhotoOut
    flagged_by: str | None
    flagged_at: Utc

    @classmethod
    def of(cls, flag: Flag) -> Self:
        return cls.model_validate(vars(flag) | {"photo": PhotoOut.of(Hit(flag.photo, None, []))})


class FlagsOut(Out):
    flags: list[FlagOut]


class DetectorOut(Out):
    version: int
    active: bool
    imported: bool
    extractor: str
    recipe: str
    reason: str
    summary: dict[str, Any] = Field(description="Labels, groups, weights and held-out scores.")
    created_at: Utc


class DetectorsOut(Out):
    active: int = Field(description="The version in service; 0 is the concept's words alone.")
    detectors: list[DetectorOut]


class ImportedDetectorsOut(Out):
    results: list[TrainingResult]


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
