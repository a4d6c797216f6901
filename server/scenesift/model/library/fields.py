"""What a person may write about a photo or a concept, with the limit on each field."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from scenesift.model.library.schema import Damage

MAX_NAME_CHARACTERS = 100
MAX_TAGS = 200
YEARS = range(1800, 2200)


def split_list(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,;]", text) if part.strip()]


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text cannot hold a NUL character")
    return text


def _text(longest: int, shortest: int = 0) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=shortest, max_length=longest)


def _iso_time(value: object) -> datetime:
    # Pydantic alone would take a number for Unix time, and a bare date for midnight.
    if not isinstance(value, str) or not re.match(r"\d{4}-\d\d-\d\d[T ]\d", value):
        raise ValueError(
            "Write a date and time, such as 2024-05-14T23:30 or 2024-05-14T23:30-05:00"
        )
    time = datetime.fromisoformat(value)
    if time.year not in YEARS:
        raise ValueError(f"The year must be from {YEARS[0]} to {YEARS[-1]}")
    return time


def _split_tags(tags: list[str] | None) -> list[str]:
    parts = list(dict.fromkeys(split_list(",".join(tags or ()))))
    if len(parts) > MAX_TAGS:
        raise ValueError(f"A photo has at most {MAX_TAGS} tags")
    return parts


Name = Annotated[str, _text(MAX_NAME_CHARACTERS, shortest=1), AfterValidator(_storable)]
Line = Annotated[str, _text(2000), AfterValidator(_storable)]
Paragraphs = Annotated[str, _text(20_000), AfterValidator(_storable)]
# Pydantic alone would read true as 1.
_Degrees = Annotated[
    float, BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)
]
_BlankIsNone = AfterValidator(lambda text: text or None)
_AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Strict(BaseModel):
    """A misspelt field is refused, since ignoring it would lose what the user typed."""

    model_config = ConfigDict(extra="forbid")


class PhotoFields(Strict):
    subject: Annotated[Line | None, _BlankIsNone] = None
    description: Annotated[Paragraphs | None, _BlankIsNone] = None
    tags: Annotated[list[Line] | None, AfterValidator(_split_tags)] = None
    credit: Annotated[Line | None, _BlankIsNone] = None
    source_url: Annotated[Line | None, _BlankIsNone] = None
    taken_at: Annotated[datetime, BeforeValidator(_iso_time)] | None = None
    latitude: Annotated[_Degrees, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[_Degrees, Field(ge=-180, le=180)] | None = None

    @model_validator(mode="after")
    def _check_position(self) -> Self:
        sent = self.model_fields_set & {"latitude", "longitude"}
        if len(sent) == 1 or (self.latitude is None) != (self.longitude is None):
            raise ValueError("Give latitude and longitude together")
        return self


class Marks(Strict):
    priority: bool = False
    priority_note: Annotated[Line | None, _BlankIsNone] = None
    damage: Annotated[Damage | None, _AnyCase] = None


class ConceptChanges(Strict):
    # Only the fields that were sent are used, so these defaults never reach a concept.
    name: Name = ""
    synonyms: Annotated[list[Name], Field(max_length=50)] = []
    question: Line = ""
    descriptions: Annotated[list[Annotated[Line, Field(min_length=1)]], Field(max_length=20)] = []


class NewConcept(ConceptChanges):
    name: Name
