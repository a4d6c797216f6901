"""The API's requests and replies. docs/api.md explains each field."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, Self

Damage = Literal["affected", "minor", "major", "destroyed"]
# Left, top, right and bottom, as fractions of the upright frame.
Region = tuple[float, float, float, float]

_PARAMETERS = {"start": "from", "end": "to"}
_SWITCHES = ("located", "all", "less_likely", "stack", "priority", "confirmed", "reviewed")
_IDS = ("like", "stack_of", "batch", "district")


class Area(NamedTuple):
    """In degrees. West is greater than east where the area crosses 180°."""

    west: float
    south: float
    east: float
    north: float

    def __str__(self) -> str:
        return ",".join(map(str, self))


@dataclass(frozen=True)
class Search:
    """What to look for. Dates mean each photo's own calendar days; datetimes are instants."""

    q: str = ""
    like: int | None = None
    start: date | datetime | str | None = None
    end: date | datetime | str | None = None
    bbox: Area | str | None = None
    pin: str | None = None
    located: bool | None = None
    incident: str | None = None
    sort: Literal["best", "newest"] = "best"
    all: bool = False
    less_likely: bool = False
    stack: bool = False
    stack_of: int | None = None
    priority: bool | None = None
    damage: tuple[Damage, ...] = ()
    confirmed: bool | None = None
    reviewed: bool | None = None
    arrived_from: date | datetime | str | None = None
    arrived_to: date | datetime | str | None = None
    batch: int | None = None
    district: int | None = None
    new_since: str | None = None

    def parameters(self) -> dict[str, str]:
        """Return the query string's fields."""
        values = vars(self) | {"damage": ",".join(self.damage) or None}
        return {
            _PARAMETERS.get(name, name): value.isoformat()
            if isinstance(value, date)
            else str(value)
            for name, value in values.items()
            if value is not None
        }

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> Self:
        """Read a query string's fields, as a saved search holds them. Times stay text."""
        values: dict[str, Any] = {}
        for name in (field.name for field in fields(cls)):
            if (given := parameters.get(_PARAMETERS.get(name, name))) in (None, ""):
                continue
            text = str(given)
            if name in _SWITCHES:
                values[name] = text.lower() in ("true", "t", "1", "yes", "y", "on")
            elif name in _IDS:
                values[name] = int(text)
            elif name == "damage":
                values[name] = tuple(grade.strip() for grade in text.split(","))
            else:
                values[name] = text
        return cls(**values)


@dataclass(frozen=True)
class Photo:
    id: int
    filename: str
    sha256: str
    score: float | None
    keywords: tuple[str, ...]
    subject: str | None
    description: str | None
    tags: tuple[str, ...]
    credit: str | None
    source_url: str | None
    taken_at: datetime | None
    latitude: float | None
    longitude: float | None
    place: str | None
    width: int
    height: int
    incidents: tuple[str, ...]
    offset_seconds: float | None
    stack_size: int
    url: str
    thumbnail_url: str
    region: Region | None
    position_source: str | None
    usng: str | None
    altitude_metres: float | None
    height_metres: float | None
    heading_degrees: float | None
    pitch_degrees: float | None
    priority: bool
    priority_note: str | None
    damage: Damage | None
    added_at: datetime | None
    batch: int | None
    twins: tuple[int, ...]


@dataclass(frozen=True)
class Reading:
    """One alternative of a term: all of `concepts`, or else `text` as a phrase or a name."""

    text: str
    concepts: tuple[str, ...]
    is_name: bool = False
    is_square: bool = False


@dataclass(frozen=True)
class Term:
    """How the server read a part of the query. `text` is as typed, without the minus."""

    text: str
    excluded: bool
    alternatives: tuple[Reading, ...]


@dataclass(frozen=True)
class Page:
    total: int
    unlocated: int
    searched: int
    terms: tuple[Term, ...]
    items: tuple[Photo, ...]
    next_cursor: str | None
    awaiting_closer_look: int


@dataclass(frozen=True)
class Pin:
    id: str
    latitude: float
    longitude: float
    count: int
    place: str | None
    taken: int
    latest: datetime | None


@dataclass(frozen=True)
class Concept:
    name: str
    synonyms: tuple[str, ...]
    question: str
    descriptions: tuple[str, ...]


@dataclass(frozen=True)
class ConceptCount:
    concept: str
    count: int


@dataclass(frozen=True)
class ConceptScore:
    concept: str
    probability: float
    confirmed: bool


Verdict = Literal["up", "down", "wrong", "flag"]


@dataclass(frozen=True)
class Feedback:
    id: int
    photo_id: int
    verdict: Verdict


@dataclass(frozen=True)
class Flag:
    photo: Photo
    flagged_by: str | None
    flagged_at: datetime


@dataclass(frozen=True)
class Question:
    """`reason` says why it was chosen: as a likely match, a doubtful one, or an unlike photo."""

    photo_id: int
    concept: str
    text: str
    reason: Literal["likely", "unsure", "different"]


@dataclass(frozen=True)
class Lesson:
    """How far a concept has been taught. `accuracy` needs `labels_needed` of yes and of no."""

    concept: str
    yes: int
    no: int
    labels_needed: int
    accuracy: float | None
    trained_at: datetime | None


@dataclass(frozen=True)
class Incident:
    name: str
    photos: int


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True)
class ImportProgress:
    id: int
    total: int
    remaining: int
    skipped: int


@dataclass(frozen=True)
class ImportReport:
    added: int
    duplicates: int
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True)
class Status:
    photos: int
    pending: int
    failed: int
    revision: int
    latest_import: ImportProgress | None
    analysing: int = 0
    tiling: int = 0


@dataclass(frozen=True)
class TrainingResult:
    """`version` is the one left in service; 0 is the concept's words alone."""

    concept: str
    version: int
    reason: str


@dataclass(frozen=True)
class Job:
    id: int
    state: Literal["pending", "done", "failed"]
    total: int
    results: tuple[TrainingResult, ...]
    failure: str | None


@dataclass(frozen=True)
class Detector:
    version: int
    active: bool
    imported: bool
    extractor: str
    recipe: str
    reason: str
    summary: dict[str, Any]
    created_at: datetime


@dataclass(frozen=True)
class BaseMap:
    source: Literal["overview", "mbtiles", "xyz", "openstreetmap"]
    attribution: str
    max_zoom: int
    version: str
    can_switch: bool
