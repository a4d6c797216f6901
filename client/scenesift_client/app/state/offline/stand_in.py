"""The client that the screens use. With no connection it answers from the device, if it can."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any, TypeVar
from uuid import uuid4

import httpx

from scenesift_client.api import (
    Area,
    BaseMap,
    Batch,
    Client,
    Concept,
    ConceptCount,
    ConceptScore,
    Coverage,
    District,
    Feedback,
    Incident,
    Layer,
    Lesson,
    Page,
    Photo,
    PictureKind,
    Pin,
    Question,
    Search,
    Status,
    Term,
)
from scenesift_client.app.state.calls import Backend, Link, NeedsConnectionError
from scenesift_client.app.state.map.viewport import holds
from scenesift_client.app.state.offline import sifting
from scenesift_client.app.state.offline.amending import with_write
from scenesift_client.app.state.offline.kept_map import kept_coverage, kept_tile
from scenesift_client.app.state.offline.pins import KEPT_PIN, cluster
from scenesift_client.app.state.offline.shelf import KeptPhoto, KeptSearch, Shelf
from scenesift_client.app.state.offline.terms import read_terms, topic_of
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.pictures.cache import MemoryCache
from scenesift_client.app.state.server import UNKNOWN

T = TypeVar("T")

_KEPT_CURSOR = "kept/"
_POLL_TIMEOUT_SECONDS = 10
_LISTS_FOLLOWED = 32


def picture_name(photo_id: int, kind: PictureKind) -> str:
    return f"{kind}/{photo_id}"


class StandIn(Client):
    def __init__(self, client: Client, shelf: Shelf, link: Link) -> None:
        vars(self).update(vars(client))
        self.shelf, self.direct = shelf, client
        self.waiting: Callable[[], list[Write]] = list
        # True while the newest list came from the device, so its pins and counts must too.
        self.showing_kept = False
        self._link = link
        # The photos that each list has had so far, by its next cursor.
        self._listed = MemoryCache[set[int]](_LISTS_FOLLOWED)
        self._lock = Lock()

    def behind(self, backend: Backend) -> Backend:
        """Give a backend whose calls come here, except for the poll that finds the server."""
        return replace(backend, client=self, probe=self.direct.within(_POLL_TIMEOUT_SECONDS))

    @contextmanager
    def _stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        if self._link.down:
            raise NeedsConnectionError
        with super()._stream(method, path, **options) as response:
            yield response

    def status(self) -> Status:
        return UNKNOWN if self._link.down else super().status()

    def search(self, search: Search, *, limit: int = 60, cursor: str | None = None) -> Page:
        """A list that the server began goes on from the device if that search is kept."""
        with self._lock:
            listed = (self._listed.get(cursor) if cursor else None) or set()
        begun_here = (cursor or search.pin or "").startswith((_KEPT_CURSOR, KEPT_PIN))
        local = begun_here or (self._link.down and (not cursor or self._is_kept(search)))
        if local:
            terms, found = self._sift(search)
            rest = [kept.photo for kept in found if kept.photo.id not in listed]
            unlocated = sum(kept.photo.latitude is None for kept in found)
            searched = sum(sifting.passes(kept.photo, search) for kept in self._photos().values())
            following = f"{_KEPT_CURSOR}{uuid4()}" if len(rest) > limit else None
            regions = sifting.regions(search, self.shelf.searches)
            items = tuple(replace(photo, region=regions.get(photo.id)) for photo in rest[:limit])
            page = Page(len(found), unlocated, searched, terms, items, following, 0)
        else:
            page = super().search(search, limit=limit, cursor=cursor)
        if limit > 1 and not search.stack_of:
            self.showing_kept = local
        if page.next_cursor and self.shelf.searches:
            frames = {id_ for item in page.items for id_ in (item.id, *item.twins)}
            with self._lock:
                self._listed.put(page.next_cursor, listed | frames, 1)
        return page

    def pins(self, search: Search, *, zoom: int, view: Area | None = None) -> list[Pin]:
        if not self._lists_from_device(search):
            return super().pins(search, zoom=zoom, view=view)
        clusters = cluster((kept.photo for kept in self._sift(search)[1]), zoom)
        pins = (pin for pin, _ in clusters)
        return [pin for pin in pins if not view or holds(view, pin.latitude, pin.longitude)]

    def coverage(self, search: Search, *, zoom: int, view: Area | None = None) -> Coverage:
        """Only a kept search has any. The kept photos alone would understate what was taken."""
        if not (self.showing_kept or self._link.down):
            return super().coverage(search, zoom=zoom, view=view)
        if not (kept := self._kept_search(search)):
            raise NeedsConnectionError
        return kept_coverage(self.shelf, kept, view or Area(-180, -90, 180, 90))

    def concept_counts(self, search: Search) -> list[ConceptCount]:
        if not self._lists_from_device(search):
            return super().concept_counts(search)
        terms, found = self._sift(search)
        used = {name for term in terms for option in term.alternatives for name in option.concepts}
        counts = Counter(name for kept in found for name in sorted(sifting.detected(kept) - used))
        return [ConceptCount(*pair) for pair in counts.most_common()]

    def feedback(self, search: Search) -> list[Feedback]:
        if not self._link.down:
            return super().feedback(search)
        if not self._lists_from_device(search):
            raise NeedsConnectionError
        topic, photos = topic_of(search), self.shelf.photos.values()
        given = (given for kept in photos for about, given in kept.verdicts if about == topic)
        return list({each.photo_id: each for each in given}.values())

    def photo(self, photo_id: int) -> Photo:
        return self._kept(photo_id).photo if self._link.down else super().photo(photo_id)

    def picture(self, photo_id: int, kind: PictureKind) -> bytes:
        return self.shelf.picture(picture_name(photo_id, kind)) or super().picture(photo_id, kind)

    def tile(self, zoom: int, x: int, y: int, *, dark: bool = False) -> bytes:
        kept = kept_tile(self.shelf, zoom, x, y, dark=dark, or_older=self._link.down)
        return kept or super().tile(zoom, x, y, dark=dark)

    def photo_concepts(self, photo_id: int) -> list[ConceptScore]:
        if not self._link.down:
            return super().photo_concepts(photo_id)
        return sorted(self._kept(photo_id).scores or (), key=lambda score: -score.probability)

    def photo_questions(self, photo_id: int, *, limit: int = 3) -> list[Question]:
        if not self._link.down:
            return super().photo_questions(photo_id, limit=limit)
        kept = self._kept(photo_id)
        return [asked for asked in kept.questions if asked.concept not in kept.answered][:limit]

    def questions(self, concept: str = "", *, limit: int = 10) -> list[Question]:
        """Offline, ask what is least certain among the kept photos."""
        if not self._link.down:
            return super().questions(concept, limit=limit)
        texts = {known.name: known.question for known in self.concepts()}
        if not self.shelf.searches or (concept and concept not in texts):
            raise NeedsConnectionError
        flagged = {
            w.fields["photo_id"] for w in self.waiting() if w.fields.get("verdict") == "flag"
        }
        open_cells = []
        for photo_id, kept in self._photos().items():
            wanted = {concept} if concept else {asked.concept for asked in kept.questions}
            wanted = wanted.intersection(texts).difference(kept.answered)
            open_cells += [
                (abs(score.probability - 0.5), photo_id, score.concept)
                for score in kept.scores or ()
                if score.concept in wanted and not score.confirmed and photo_id not in flagged
            ]
        best = sorted(open_cells)[:limit]
        return [Question(photo_id, name, texts[name], "unsure") for _, photo_id, name in best]

    def base_map(self) -> BaseMap:
        return self._remembered("map", BaseMap, super().base_map)

    def use_openstreetmap(self, *, enabled: bool) -> BaseMap:
        base = super().use_openstreetmap(enabled=enabled)
        return self._remembered("map", BaseMap, lambda: base)

    def concepts(self) -> list[Concept]:
        return self._remembered("concepts", list[Concept], super().concepts)

    def lessons(self) -> list[Lesson]:
        return self._remembered("lessons", list[Lesson], super().lessons)

    def incidents(self) -> list[Incident]:
        return self._remembered("incidents", list[Incident], super().incidents)

    def batches(self) -> list[Batch]:
        return self._remembered("batches", list[Batch], super().batches)

    def layers(self) -> list[Layer]:
        def with_districts() -> list[Layer]:
            listed = Client.layers(self)
            for layer in listed:
                if layer.districts and not self.shelf.knows(f"districts/{layer.id}"):
                    self.districts(layer.id)
            return listed

        return self._remembered("layers", list[Layer], with_districts)

    def districts(self, layer_id: int) -> list[District]:
        fetch = partial(super().districts, layer_id)
        return self._remembered(f"districts/{layer_id}", list[District], fetch)

    def _remembered(self, name: str, kind: type[T], fetch: Callable[[], T]) -> T:
        if self._link.down and (fact := self.shelf.fact(name, kind)) is not None:
            return fact
        fact = fetch()
        # A full disk must not cost the reply.
        with suppress(sqlite3.Error):
            self.shelf.note(name, fact)
        return fact

    def _kept_search(self, search: Search) -> KeptSearch | None:
        name = sifting.name_of(replace(search, pin=None))
        return next((kept for kept in self.shelf.searches if kept.name == name), None)

    def _is_kept(self, search: Search) -> bool:
        return self._kept_search(search) is not None

    def _lists_from_device(self, search: Search) -> bool:
        return self.showing_kept or (self._link.down and self._is_kept(search))

    def _photos(self) -> dict[int, KeptPhoto]:
        photos = dict(self.shelf.photos)
        for write in self.waiting():
            if kept := photos.get(write.fields.get("photo_id", -1)):
                photos[kept.photo.id] = with_write(kept, write)
        return photos

    def _kept(self, photo_id: int) -> KeptPhoto:
        kept = self._photos().get(photo_id)
        if kept is None or kept.scores is None:
            raise NeedsConnectionError
        return kept

    def _sift(self, search: Search) -> tuple[tuple[Term, ...], list[KeptPhoto]]:
        terms = read_terms(search.q, self.shelf.fact("concepts", list[Concept]) or ())
        return terms, sifting.sift(search, terms, self._photos().values(), self.shelf.searches)
