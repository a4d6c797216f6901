"""Answering searches: pages, pins, concept counts and photos' keywords."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, NotFoundError
from scenesift.model.features.features import Features
from scenesift.model.learning.words import Detector, similar_to
from scenesift.model.library import photos, vectors
from scenesift.model.library.feedback import Topic
from scenesift.model.library.library import Library
from scenesift.model.retrieval import pins, rankings
from scenesift.model.retrieval.captions import concept_scores
from scenesift.model.retrieval.columns import Ids, Mask
from scenesift.model.retrieval.filters import Area, Search, passing
from scenesift.model.retrieval.index import Index
from scenesift.model.retrieval.matching import Matcher
from scenesift.model.retrieval.pages import Hit, Page, Pager
from scenesift.model.retrieval.query import Term, parse_query, phrases
from scenesift.model.retrieval.rankings import Ranking, Rankings
from scenesift.model.retrieval.scan import (
    CONFIRMED,
    NO_SCORE,
    Scores,
    is_label,
    probabilities,
    to_scores,
)
from scenesift.model.retrieval.stacks import Stacks
from scenesift.model.retrieval.topics import topic_of
from scenesift.model.retrieval.trained_scores import Trained

# The 8-bit scan can swap close neighbours, so the head is scored again from the stored vectors.
RESCORED_PHOTOS = 200


@dataclass(frozen=True)
class ConceptScore:
    concept: str
    probability: float
    confirmed: bool


@dataclass(frozen=True)
class _Matches:
    terms: tuple[Term, ...]
    matcher: Matcher
    ids: Ids
    scores: Scores | None
    searched: int

    def only(self, kept: Mask) -> Self:
        scores = None if self.scores is None else self.scores[kept]
        return replace(self, ids=self.ids[kept], scores=scores)


class Searcher:
    """Safe for threads. Each call sees every write that committed before it."""

    def __init__(self, library: Library, features: Features) -> None:
        self._library, self._features, self._encoder = library, features, features.encoder
        self.index = Index(features)
        self._rankings = Rankings(library.store)
        self._pager = Pager(self.index, self._rankings)
        self._lock = threading.Lock()
        # The app asks for a page, its pins and its counts together; they share one scan.
        self._latest: tuple[tuple[Search, int], _Matches] | None = None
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
                ranking = self._rank(db, matches, search)
                return self._pager.cut(db, ranking, matches.terms, limit, stack=stack)
        name, last_key = rankings.read_cursor(cursor)
        ranking = self._rankings.thaw(name)
        with self.current() as db:
            terms = parse_query(search.q, self.index.names)
            return self._pager.cut(
                db, ranking, terms, limit, stack=stack, name=name, last_key=last_key
            )

    def ranked(self, search: Search) -> tuple[Ranking, tuple[Term, ...]]:
        """Give every result, and how the query was read."""
        self._prepare(search)
        with self.current() as db:
            matches = self._match(db, search)
            return self._rank(db, matches, search), matches.terms

    def pins(self, search: Search, *, zoom: int, view: Area | None) -> list[pins.Pin]:
        self._prepare(search)
        with self.current() as db:
            ids = self._match(db, search).ids
            return pins.cluster(self.index.columns, ids, zoom=zoom, view=view)

    def concept_counts(self, search: Search) -> list[tuple[str, int]]:
        """Count the results that each further concept would keep, most first."""
        self._prepare(search)
        with self.current() as db:
            matches = self._match(db, search)
            listed = np.zeros(len(self.index.columns.exists), bool)
            listed[matches.ids] = True
            asked = {name for t in matches.terms for r in t.alternatives for name in r.concepts}
            counts = [
                (name, int(np.count_nonzero(listed & (concept_scores(self.index, concept) > 0))))
                for name, concept in self.index.concepts.by_name.items()
                if name not in asked
            ]
        return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])

    def by_picture(self, picture: Image.Image, *, limit: int) -> tuple[Page, list[ConceptScore]]:
        """Find photos like one that is not stored, and give its concepts' probabilities."""
        extractors = self._encoder, self._features.classic
        vector = {each.name: each.encode_pictures([picture]) for each in extractors}
        encoded = vector[self._encoder.name]
        with self.current() as db:
            ranking = self._rank(db, self._scan(db, Search(), similar_to(encoded[0])), Search())
            logits = [
                each.model.logits(vector[each.extractor.name])
                if isinstance(each, Trained)
                else each.logits(encoded)
                for each in (concept.detector for concept in self.index.concepts.by_name.values())
            ]
            scores = to_scores(np.array(logits).ravel())
            return self._pager.cut(db, ranking, (), limit), self._by_probability(scores)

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
            return self._read(q, like)[1]

    def _read(self, q: str, like: int | None) -> tuple[tuple[Term, ...], Topic]:
        terms = parse_query(q, self.index.names)
        ids = {name: concept.id for name, concept in self.index.concepts.by_name.items()}
        return terms, topic_of(q, terms, like, ids)

    def _prepare(self, search: Search) -> None:
        """Encode the phrases before taking the lock, so that other searches need not wait."""
        with self._lock:
            terms = parse_query(search.q, self.index.names)
        for phrase in phrases(terms):
            self.index.meanings.of_phrase(phrase)

    def _match(self, db: Session, search: Search) -> _Matches:
        key = (
            replace(search, pin=None, sort="best", stack=False, stack_of=None),
            self.index.revision,
        )
        if self._latest is None or self._latest[0] != key:
            like = None if search.like is None else self._like(db, search.like)
            self._latest = (key, self._scan(db, search, like))
        matches = self._latest[1]
        if search.pin is not None:
            matches = matches.only(pins.in_pin(self.index.columns, matches.ids, search.pin))
        if search.stack_of is not None:
            photos.find_photo(db, search.stack_of)
            members = Stacks(self.index, self._rank(db, matches, search)).members(search.stack_of)
            matches = matches.only(np.isin(matches.ids, members))
        return matches

    def _like(self, db: Session, photo_id: int) -> Detector:
        photos.find_photo(db, photo_id)
        _, found = vectors.load_vectors(db, self._encoder, [photo_id])
        if not len(found):
            raise ConflictError(f"Photo {photo_id} has not been analysed yet. Try again shortly.")
        return similar_to(found[0])

    def _scan(self, db: Session, search: Search, like: Detector | None) -> _Matches:
        index = self.index
        wanted = passing(index.columns, search)
        if search.incident is not None:
            incident = photos.find_incident(db, search.incident)
            if incident is None:
                raise NotFoundError(f'No incident is called "{search.incident}".')
            wanted &= index.incidents.get(incident.id, False)
        if search.like is not None:
            wanted[search.like] = False
        searched = int(np.count_nonzero(wanted))
        terms, topic = self._read(search.q, search.like)
        meanings = {phrase: index.meanings.of_phrase(phrase) for phrase in phrases(terms)}
        matcher = Matcher(index, terms, topic, meanings, like)
        wanted, scores = matcher.scan(wanted)
        if search.scope != "all":
            likely = np.True_ if scores is None else scores > 0
            wanted &= likely if search.scope == "likely" else ~likely
        ids = np.flatnonzero(wanted)
        return _Matches(terms, matcher, ids, None if scores is None else scores[ids], searched)

    def _rank(self, db: Session, matches: _Matches, search: Search) -> Ranking:
        ids, scores = matches.ids, matches.scores
        if scores is None or search.sort == "newest":
            return Ranking(rankings.keys_by_time(ids, self.index.columns), scores, matches.searched)
        return self._rank_by_score(db, matches, scores.copy())

    def _rank_by_score(self, db: Session, matches: _Matches, scores: Scores) -> Ranking:
        ids, keys = matches.ids, rankings.keys_by_score(matches.ids, scores)
        ranking = Ranking(keys, scores, matches.searched)
        head_ids = ids[ranking.top(RESCORED_PHOTOS)].tolist()
        found, exact = vectors.load_vectors(db, self._encoder, head_ids)
        head, finer = np.searchsorted(ids, found), matches.matcher.rescore(found, exact)
        # Totals and pins follow the scan, so no photo may cross the cut-off here.
        scores[head] = np.where(scores[head] > 0, np.maximum(finer, 1), np.minimum(finer, 0))
        keys[head] = rankings.keys_by_score(found, scores[head])
        places, merits = matches.matcher.favour(ids, scores)
        keys[places] = rankings.keys_by_score(ids[places], merits)
        scores[places] = np.minimum(merits, CONFIRMED)
        return ranking

    def _by_probability(self, scores: Scores) -> list[ConceptScore]:
        names, chances = list(self.index.concepts.by_name), probabilities(scores).round(6).tolist()
        confirmed, order = is_label(scores).tolist(), np.argsort(-scores, kind="stable")
        return [
            ConceptScore(names[i], chances[i], confirmed[i]) for i in order if scores[i] != NO_SCORE
        ]
