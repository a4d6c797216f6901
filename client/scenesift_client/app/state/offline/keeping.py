"""Downloading searches to the shelf, a photo at a time, over as many visits as it takes."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import TypeVar

from scenesift_client.api import Area, BaseMap, ClientError, Photo, Search
from scenesift_client.api.connection import converter
from scenesift_client.app.state.calls import Backend, Latest, is_missing
from scenesift_client.app.state.map.viewport import Viewport
from scenesift_client.app.state.offline import kept_map, sifting
from scenesift_client.app.state.offline.shelf import KeptPhoto, KeptSearch
from scenesift_client.app.state.offline.stand_in import StandIn, picture_name
from scenesift_client.app.state.offline.terms import topic_of
from scenesift_client.app.state.search.results import Results
from scenesift_client.app.state.wording import capitalised, photo_title

T = TypeVar("T")

MAX_PHOTOS = 2000
MAX_BYTES = 4 * 2**30
_QUESTIONS = 9
_PAUSE_SECONDS = 2


def _title(search: Search, like: Photo | None) -> str:
    words = f"Like {photo_title(like)}" if like else capitalised(search.q) or "All photos"
    narrowed = sifting.name_of(search) != sifting.name_of(
        Search(search.q, search.like, incident=search.incident)
    )
    return " · ".join(filter(None, (words, search.incident, "filtered" if narrowed else "")))


class Keeping:
    """`done` counts the finished photos of the search that is downloading."""

    def __init__(self, backend: Backend, stand_in: StandIn) -> None:
        self.shelf = stand_in.shelf
        self.listing, self.download = Latest(backend), Latest(backend)
        self._mapping = Latest(backend)
        self.done = 0
        self._backend, self._stand_in, self._client = backend, stand_in, stand_in.direct
        self._now = self._due = 0.0

    @property
    def unfinished(self) -> KeptSearch | None:
        return next((kept for kept in reversed(self.shelf.searches) if not kept.complete), None)

    def find(self, search: Search) -> KeptSearch | None:
        name = sifting.name_of(search)
        return next((kept for kept in self.shelf.searches if kept.name == name), None)

    def covers(self, results: Results) -> bool:
        """Say whether the list is kept, and has no photos that keeping it again would add."""
        if not (kept := self.find(results.search)):
            return False
        ids, loaded = set(kept.photos), results.photos[: min(results.match_count, MAX_PHOTOS)]
        lacking = [photo for photo in loaded if photo.id not in ids]
        hidden = [photo for photo in lacking if results.verdicts.hides(photo)]
        if results.first_page.total > kept.total + sum(photo.stack_size for photo in hidden):
            return False
        return lacking == hidden or kept.total > len(kept.photos)

    def keep(self, search: Search, like: Photo | None, view: Viewport) -> None:
        """Keep a search, or bring it up to date. Pictures that are here are not fetched again."""
        self.listing.call(partial(_on_disk, partial(self._list, search, like, view)), self._next)

    def remove(self, kept: KeptSearch) -> None:
        self.listing.call(
            partial(_on_disk, partial(self.shelf.remove_search, kept.name)), self._next
        )

    def tick(self, now: float) -> None:
        self._now = now
        if now >= self._due:
            self._follow_map()
            self._next()

    def _follow_map(self) -> None:
        """A new layer changes every tile, and the old ones would no longer be found."""
        if not self.shelf.searches or self._mapping.busy or self._backend.link.down:
            return
        base = self.shelf.fact("map", BaseMap)
        old = next((k for k in self.shelf.searches if base and k.map_version != base.version), None)
        if old and base and kept_map.may_keep(base):
            work = partial(
                self.shelf.replace_map, old.name, kept_map.names(old, base), base.version
            )
            self._mapping.call(partial(_on_disk, work), self._next, self._fail)

    def _next(self, done: int | None = None) -> None:
        self.done = self.done if done is None else done
        if not (kept := self.unfinished):
            self.done, self.download.error = 0, None
        elif not (self.download.busy or self._backend.link.down):
            # The cause stays on show during the next try.
            error = self.download.error if done is None else None
            self.download.call(partial(_on_disk, partial(self._step, kept)), self._next, self._fail)
            self.download.error = error

    def _fail(self, _: ClientError) -> None:
        self._due = self._now + _PAUSE_SECONDS

    def _list(self, search: Search, like: Photo | None, view: Viewport) -> None:
        client, stand_in, frames = self._client, self._stand_in, replace(search, stack=False)
        # The stand-in remembers these.
        stand_in.concepts()
        stand_in.lessons()
        stand_in.batches()
        stand_in.layers()
        base = stand_in.base_map()
        total = client.search(frames, limit=1).total
        topic, standing = topic_of(search), client.feedback(search)
        photos, regions = [], {}
        for photo in islice(client.photos(frames), MAX_PHOTOS):
            if photo.region:
                regions[photo.id] = photo.region
            kept = self.shelf.photos.get(photo.id, KeptPhoto(photo))
            verdicts = [each for each in kept.verdicts if each[0] != topic]
            verdicts += [(topic, given) for given in standing if given.photo_id == photo.id]
            photos.append(replace(kept, photo=photo, verdicts=tuple(verdicts), fresh=False))
        ids = tuple(kept.photo.id for kept in photos)
        name, title, now = sifting.name_of(search), _title(search, like), datetime.now(UTC)
        listed = KeptSearch(
            name, title, frames.parameters(), like, view, ids, total, (), now, base.version, regions
        )
        self.shelf.put_search(replace(listed, tiles=kept_map.names(listed, base)), photos)

    def _step(self, search: KeptSearch) -> int:
        """Fetch the next photo, or else the map, and say how many photos are done."""
        shelf, photos = self.shelf, self.shelf.photos
        left = [photos[id_] for id_ in search.photos if id_ in photos and not photos[id_].fresh]
        if left:
            if shelf.used_bytes >= MAX_BYTES:
                raise ClientError(
                    f"The {MAX_BYTES >> 30} GiB for kept searches is full. Remove one."
                )
            self._fetch_photo(left[0].photo.id)
            return len(search.photos) - len(left) + 1
        for name, tile, dark in kept_map.map_tiles(search.view, self._stand_in.base_map()):
            if name in search.tiles and not shelf.picture(name):
                shelf.put_tile(name, self._client.tile(*tile, dark=dark))
        for name, zoom, area in kept_map.coverage_levels(search):
            if not shelf.picture(name):
                self._fetch_coverage(name, search.search, zoom, area)
        shelf.finish(search)
        return 0

    def _fetch_coverage(self, name: str, search: Search, zoom: int, area: Area) -> None:
        whole = replace(search, pin=None, stack_of=None)
        try:
            coverage = self._client.coverage(whole, zoom=zoom, view=area)
        except ClientError as error:
            # Its district, batch or example photo may have been deleted since it was listed.
            if not is_missing(error):
                raise
        else:
            self.shelf.put_tile(name, converter.dumps(coverage).encode())

    def _fetch_photo(self, photo_id: int) -> None:
        client = self._client
        try:
            for kind in ("thumbnail", "preview"):
                if not self.shelf.picture(name := picture_name(photo_id, kind)):
                    pictures = {name: client.picture(photo_id, kind)}
                    self.shelf.change_photo(photo_id, lambda kept: kept, pictures)
            scores = tuple(client.photo_concepts(photo_id))
            asked = tuple(client.photo_questions(photo_id, limit=_QUESTIONS)) if scores else ()
        except ClientError as error:
            if not is_missing(error):
                raise
            self.shelf.remove_photos({photo_id})
        else:
            fetched = partial(replace, scores=scores, questions=asked, fresh=True)
            self.shelf.change_photo(photo_id, fetched)


def _on_disk(work: Callable[[], T]) -> T:
    try:
        return work()
    except sqlite3.Error as error:
        raise ClientError(f"Cannot store it on this device: {error}.") from error
