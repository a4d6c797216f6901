"""Routes for the searches that the team has saved."""

from collections.abc import Mapping

from fastapi import Response
from pydantic import ConfigDict, Field
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Analyst, Viewer, guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.controller.inputs import RowId, SearchFields
from scenesift.errors import SceneSiftError
from scenesift.model.library.content import saved_searches
from scenesift.model.library.fields import Name, Strict
from scenesift.model.library.schema import Opening, SavedSearch
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.view.replies.saved_searches import OpenedOut, SavedSearchesOut, SavedSearchOut

router = guarded_router("saved searches")


class SavedFilters(SearchFields):
    model_config = ConfigDict(extra="forbid")

    def as_parameters(self) -> dict[str, str]:
        """Leave out what belongs to one look at the results."""
        given = self.model_dump(
            by_alias=True, exclude_defaults=True, exclude={"new_since", "stack_of"}
        )
        if self.damage:
            given["damage"] = ",".join(self.damage)
        return {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in given.items()}


class NewSavedSearch(Strict):
    name: Name
    filters: SavedFilters = Field(description="The parameters of `GET /search`.")


def _found(server: Server, filters: Mapping[str, str]) -> Ids:
    return server.searcher.matching_ids(SearchFields.model_validate(filters).search())


def _with_news(server: Server, saved: SavedSearch, last: Opening) -> SavedSearchOut:
    try:
        return SavedSearchOut.of(
            saved, saved_searches.count_new(last, _found(server, saved.filters))
        )
    except SceneSiftError as error:
        return SavedSearchOut.of(saved, 0, str(error))


@router.get("/saved-searches")
def list_saved_searches(user: Viewer, server: Server) -> SavedSearchesOut:
    """List them by name, each with how many of its results are new to you."""
    with server.library.database.reading() as db:
        every = saved_searches.all_saved(db)
        pairs = [(saved, saved_searches.last_opening(db, saved, user)) for saved in every]
    return SavedSearchesOut(searches=[_with_news(server, *pair) for pair in pairs])


@router.post("/saved-searches", status_code=201, response_model=SavedSearchOut)
def save_search(body: NewSavedSearch, user: Analyst, server: Server, write: Write) -> Response:
    """Save a search for the whole team."""
    filters = body.filters.as_parameters()
    found = _found(server, filters)

    def save(db: Session) -> Outcome:
        return 201, SavedSearchOut.of(
            saved_searches.save(db, body.name, filters, found, user=user), 0
        )

    return write(save, body.name, filters)


@router.post("/saved-searches/{search_id}/opened", response_model=OpenedOut)
def open_saved_search(search_id: RowId, user: Viewer, server: Server, write: Write) -> Response:
    """Count its results as seen by you, and give the mark that lists those that were new."""
    with server.library.database.reading() as db:
        filters = saved_searches.find_saved(db, search_id).filters
    found = _found(server, filters)

    def record(db: Session) -> Outcome:
        new, mark = saved_searches.record_opening(db, search_id, found, user=user)
        return 200, OpenedOut(filters=filters, new=new, new_since=str(mark))

    return write(record)


@router.delete("/saved-searches/{search_id}", status_code=204)
def delete_saved_search(search_id: RowId, _: Analyst, write: Write) -> Response:
    def remove(db: Session) -> Outcome:
        saved_searches.remove(db, saved_searches.find_saved(db, search_id))
        return 204, None

    return write(remove)
