"""What requests and commands may send, with the limit on each field."""

import re
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from scenesift.model.retrieval.filters import Area, Search, parse_time

MAX_ID = 2**31 - 1
MAX_PAGE = 500
DEFAULT_PAGE = 60
_YEARS = range(1800, 2200)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text cannot hold a NUL character")
    return text


def _text(longest: int, shortest: int = 0) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=shortest, max_length=longest)


def _iso_time(value: object) -> datetime:
    # Pydantic alone would take a number for Unix time, and a bare date for midnight.
    if not isinstance(value, str) or len(value) <= len("2024-05-14"):
        raise ValueError(
            "Write a date and time, such as 2024-05-14T23:30 or 2024-05-14T23:30-05:00"
        )
    time = datetime.fromisoformat(value)
    if time.year not in _YEARS:
        raise ValueError(f"The year must be from {_YEARS[0]} to {_YEARS[-1]}")
    return time


def _split_tags(tags: list[str] | None) -> list[str]:
    parts = (part.strip() for tag in tags or () for part in re.split("[,;]", tag))
    return list(dict.fromkeys(filter(None, parts)))


Name = Annotated[str, _text(100, shortest=1), AfterValidator(_storable)]
Line = Annotated[str, _text(2000), AfterValidator(_storable)]
Paragraphs = Annotated[str, _text(20_000), AfterValidator(_storable)]
_BlankIsNone = AfterValidator(lambda text: text or None)
RowId = Annotated[int, Field(ge=0, le=MAX_ID)]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]


class _Strict(BaseModel):
    """A misspelt field is refused, since ignoring it would lose what the user typed."""

    model_config = ConfigDict(extra="forbid")


class PhotoFields(_Strict):
    subject: Annotated[Line | None, _BlankIsNone] = None
    description: Annotated[Paragraphs | None, _BlankIsNone] = None
    tags: Annotated[
        Annotated[list[Line], Field(max_length=200)] | None, AfterValidator(_split_tags)
    ] = None
    credit: Annotated[Line | None, _BlankIsNone] = None
    source_url: Annotated[Line | None, _BlankIsNone] = None
    taken_at: Annotated[datetime, BeforeValidator(_iso_time)] | None = None
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = None

    @model_validator(mode="after")
    def _check_position(self) -> Self:
        sent = self.model_fields_set & {"latitude", "longitude"}
        if len(sent) == 1 or (self.latitude is None) != (self.longitude is None):
            raise ValueError("Give latitude and longitude together")
        return self


class ConceptChanges(_Strict):
    # Only the fields that were sent are used, so these defaults never reach a concept.
    name: Name = ""
    synonyms: Annotated[list[Name], Field(max_length=50)] = []
    question: Line = ""
    descriptions: Annotated[list[Annotated[Line, Field(min_length=1)]], Field(max_length=20)] = []


class NewConcept(ConceptChanges):
    name: Name


class MapChanges(_Strict):
    openstreetmap: bool


class SearchFields(BaseModel):
    model_config = ConfigDict(validate_by_name=True)

    q: str = Field("", description='Words: "flood, bridge or road -boat". Blank lists everything.')
    like: RowId | None = Field(None, description="Find photos like this one.")
    start: str = Field("", alias="from", description="A date or an instant, included.")
    end: str = Field("", alias="to", description="A date or an instant, included.")
    bbox: str = Field("", description="west,south,east,north")
    pin: str = ""
    located: bool | None = None
    incident: Line = ""
    sort: Literal["best", "newest"] = "best"
    all: bool = Field(False, description="Go past the cut-off.")
    less_likely: bool = Field(False, description="List only what is past the cut-off.")

    def search(self) -> Search:
        return Search(
            q=self.q,
            like=self.like,
            start=parse_time(self.start) if self.start else None,
            end=parse_time(self.end) if self.end else None,
            area=Area.parse(self.bbox) if self.bbox else None,
            pin=self.pin or None,
            located=self.located,
            incident=self.incident or None,
            sort=self.sort,
            scope="less_likely" if self.less_likely else "all" if self.all else "likely",
        )


class PageFields(SearchFields):
    limit: PageSize = DEFAULT_PAGE
    cursor: str = ""
