"""The list of photos that one search found, loaded a page at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from scenesift_client.api import ClientError, Page, Photo, Search
from scenesift_client.app.state.calls import Backend, Latest, status_of
from scenesift_client.app.state.search.verdicts import Verdicts

PAGE_SIZE = 60


class Results:
    """The matches, followed on request by the less likely ones. Photos are only appended."""

    def __init__(
        self,
        backend: Backend,
        search: Search,
        first_page: Page,
        verdicts: Verdicts,
        expired: Callable[[], object],
    ) -> None:
        self.search = search
        self.first_page = first_page
        self.verdicts = verdicts
        self.photos: list[Photo] = list(first_page.items)
        self.match_count = len(self.photos)
        self.less_likely_total: int | None = None
        # How far the list is scrolled, to come back to from a stack.
        self.offset = 0.0
        # How the search's controls stood, to come back to from one that fails.
        self.choices: dict[str, object] = {}
        self.paging = Latest(backend)
        self.hurrying, self.hurried = Latest(backend), False
        self._client = backend.client
        self._cursor = first_page.next_cursor
        self._expired = expired
        self._wants_less_likely = False

    @property
    def total(self) -> int:
        return self.first_page.total + (self.less_likely_total or 0)

    @property
    def reached_cut_off(self) -> bool:
        """Say whether every match is loaded and other photos may lie beyond them."""
        ranked = bool(self.search.q) or self.search.like is not None
        return (
            ranked
            and self.search.stack_of is None
            and (self._wants_less_likely or self._cursor is None)
        )

    def holds(self, index: int) -> bool:
        """Say whether there is such a card, loaded or not. A stack is one card but many photos."""
        return index >= 0 and (index < len(self.photos) or self._cursor is not None)

    def number(self, index: int) -> int:
        """Give a card's place among the `total` photos, counting from 1."""
        return sum(photo.stack_size for photo in self.photos[:index]) + 1

    def revise(self, photo_id: int, fields: Mapping[str, Any]) -> None:
        for index, photo in enumerate(self.photos):
            if photo.id == photo_id:
                self.photos[index] = replace(photo, **fields)

    def reach(self, index: int) -> None:
        """Load the next page if the user is near the end of what is loaded."""
        near = index >= len(self.photos) - PAGE_SIZE // 2
        if near and self._cursor and not self.paging.busy and not self.paging.error:
            self._load()

    def show_less_likely(self) -> None:
        if self.reached_cut_off and self.less_likely_total is None:
            self._wants_less_likely = True
            self._load()

    def look_closer(self) -> None:
        """Have the photos that were searched only as whole frames tiled before all others."""

        def done(_: int) -> None:
            self.hurried = True

        self.hurrying.call(lambda: self._client.look_closer(self.search), done)

    def retry(self) -> None:
        if self.paging.error:
            self._load()

    def _load(self) -> None:
        search, cursor = replace(self.search, less_likely=self._wants_less_likely), self._cursor
        self.paging.call(
            lambda: self._client.search(search, limit=PAGE_SIZE, cursor=cursor),
            self._append,
            self._fail,
        )

    def _append(self, page: Page) -> None:
        self._cursor = page.next_cursor
        if self._wants_less_likely:
            # This is a ranking of its own, so a photo may have crossed the cut-off in between.
            matches = {photo.id for photo in self.photos[: self.match_count]}
            self.photos += [photo for photo in page.items if photo.id not in matches]
            self.less_likely_total = page.total
        else:
            self.photos += page.items
            self.match_count = len(self.photos)

    def _fail(self, error: ClientError) -> None:
        if status_of(error) == 410:
            self.paging.cancel()
            self._expired()
