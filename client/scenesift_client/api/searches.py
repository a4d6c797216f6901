"""The calls that search, and that keep a search for the team."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from scenesift_client.api.connection import PATIENT, Connection
from scenesift_client.api.models import ConceptCount, Page, Photo, Search
from scenesift_client.api.saving import Saved, save

ExportFormat = Literal["geojson", "kmz", "csv", "zip"]


@dataclass(frozen=True)
class SavedSearch:
    """`new` counts the results that came since this user last opened it.

    `problem` says why it cannot run, such as that its district was removed.
    """

    id: int
    name: str
    filters: dict[str, Any]
    new: int
    problem: str | None = None

    @property
    def search(self) -> Search:
        return Search.from_parameters(self.filters)


@dataclass(frozen=True)
class Opened:
    """With `new_since` among its fields, the search lists only its `new` results."""

    filters: dict[str, Any]
    new: int
    new_since: str | None

    @property
    def search(self) -> Search:
        return Search.from_parameters(self.filters)


class SearchCalls(Connection):
    def search(self, search: Search, *, limit: int = 60, cursor: str | None = None) -> Page:
        paging = {"limit": str(limit)} | ({"cursor": cursor} if cursor else {})
        return self._call(Page, "GET", "/search", params=search.parameters() | paging)

    def photos(self, search: Search) -> Iterator[Photo]:
        """Yield every result, fetching pages as they are needed."""
        page = self.search(search, limit=500)
        yield from page.items
        while page.next_cursor:
            page = self.search(search, limit=500, cursor=page.next_cursor)
            yield from page.items

    def concept_counts(self, search: Search) -> list[ConceptCount]:
        """Count the results that each further concept would keep, most first."""
        return self._list(ConceptCount, "concepts", "/search/concepts", params=search.parameters())

    @contextmanager
    def download(
        self, route: str, fields: Mapping[str, Any]
    ) -> Iterator[tuple[Saved, Iterator[bytes]]]:
        """Give the counts of /export or /report, and the file's bytes as they arrive."""
        with self._stream("GET", route, params=fields, timeout=PATIENT) as response:
            counts = (int(response.headers[f"SceneSift-{name}"]) for name in ("Total", "Unlocated"))
            yield Saved(*counts), response.iter_bytes()

    def export(self, search: Search, format: ExportFormat, path: Path) -> Saved:
        """Save every result. On failure, a file already at `path` stays as it is."""
        with self.download("/export", search.parameters() | {"format": format}) as (saved, chunks):
            save(chunks, path)
        return saved

    def report(self, search: Search, path: Path, *, layer: int | None = None) -> Saved:
        """Save a situation report as a PDF, with its counts grouped by a layer's districts."""
        grouping = {} if layer is None else {"layer": str(layer)}
        with self.download("/report", search.parameters() | grouping) as (saved, chunks):
            save(chunks, path)
        return saved

    def look_closer(self, search: Search) -> int:
        """Have the photos that pass the filters tiled before all others, and count them."""
        reply = self.request("POST", "/search/closer-look", params=search.parameters())
        return int(reply.json()["queued"])

    def saved_searches(self) -> list[SavedSearch]:
        return self._list(SavedSearch, "searches", "/saved-searches")

    def save_search(self, name: str, search: Search) -> SavedSearch:
        body = {"name": name, "filters": search.parameters()}
        return self._call(SavedSearch, "POST", "/saved-searches", json=body)

    def open_saved_search(self, search_id: int) -> Opened:
        """Say what is new, and start this user's count afresh."""
        return self._call(Opened, "POST", f"/saved-searches/{search_id}/opened")

    def delete_saved_search(self, search_id: int) -> None:
        self.request("DELETE", f"/saved-searches/{search_id}")
