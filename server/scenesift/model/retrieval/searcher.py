"""Answering searches: pages, pins, concept counts and photos' keywords."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from sqlalchemy.orm import Session

from scenesift.errors import ConflictError, NotFoundError
from scenesift.model.features.extractor import Encoder
from scenesift.model.learning.words import Detector, similar_to
from scenesift.model.library import photos, vectors
from scenesift.model.library.library import Library
from scenesift.model.library.schema import Photo
from scenesift.model.retrieval import pins, rankings
from scenesift.model.retrieval.columns import Ids
from scenesift.model.retrieval.filters import Area, Search, passing
from scenesift.model.retrieval.index import Index
from scenesift.model.retrieval.matching import Matcher, concept_scores
from scenesift.model.retrieval.query import Term, parse_query, phrases
from scenesift.model.retrieval.rankings import Ranking, Rankings
from scenesift.model.retrieval.scan import NO_SCORE, Scores, probabilities, to_scores

MAX_KEYWORDS = 8
# The 8-bit scan can swap close neighbours, so the head is scored again from the stored vectors.
RESCORED_PHOTOS = 200


@dataclass(frozen=True)
class Hit:
    photo: Photo
    score: float | None
    keywords: list[str]


@dataclass(frozen=True)
class Page:
    total: int
    unlocated: int
    searched: int
    terms: tuple[Term, ...]
    hits: list[Hit]
    next_cursor: str | None


@dataclass(frozen=True)
class _Matches:
    terms: tuple[Term, ...]
    matcher: Matcher
    ids: Ids
    scores: Scores | None
    searched: int


class Searcher:
    """Safe for threads. Each call sees every write that committed before it."""

    def __init__(self, library: Library, encoder: Encoder) -> None:
        self._library, self._encoder = library, encoder
        self._index = Index(encoder)
        self._rankings = Rankings(library.store)
        self._lock = threading.Lock()
        # The app asks for a page, its pins and its counts together; they share one scan.
        self._latest: tuple[tuple[Search, int], _Matches] | None = None
        with self._current():
            pass

    @contextmanager
    def _current(self) -> Iterator[Session]:
        """Hold the index, and a session that sees exactly the state that it reflects."""
        with self._lock, self._library.database.reading() as db:
            self._index.refresh(db)
            yield db

    def page(self, search: Search, *, limit: int, cursor: str | None = None) -> Page:
        if cursor is None:
            self._prepare(search)
            with self._current() as db:
                matches = self._match(db, search)
                return self._cut(db, self._rank(db, matches, search), matches.terms, limit)
        name, last_key = rankings.read_cursor(cursor)
        ranking = self._rankings.thaw(name)
        with self._current() as db:
            terms = parse_query(search.q, self._index.concept_names)
            return self._cut(db, ranking, terms, limit, name, last_key)

    def pins(self, search: Search, *, zoom: int, view: Area | None) -> list[pins.Pin]:
        self._prepare(search)
        with self._current() as db:
            ids = self._match(db, search).ids
            return pins.cluster(self._index.columns, ids, zoom=zoom, view=view)

    def concept_counts(self, search: Search) -> list[tuple[str, int]]:
        """Count the results that each further concept would keep, most first."""
        self._prepare(search)
        with self._current() as db:
            matches = self._match(db, search)
            listed = np.zeros(len(self._index.columns.exists), bool)
            listed[matches.ids] = True
            asked = {name for t in matches.terms for r in t.alternatives for name in r.concepts}
            counts = [
                (name, int(np.count_nonzero(listed & (concept_scores(self._index, concept) > 0))))
                for name, concept in self._index.concepts.items()
                if name not in asked
            ]
        return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])

    def by_picture(
        self, picture: Image.Image, *, limit: int
    ) -> tuple[Page, list[tuple[str, float]]]:
        """Find photos like one that is not stored, and give its concepts' probabilities."""
        vector = self._encoder.encode_pictures([picture])[0]
        with self._current() as db:
            matches = self._scan(db, Search(), similar_to(vector))
            page = self._cut(db, self._rank(db, matches, Search()), (), limit)
            detectors = [concept.detector for concept in self._index.concepts.values()]
            logits = np.array([vector @ each.weights + each.bias for each in detectors])
            return page, self._by_probability(to_scores(logits))

    def hit(self, photo_id: int) -> Hit:
        with self._current() as db:
            photos.find_photo(db, photo_id)
            return self._hits(db, np.array([photo_id]), None)[0]

    def photo_concepts(self, photo_id: int) -> list[tuple[str, float]]:
        """Give every concept's probability, highest first; none until the photo is encoded."""
        with self._current() as db:
            photos.find_photo(db, photo_id)
            return self._by_probability(self._concept_scores(np.array([photo_id]))[0])

    def _prepare(self, search: Search) -> None:
        """Encode the phrases before taking the lock, so that other searches need not wait."""
        for phrase in phrases(parse_query(search.q, self._index.concept_names)):
            self._index.meanings.of_phrase(phrase)

    def _match(self, db: Session, search: Search) -> _Matches:
        key = (replace(search, pin=None, sort="best"), self._index.revision)
        if self._latest is None or self._latest[0] != key:
            like = None if search.like is None else self._like(db, search.like)
            self._latest = (key, self._scan(db, search, like))
        matches = self._latest[1]
        if search.pin is None:
            return matches
        inside = pins.in_pin(self._index.columns, matches.ids, search.pin)
        scores = None if matches.scores is None else matches.scores[inside]
        return replace(matches, ids=matches.ids[inside], scores=scores)

    def _like(self, db: Session, photo_id: int) -> Detector:
        photos.find_photo(db, photo_id)
        _, found = vectors.load_vectors(db, self._encoder, [photo_id])
        if not len(found):
            raise ConflictError(f"Photo {photo_id} has not been analysed yet. Try again shortly.")
        return similar_to(found[0])

    def _scan(self, db: Session, search: Search, like: Detector | None) -> _Matches:
        index = self._index
        wanted = passing(index.columns, search)
        if search.incident is not None:
            incident = photos.find_incident(db, search.incident)
            if incident is None:
                raise NotFoundError(f'No incident is called "{search.incident}".')
            wanted &= index.incidents.get(incident.id, False)
        if search.like is not None:
            wanted[search.like] = False
        searched = int(np.count_nonzero(wanted))
        terms = parse_query(search.q, index.concept_names)
        meanings = {phrase: index.meanings.of_phrase(phrase) for phrase in phrases(terms)}
        matcher = Matcher(index, terms, meanings, like)
        wanted, scores = matcher.scan(wanted)
        if search.scope != "all":
            likely = np.True_ if scores is None else scores > 0
            wanted &= likely if search.scope == "likely" else ~likely
        ids = np.flatnonzero(wanted)
        return _Matches(terms, matcher, ids, None if scores is None else scores[ids], searched)

    def _rank(self, db: Session, matches: _Matches, search: Search) -> Ranking:
        ids, scores = matches.ids, matches.scores
        if scores is None or search.sort == "newest":
            return Ranking(
                rankings.keys_by_time(ids, self._index.columns), scores, matches.searched
            )
        keys, scores = rankings.keys_by_score(ids, scores), scores.copy()
        ranking = Ranking(keys, scores, matches.searched)
        head_ids = ids[ranking.top(RESCORED_PHOTOS)].tolist()
        found, exact = vectors.load_vectors(db, self._encoder, head_ids)
        head, finer = np.searchsorted(ids, found), matches.matcher.rescore(found, exact)
        # Totals and pins follow the scan, so no photo may cross the cut-off here.
        scores[head] = np.where(scores[head] > 0, np.maximum(finer, 1), np.minimum(finer, 0))
        keys[head] = rankings.keys_by_score(found, scores[head])
        return ranking

    def _cut(
        self,
        db: Session,
        ranking: Ranking,
        terms: tuple[Term, ...],
        limit: int,
        name: str | None = None,
        last_key: int | None = None,
    ) -> Page:
        """Take the page after `last_key`, leaving out photos deleted since the ranking was made."""
        columns, ids = self._index.columns, ranking.ids
        present = columns.exists[ids]
        ahead = np.flatnonzero(present if last_key is None else present & (ranking.keys < last_key))
        places = ranking.top(limit, among=ahead)
        cursor = None
        if len(ahead) > limit:
            name = name or self._rankings.freeze(ranking)
            cursor = rankings.write_cursor(name, int(ranking.keys[places[-1]]))
        return Page(
            total=int(np.count_nonzero(present)),
            unlocated=int(np.count_nonzero(present & np.isnan(columns.latitude[ids]))),
            searched=ranking.searched,
            terms=terms,
            hits=self._hits(
                db, ids[places], None if ranking.scores is None else ranking.scores[places]
            ),
            next_cursor=cursor,
        )

    def _hits(self, db: Session, ids: Ids, scores: Scores | None) -> list[Hit]:
        shown: Sequence[float | None] = (
            [None] * len(ids) if scores is None else probabilities(scores).round(6).tolist()
        )
        names, table = list(self._index.concepts), self._concept_scores(ids)
        strongest = np.argsort(-table, axis=1, kind="stable")[:, :MAX_KEYWORDS].tolist()
        keywords = [
            [names[column] for column in order if row[column] > 0]
            for order, row in zip(strongest, table.tolist(), strict=True)
        ]
        loaded = photos.load_photos(db, ids.tolist())
        return [Hit(*parts) for parts in zip(loaded, shown, keywords, strict=True)]

    def _concept_scores(self, ids: Ids) -> Scores:
        rows = [concept.scores[ids] for concept in self._index.concepts.values()]
        return np.array(rows, np.int16).reshape(len(rows), len(ids)).T

    def _by_probability(self, scores: Scores) -> list[tuple[str, float]]:
        names, chances = list(self._index.concepts), probabilities(scores).round(6)
        order = np.argsort(-scores, kind="stable")
        return [(names[i], float(chances[i])) for i in order if scores[i] != NO_SCORE]
