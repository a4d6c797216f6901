"""The team's saved searches, and what is new in each for this user."""

from dataclasses import replace

from scenesift_client.api import Area, Client, Opened, Photo, SavedSearch, Search
from scenesift_client.app.state.calls import Backend, Changing, Job, Latest
from scenesift_client.app.state.map.layers import all_districts
from scenesift_client.app.state.search.dates import period_between
from scenesift_client.app.state.search.filters import Filters, Named
from scenesift_client.app.state.search.searching import SearchState

# Counting runs every saved search, so it does not follow each photo of an import.
_RECOUNT_SECONDS = 20


def _filters_of(client: Client, search: Search) -> Filters:
    """Look up the names that the chips need."""
    batch = district = None
    if search.batch is not None:
        names = {each.id: each.name for each in client.batches()}
        batch = Named(search.batch, names.get(search.batch, "A removed batch"))
    if search.district is not None:
        found = all_districts(client).get(search.district)
        district = Named(search.district, found.name if found else "A removed district")
    arrived = period_between(search.arrived_from, search.arrived_to)
    marks = search.priority, search.damage, search.confirmed, search.reviewed
    return Filters(*marks, arrived, batch, district)


class SavedState:
    def __init__(self, backend: Backend, search: SearchState) -> None:
        self.listed: list[SavedSearch] | None = None
        self.loading, self.acting = Latest(backend), Changing(backend)
        self._client, self._search = backend.client, search
        self._news: tuple[Search, Opened] | None = None
        self._counted_revision: int | None = None
        self._due = float("-inf")

    @property
    def new(self) -> int:
        return sum(saved.new for saved in self.listed or ())

    @property
    def news(self) -> Opened | None:
        """Give what was new in the search on show, if it is a saved one and lists all."""
        return self._news[1] if self._news and self._news[0] == self._search.wanted() else None

    def tick(self, now: float, revision: int) -> None:
        if revision != self._counted_revision and now >= self._due and not self.loading.busy:
            self._counted_revision, self._due = revision, now + _RECOUNT_SECONDS
            self.load()

    def load(self) -> None:
        self.loading.call(self._client.saved_searches, self._show)

    def save(self, name: str, saved: Job) -> None:
        """Save the search on show, without what belongs to this visit."""
        search = replace(self._search.wanted(), pin=None, stack_of=None, new_since=None)

        def done(_: SavedSearch) -> None:
            self.load()
            saved()

        self.acting.send((name, search), lambda client: client.save_search(name, search), done)

    def delete(self, saved: SavedSearch) -> None:
        what = "delete", saved.id
        self.acting.send(what, lambda c: c.delete_saved_search(saved.id), lambda _: self.load())

    def open(self, saved: SavedSearch, opened: Job, *, only_new: bool = False) -> None:
        client, wanted = self._client, saved.search

        def fetch(once: Client) -> tuple[Photo | None, Filters, Opened]:
            like = None if wanted.like is None else client.photo(wanted.like)
            # Opening comes last, so that no failure costs the user what was new.
            return like, _filters_of(client, wanted), once.open_saved_search(saved.id)

        def show(reply: tuple[Photo | None, Filters, Opened]) -> None:
            like, filters, news = reply
            self._adopt(wanted, like, filters)
            self._news = (self._search.wanted(), news) if news.new else None
            mark = news.new_since if only_new and news.new else None
            self._search.set_filters(replace(filters, new_since=mark))
            self.load()
            opened()

        self.acting.send(("open", saved.id), fetch, show)

    def restore(self, wanted: Search, like: Photo | None) -> None:
        """Show a search again from its fields alone."""

        def show(filters: Filters) -> None:
            self._adopt(wanted, like, filters)
            self._search.set_filters(filters)

        self.acting.call(lambda: _filters_of(self._client, wanted), show)

    def show_new(self) -> None:
        if news := self.news:
            self._search.set_filters(replace(self._search.filters, new_since=news.new_since))

    def _adopt(self, saved: Search, like: Photo | None, filters: Filters) -> None:
        search = self._search
        search.text, search.like, search.sort = saved.q, like, saved.sort
        search.period, search.filters = period_between(saved.start, saved.end), filters
        search.area = Area(*map(float, str(saved.bbox).split(","))) if saved.bbox else None
        search.incident, search.unlocated_only = saved.incident, saved.located is False
        search.pin = search.stack = None

    def _show(self, listed: list[SavedSearch]) -> None:
        self.listed = listed
