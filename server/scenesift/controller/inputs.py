"""The parameters of a search, shared by the API and the command line."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from scenesift.model.library.fields import Line
from scenesift.model.retrieval.search.filters import Area, Search, parse_grades, parse_time

MAX_ID = 2**31 - 1
MAX_PAGE = 500
DEFAULT_PAGE = 60

RowId = Annotated[int, Field(ge=0, le=MAX_ID)]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]
_Repeatable = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
# One route's query string may be sent to another.
_OF_OTHER_ROUTES = {"limit", "cursor", "zoom", "view", "format", "layer"}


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
    district: RowId | None = Field(None, description="Keep the photos in this polygon of a layer.")
    priority: bool | None = None
    damage: _Repeatable = Field([], description="Any of affected,minor,major,destroyed.")
    confirmed: bool | None = Field(None, description="Whether a person confirmed the match.")
    reviewed: bool | None = Field(None, description="Whether it has an answer, verdict or mark.")
    arrived_from: str = Field("", description="A date or an instant, in UTC unless it says.")
    arrived_to: str = Field("", description="A date or an instant, in UTC unless it says.")
    batch: RowId | None = None
    new_since: RowId | None = Field(None, description="The mark from opening a saved search.")
    sort: Literal["best", "newest"] = "best"
    all: bool = Field(False, description="Go past the cut-off.")
    less_likely: bool = Field(False, description="List only what is past the cut-off.")
    stack: bool = Field(False, description="List one of each run of near-identical frames.")
    stack_of: RowId | None = Field(None, description="List the frames stacked with this photo.")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, given: Any) -> Any:
        """A misspelt filter would otherwise pass for one that kept everything."""
        known = {*cls.model_fields, "from", "to", *_OF_OTHER_ROUTES}
        if isinstance(given, dict) and (unknown := given.keys() - known):
            raise ValueError(f'A search has no parameter "{min(unknown):.100}"')
        return given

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
            district=self.district,
            priority=self.priority,
            damage=parse_grades(",".join(self.damage)),
            confirmed=self.confirmed,
            reviewed=self.reviewed,
            arrived_from=parse_time(self.arrived_from) if self.arrived_from else None,
            arrived_to=parse_time(self.arrived_to) if self.arrived_to else None,
            batch=self.batch,
            new_since=self.new_since,
            sort=self.sort,
            scope="less_likely" if self.less_likely else "all" if self.all else "likely",
            stack=self.stack,
            stack_of=self.stack_of,
        )


class PageFields(SearchFields):
    limit: PageSize = DEFAULT_PAGE
    cursor: str = ""


class DistrictFields(SearchFields):
    layer: RowId | None = Field(None, description="By default, the oldest with polygons.")
