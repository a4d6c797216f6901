"""What the user is looking for, and keeping the results current."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Literal

from scenesift_client.api import (
    Area,
    ConceptCount,
    Feedback,
    Page,
    Photo,
    Pin,
    Search,
    Status,
    Term,
)
from scenesift_client.app.state.calls import Latest
from scenesift_client.app.state.outbox.reads import AfterWrites
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.search import query
from scenesift_client.app.state.search.dates import ANY_TIME, Period
from scenesift_client.app.state.search.filters import NO_FILTERS, Filters, Named
from scenesift_client.app.state.search.results import PAGE_SIZE, Results
from scenesift_client.app.state.search.verdicts import Verdicts, can_rank

Sort = Literal["best", "newest"]
_Reply = tuple[Page, int, list[Feedback] | None, Status]

TYPING_PAUSE_SECONDS = 0.35
REFRESH_SECONDS = 2.0
# The attributes that say what is looked for.
_CHOICES = (
    "text",
    "period",
    "area",
    "pin",
    "like",
    "stack",
    "incident",
    "unlocated_only",
    "filters",
    "sort",
)


def _scope(search: Search) -> Search:
    """Leave out what only orders the results, or picks among them."""
    return replace(search, pin=None, stack_of=None, sort="best")


class SearchState:
    def __init__(self, writes: Writes, forget_pictures: Callable[[Photo], object]) -> None:
        self.text = ""
        self.period: Period = ANY_TIME
        self.area: Area | None = None
        self.pin: Pin | None = None
        self.like: Photo | None = None
        self.stack: Photo | None = None
        self.incident: str | None = None
        self.unlocated_only = False
        self.filters = NO_FILTERS
        self.sort: Sort = "best"

        self.results: Results | None = None
        self.total_without_pin = 0
        self.suggestions: list[ConceptCount] = []
        self.request = AfterWrites(writes)
        # True while the user is looking at cards, which then must not move by themselves.
        self.held = False

        self._backend, self._writes = writes.backend, writes
        self._forget_pictures = forget_pictures
        self._suggesting = Latest(writes.backend)
        self._asked: Search | None = None
        self._automatic = False
        self._text_before_like = ""
        self._around_stack: tuple[Results, list[ConceptCount], Status | None, int] | None = None
        self._writes_before_stack = 0
        self._typed_at: float | None = None
        self._refreshed_at = float("-inf")
        self._status: Status | None = None
        self._shown_status: Status | None = None
        self._shown_writes = 0

    @property
    def loading(self) -> bool:
        """Say whether the user is waiting for something they asked for."""
        paging = bool(self.results and self.results.paging.busy)
        return paging or (self.request.busy and not self._automatic)

    @property
    def offer(self) -> Literal["Re-rank", "Refresh"] | None:
        """Name the button that brings the list up to date, if it is behind and must wait."""
        if self.results is None or self.request.busy:
            return None
        if self._judged:
            return "Re-rank"
        if not self._outdated or self._follows:
            return None
        return "Refresh" if self._photos_changed else "Re-rank"

    @property
    def moved_on(self) -> bool:
        """Say whether the list is of an earlier search."""
        return bool(self.results and self.results.choices != self._choices)

    @property
    def unanswered(self) -> bool:
        return bool(self.request.error) and self.moved_on

    @property
    def narrows_districts(self) -> bool:
        """Say whether a filter on time or origin leaves photos out. Marks only sift matches."""
        filters = self.filters
        by_origin = self.incident or filters.batch
        return (self.period, filters.arrived) != (ANY_TIME, ANY_TIME) or bool(by_origin)

    @property
    def narrows_coverage(self) -> bool:
        by_place = self.area or self.unlocated_only or self.filters.district
        return self.narrows_districts or bool(by_place)

    @property
    def has_filters(self) -> bool:
        return self.narrows_coverage or self.filters != NO_FILTERS or bool(self.pin or self.stack)

    @property
    def lone_district(self) -> Named | None:
        """Give the chosen district, if no other filter is set."""
        others = self.narrows_districts or self.area or self.unlocated_only or self.pin
        alone = not others and self.filters.without("district") == NO_FILTERS
        return self.filters.district if alone else None

    @property
    def exclusions(self) -> list[Term]:
        terms = self.results.first_page.terms if self.results else ()
        return [term for term in terms if term.excluded]

    @property
    def _choices(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _CHOICES}

    @property
    def _judged(self) -> bool:
        return self._writes.count != self._shown_writes

    @property
    def _outdated(self) -> bool:
        now, shown = self._status, self._shown_status
        return not (now and shown) or now.revision > shown.revision

    @property
    def _photos_changed(self) -> bool:
        now, shown = self._status, self._shown_status
        if not (now and shown):
            return True
        return (now.photos, now.analysing) != (shown.photos, shown.analysing)

    @property
    def _frozen(self) -> bool:
        if not (results := self.results):
            return False
        in_use = self.held or results.less_likely_total is not None
        return in_use or bool(results.photos and (self._judged or results.verdicts.exist))

    @property
    def _follows(self) -> bool:
        """Only new photos move cards by themselves. Verdicts and training wait for Re-rank."""
        return not self._frozen and (self._photos_changed or self._empty)

    @property
    def _empty(self) -> bool:
        return not (self.results and self.results.photos)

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
        self.stack = None
        self.run()

    def remove_exclusion(self, term: Term) -> None:
        self.text = query.without_exclusion(self.text, term.text)
        self.stack = None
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
        self.pin, self.stack = pin, None
        self.run()

    def set_incident(self, incident: str | None) -> None:
        self.incident = incident
        self._filter()

    def set_filters(self, filters: Filters) -> None:
        self.filters = filters
        self._filter()

    def remove_filter(self, name: str) -> None:
        self.set_filters(self.filters.without(name))

    def open_stack(self, photo: Photo) -> None:
        if self.results and not self.stack:
            self.stack = photo
            around = self.results, self.suggestions, self._shown_status, self._shown_writes
            self._around_stack, self._writes_before_stack = around, self._writes.count
            self.run()

    def close_stack(self) -> None:
        """Go back to the list as it was, unless something done in the stack has outdated it."""
        around, self.stack = self._around_stack, None
        if not around or self._writes.count != self._writes_before_stack:
            self.run()
            return
        self.request.cancel()
        self._suggesting.cancel()
        self.results, self.suggestions, self._shown_status, self._shown_writes = around
        self._asked = self.results.search
        self._backend.changed()

    def go_back(self) -> None:
        """Give up a search that failed, for the one whose list is loaded."""
        if self.results:
            vars(self).update(self.results.choices)
            self.request.cancel()
            self._asked, self._typed_at = self.results.search, None
            self._backend.changed()

    def set_sort(self, sort: Sort) -> None:
        self.sort, self.stack = sort, None
        self.run()

    def show_less_likely(self) -> None:
        if self.results:
            self.results.show_less_likely()

    def forget_filters(self) -> None:
        """Drop every filter, and leave the searching to whatever is set next."""
        self.period, self.area, self.unlocated_only, self.incident = ANY_TIME, None, False, None
        self.filters = NO_FILTERS

    def clear_filters(self) -> None:
        self.forget_filters()
        self._filter()

    def tick(self, now: float, status: Status) -> None:
        """Search after a pause in typing, and follow the collection as it changes."""
        self._status = status
        if self._asked is None:
            self.run()
        elif self._typed_at is not None:
            if now - self._typed_at >= TYPING_PAUSE_SECONDS:
                self._typed_at = None
                if self.text.strip() != self._asked.q:
                    self._filter()
        elif self.request.busy:
            self._refreshed_at = now
        elif self._outdated and self._follows and not self.request.error:
            # The first photos of an import should not have to wait.
            pause = REFRESH_SECONDS / (4 if self._empty else 1)
            if now - self._refreshed_at >= pause:
                self._refreshed_at = now
                self.run(automatic=True)

    def retry(self) -> None:
        if self.request.error:
            self.run(automatic=self._automatic)
        elif self.results:
            self.results.retry()

    def run(self, *, automatic: bool = False) -> None:
        if self._status is None:
            # The server is still starting. The first tick after that sends the search.
            self._backend.changed()
            return
        client, polled, judged = self._backend.client, self._status, self._judged
        asked, mark = self._asked, self.filters.new_since
        if asked and mark and asked.new_since == mark and _scope(asked) != _scope(self.wanted()):
            # What was new in a saved search says nothing of another.
            self.filters = self.filters.without("new_since")
        search = self._asked = self.wanted()
        choices = self._choices
        self._automatic, self._typed_at = automatic, None

        def fetch() -> _Reply:
            # The last poll may not know of this user's own verdicts, which this reply will hold.
            status = client.status() if judged else polled
            page = client.search(search, limit=PAGE_SIZE)
            whole = client.search(replace(search, pin=None), limit=1) if search.pin else page
            standing = client.feedback(search) if can_rank(search, page) else None
            return page, whole.total, standing, status

        def show(reply: _Reply) -> None:
            if automatic and self._frozen:
                return
            page, self.total_without_pin, standing, status = reply
            if self.results:
                self.results.paging.cancel()
            verdicts = Verdicts(self._writes, search, standing, self._forget_pictures)
            hurried = bool(self.results and self.results.hurried and self.results.search == search)
            self.results = Results(self._backend, search, page, verdicts, expired=self.run)
            self.results.hurried, self.results.choices = hurried, choices
            self._shown_status, self._shown_writes = status, self._writes.count
            self._suggesting.call(
                lambda: client.concept_counts(search), self._suggest, lambda _: self._suggest([])
            )

        self.request.call(fetch, show)

    def _filter(self) -> None:
        # New results cluster differently, so the pin would be gone from the map.
        self.pin = self.stack = None
        self.run()

    def _suggest(self, counts: list[ConceptCount]) -> None:
        self.suggestions = counts

    def wanted(self) -> Search:
        start, end = self.period.bounds(now := datetime.now().astimezone())
        search = Search(
            q=self.text.strip(),
            like=self.like.id if self.like else None,
            start=start,
            end=end,
            bbox=self.area,
            pin=self.pin.id if self.pin else None,
            located=False if self.unlocated_only else None,
            incident=self.incident,
            sort=self.sort,
            stack=True,
            stack_of=self.stack.id if self.stack else None,
        )
        return self.filters.narrow(search, now)
