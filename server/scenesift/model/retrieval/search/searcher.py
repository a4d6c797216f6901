"""Answering searches: pages, pins, coverage, concept counts and photos' keywords."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError
from scenesift.model.features.features import Features
from scenesift.model.learning.words import Detector, similar_to
from scenesift.model.library.content import photos, vectors
from scenesift.model.library.knowledge.feedback import Topic
from scenesift.model.library.layers import layers
from scenesift.model.library.library import Library
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import (
    NO_SCORE,
    Scores,
    is_label,
    probabilities,
    to_scores,
)
from scenesift.model.retrieval.search import pins, rankings
from scenesift.model.retrieval.search.coverage import Coverage, Found, cover
from scenesift.model.retrieval.search.districts import DistrictCount, count_districts
from scenesift.model.retrieval.search.filters import Area, Search
from scenesift.model.retrieval.search.matches import Matches, find_matches, rank, read_query
from scenesift.model.retrieval.search.named_areas import keep_in_areas
from scenesift.model.retrieval.search.narrowing import count_further_concepts
from scenesift.model.retrieval.search.pages import Hit, Page, Pager
from scenesift.model.retrieval.search.query import Term, parse_query, phrases
from scenesift.model.retrieval.search.rankings import Ranking, Rankings
from scenesift.model.retrieval.search.selection import selected
from scenesift.model.retrieval.search.stacks import Stacks
from scenesift.model.retrieval.stages import stage
from scenesift.model.retrieval.teaching.trained_scores import Trained


@dataclass(frozen=True)
class ConceptScore:
    concept: str
    probability: float
    confirmed: bool


class Searcher:
    """Safe for threads. Each call sees every write that committed before it."""

    def __init__(self, library: Library, features: Features) -> None:
        self._library, self._features, self._encoder = library, features, features.encoder
        self.index = Index(features)
        self._rankings = Rankings(library.store)
        self._pager = Pager(self.index)
        self._lock = threading.Lock()
        # The app asks for a page, its pins and its counts together; they share one scan.
        self._latest: tuple[tuple[Search, int, bool], Matches] | None = None
        with self.current():
            pass

    @contextmanager
    def current(self) -> Iterator[Session]:
        """Hold the index, and a session that sees exactly the state that it reflects."""
        with self._lock, self._library.database.reading() as db:
            self.index.refresh(db)
            yield db

    def page(self, search: Search, *, limit: int, cursor: str | None = None) -> Page:
        stack = search.stack and search.stack_of is None
        if cursor is None:
            self._prepare(search)
            with self.current() as db:
                matches = self._match(db, search)
                ranking = rank(db, self.index, matches, search.sort)
                page = self._pager.cut(db, ranking, matches.terms, limit, stack=stack)
            return self._with_cursor(page, ranking)
        name, last_key = rankings.read_cursor(cursor)
        ranking = self._rankings.thaw(name)
        with self.current() as db:
            terms = parse_query(search.q, self.index.names)
            page = self._pager.cut(db, ranking, terms, limit, stack=stack, last_key=last_key)
        return self._with_cursor(page, ranking, name)

    def ranked(self, search: Search) -> tuple[Ranking, tuple[Term, ...]]:
        """Give every result, and how the query was read."""
        self._prepare(search)
        with self.current() as db:
            matches = self._match(db, search)
            return rank(db, self.index, matches, search.sort), matches.terms

    def matching_ids(self, search: Search) -> Ids:
        """Give every result's id, ascending."""
        self._prepare(search)
        with self.current() as db:
            return self._match(db, search).ids

    def pins(self, search: Search, *, zoom: int, view: Area | None) -> list[pins.Pin]:
        self._prepare(search)
        with self.current() as db:
            found, places = self.found(db, search), self.index.columns.places
            return pins.cluster(self.index.atlas.placed(), found, places, zoom=zoom, view=view)

    def coverage(self, search: Search, *, zoom: int, view: Area | None) -> Coverage:
        self._prepare(search)
        with self.current() as db:
            return cover(self.index.atlas.placed(), self.found(db, search), zoom=zoom, view=view)

    def districts(self, search: Search, layer_id: int | None) -> list[DistrictCount]:
        self._prepare(search)
        with self.current() as db:
            layer = layers.grouping_layer(db, layer_id)
            found = self.found(db, search)
            return count_districts(db, self.index, layer.id, found) if layer else []

    def found(self, db: Session, search: Search) -> Found:
        """Call this and `taken` inside `current`."""
        atlas = self.index.atlas
        matched = atlas.marking(self._match(db, search).ids)
        # Past the cut-off, results may lie outside the places named.
        return Found(matched, matched | atlas.in_order(self.taken(db, search)))

    def taken(self, db: Session, search: Search) -> Mask:
        """Mark the photos within the filters on time, place and origin.

        Marks say what a photo shows, as words do. A district with none was still photographed.
        """
        taken = selected(db, self.index, replace(search, priority=None, damage=(), reviewed=None))
        keep_in_areas(self.index, search.q, taken)
        return taken if search.pin is None else taken & self._in_pin(search.pin)

    def concept_counts(self, search: Search) -> list[tuple[str, int]]:
        """Count the results that each further concept would keep, most first."""
        self._prepare(search)
        with self.current() as db:
            return count_further_concepts(self.index, search, partial(self._match, db))

    def by_picture(self, picture: Image.Image, *, limit: int) -> tuple[Page, list[ConceptScore]]:
        """Find photos like one that is not stored, and give its concepts' probabilities."""
        extractors = self._encoder, self._features.classic
        vector = {each.name: each.encode_pictures([picture]) for each in extractors}
        encoded = vector[self._encoder.name]
        with self.current() as db:
            matches = find_matches(db, self.index, Search(), similar_to(encoded[0]))
            ranking = rank(db, self.index, matches, "best")
            logits = [
                each.model.logits(vector[each.extractor.name])
                if isinstance(each, Trained)
                else each.logits(encoded)
                for each in (concept.detector for concept in self.index.concepts.by_name.values())
            ]
            concepts = self._by_probability(to_scores(np.array(logits).ravel()))
            page = self._pager.cut(db, ranking, (), limit)
        return self._with_cursor(page, ranking), concepts

    def hit(self, photo_id: int) -> Hit:
        with self.current() as db:
            photos.find_photo(db, photo_id)
            return self._pager.hits(db, np.array([photo_id]), None)[0]

    def photo_concepts(self, photo_id: int) -> list[ConceptScore]:
        """Give every concept's probability, highest first; none until the photo is encoded."""
        with self.current() as db:
            photos.find_photo(db, photo_id)
            return self._by_probability(self.index.concepts.table(np.array([photo_id]))[0])

    def topic(self, q: str, like: int | None) -> Topic:
        with self.current():
            return read_query(self.index, q, like)[1]

    def _with_cursor(self, page: Page, ranking: Ranking, name: str | None = None) -> Page:
        """Call this without the lock, since the store may be across a network."""
        if page.last_key is None:
            return page
        with stage("freeze"):
            name = name or self._rankings.freeze(ranking)
        return replace(page, next_cursor=rankings.write_cursor(name, page.last_key))

    @stage("encode")
    def _prepare(self, search: Search) -> None:
        """Encode the phrases before taking the lock, so that other searches need not wait."""
        with self._lock:
            terms = parse_query(search.q, self.index.names)
        for phrase in phrases(terms):
            self.index.meanings.of_phrase(phrase)

    def _match(self, db: Session, search: Search, as_part: bool = False) -> Matches:
        # Removing a layer changes no photo, so the last matches would outlive their district.
        if search.district is not None:
            layers.find_district(db, search.district)
        key = (
            replace(search, pin=None, sort="best", stack=False, stack_of=None),
            self.index.revision,
            as_part,
        )
        if self._latest is None or self._latest[0] != key:
            like = None if search.like is None else self._like(db, search.like)
            self._latest = (key, find_matches(db, self.index, search, like, as_part=as_part))
        matches = self._latest[1]
        if search.pin is not None:
            matches = matches.only(self._in_pin(search.pin)[matches.ids])
        if search.stack_of is not None:
            photos.find_photo(db, search.stack_of)
            members = Stacks(self.index, rank(db, self.index, matches, search.sort)).members(
                search.stack_of
            )
            matches = matches.only(np.isin(matches.ids, members))
        return matches

    def _in_pin(self, pin_id: str) -> Mask:
        mask = np.zeros(len(self.index.columns.exists), bool)
        mask[pins.in_pin(self.index.atlas.placed(), pin_id)] = True
        return mask

    def _like(self, db: Session, photo_id: int) -> Detector:
        photos.find_photo(db, photo_id)
        _, found = vectors.load_vectors(db, self._encoder, [photo_id])
        if not len(found):
            raise ConflictError(f"Photo {photo_id} has not been analysed yet. Try again shortly.")
        return similar_to(found[0])

    def _by_probability(self, scores: Scores) -> list[ConceptScore]:
        names, chances = list(self.index.concepts.by_name), probabilities(scores).round(6).tolist()
        confirmed, order = is_label(scores).tolist(), np.argsort(-scores, kind="stable")
        return [
            ConceptScore(names[i], chances[i], confirmed[i]) for i in order if scores[i] != NO_SCORE
        ]
