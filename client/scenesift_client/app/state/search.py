"""What the user is looking for, and keeping the results current."""

from dataclasses import replace
from datetime import datetime
from typing import Literal

from scenesift_client.api import Area, ConceptCount, Page, Photo, Pin, Search, Term
from scenesift_client.app.state import query
from scenesift_client.app.state.calls import Backend, Latest
from scenesift_client.app.state.dates import ANY_TIME, Period
from scenesift_client.app.state.results import PAGE_SIZE, Results

Sort = Literal["best", "newest"]

TYPING_PAUSE_SECONDS = 0.35
REFRESH_SECONDS = 2.0


class SearchState:
    def __init__(self, backend: Backend) -> None:
        self.text = ""
        self.period: Period = ANY_TIME
        self.area: Area | None = None
        self.pin: Pin | None = None
        self.like: Photo | None = None
        self.unlocated_only = False
        self.sort: Sort = "best"

        self.results: Results | None = None
        self.total_without_pin = 0
        self.suggestions: list[ConceptCount] = []
        self.request = Latest(backend)
        # True while the user is looking at cards, which then must not move by themselves.
        self.held = False

        self._backend = backend
        self._suggesting = Latest(backend)
        self._asked: Search | None = None
        self._automatic = False
        self._text_before_like = ""
        self._typed_at: float | None = None
        self._refreshed_at = float("-inf")
        self._revision: int | None = None
        self._shown_revision: int | None = None

    @property
    def loading(self) -> bool:
        """Say whether the user is waiting for something they asked for."""
        paging = bool(self.results and self.results.paging.busy)
        return paging or (self.request.busy and not self._automatic)

    @property
    def offers_refresh(self) -> bool:
        return self._frozen and self._revision != self._shown_revision and not self.request.busy

    @property
    def has_filters(self) -> bool:
        return self.period != ANY_TIME or bool(self.area or self.pin or self.unlocated_only)

    @property
    def exclusions(self) -> list[Term]:
        terms = self.results.first_page.terms if self.results else ()
        return [term for term in terms if term.excluded]

    @property
    def _frozen(self) -> bool:
        return bool(self.results and (self.held or self.results.less_likely_total is not None))

    def type(self, text: str, now: float) -> None:
        if text != self.text:
            self.text, self._typed_at = text, now
            self._backend.changed()

    def submit(self, text: str) -> None:
        self.text = text
        self._filter()

    def add_concept(self, concept: str) -> None:
        """Narrow the results, within the pin if there is one, as the suggestion counted them."""
        self.text = query.with_concept(self.text, concept)
        self.run()

    def remove_exclusion(self, term: Term) -> None:
        self.text = query.without_exclusion(self.text, term.text)
        self.run()

    def set_period(self, period: Period) -> None:
        self.period = period
        self._filter()

    def set_area(self, area: Area | None) -> None:
        self.area, self.unlocated_only = area, False
        self._filter()

    def set_unlocated_only(self, only: bool) -> None:
        self.unlocated_only = only
        self._filter()

    def set_like(self, photo: Photo | None) -> None:
        """Search by a photo in place of the words, which come back when it is removed."""
        if photo and not self.like:
            self._text_before_like = self.text
        self.like, self.sort = photo, "best"
        self.submit("" if photo else self.text or self._text_before_like)

    def set_pin(self, pin: Pin | None) -> None:
        self.pin = pin
        self.run()

    def set_sort(self, sort: Sort) -> None:
        self.sort = sort
        self.run()

    def show_less_likely(self) -> None:
        if self.results:
            self.results.show_less_likely()

    def clear_filters(self) -> None:
        self.period, self.area, self.unlocated_only = ANY_TIME, None, False
        self._filter()

    def tick(self, now: float, revision: int) -> None:
        """Search after a pause in typing, and follow the collection as it changes."""
        self._revision = revision
        if self._asked is None:
            self.run()
        elif self._typed_at is not None:
            if now - self._typed_at >= TYPING_PAUSE_SECONDS:
                self._typed_at = None
                if self.text.strip() != self._asked.q:
                    self._filter()
        elif self.request.busy:
            self._refreshed_at = now
        elif revision != self._shown_revision and not (self._frozen or self.request.error):
            # The first photos of an import should not have to wait.
            empty = not (self.results and self.results.photos)
            if now - self._refreshed_at >= REFRESH_SECONDS / (4 if empty else 1):
                self._refreshed_at = now
                self.run(automatic=True)

    def retry(self) -> None:
        if self.request.error:
            self.run(automatic=self._automatic)
        elif self.results:
            self.results.retry()

    def run(self, *, automatic: bool = False) -> None:
        if self._revision is None:
            # The server is still starting. The first tick after that sends the search.
            self._backend.changed()
            return
        client, revision = self._backend.client, self._revision
        search = self._asked = self._build()
        self._automatic, self._typed_at = automatic, None

        def fetch() -> tuple[Page, int]:
            page = client.search(search, limit=PAGE_SIZE)
            whole = client.search(replace(search, pin=None), limit=1) if search.pin else page
            return page, whole.total

        def show(reply: tuple[Page, int]) -> None:
            if automatic and self._frozen:
                return
            page, self.total_without_pin = reply
            if self.results:
                self.results.paging.cancel()
            self.results = Results(self._backend, search, page, expired=self.run)
            self._shown_revision = revision
            self._suggesting.call(
                lambda: client.concept_counts(search), self._suggest, lambda _: self._suggest([])
            )

        self.request.call(fetch, show)

    def _filter(self) -> None:
        # New results cluster differently, so the pin would be gone from the map.
        self.pin = None
        self.run()

    def _suggest(self, counts: list[ConceptCount]) -> None:
        self.suggestions = counts

    def _build(self) -> Search:
        start, end = self.period.bounds(datetime.now().astimezone())
        return Search(
            q=self.text.strip(),
            like=self.like.id if self.like else None,
            start=start,
            end=end,
            bbox=self.area,
            pin=self.pin.id if self.pin else None,
            located=False if self.unlocated_only else None,
            sort=self.sort,
        )
