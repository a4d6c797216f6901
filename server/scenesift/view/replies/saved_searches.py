"""The bodies of replies about saved searches."""

from typing import Self

from pydantic import Field

from scenesift.model.library.schema import SavedSearch
from scenesift.view.replies.base import Out


class SavedSearchOut(Out):
    id: int
    name: str
    filters: dict[str, str] = Field(description="The parameters of `GET /search`.")
    new: int = Field(description="How many results it had not found when you last opened it.")
    problem: str | None = Field(description="Why it cannot be run now, if it cannot.")

    @classmethod
    def of(cls, saved: SavedSearch, new: int, problem: str | None = None) -> Self:
        return cls(id=saved.id, name=saved.name, filters=saved.filters, new=new, problem=problem)


class SavedSearchesOut(Out):
    searches: list[SavedSearchOut]


class OpenedOut(Out):
    filters: dict[str, str]
    new: int
    new_since: str = Field(description="Add it to `filters` to list just the new results.")
