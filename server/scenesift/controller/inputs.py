"""The parameters of a search, shared by the API and the command line."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from scenesift.model.library.fields import Line
from scenesift.model.retrieval.search.filters import Area, Search, parse_time

MAX_ID = 2**31 - 1
MAX_PAGE = 500
DEFAULT_PAGE = 60

RowId = Annotated[int, Field(ge=0, le=MAX_ID)]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]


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
    stack: bool = Field(False, description="List one of each run of near-identical frames.")
    stack_of: RowId | None = Field(None, description="List the frames stacked with this photo.")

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
            stack=self.stack,
            stack_of=self.stack_of,
        )


class PageFields(SearchFields):
    limit: PageSize = DEFAULT_PAGE
    cursor: str = ""
