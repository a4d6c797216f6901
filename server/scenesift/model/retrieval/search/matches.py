"""The photos that a search finds, and putting them in order."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sqlalchemy.orm import Session

from scenesift.model.learning.pooling import Views
from scenesift.model.learning.words import Detector
from scenesift.model.library.content import vectors
from scenesift.model.library.knowledge.feedback import Topic
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import CONFIRMED, Scores
from scenesift.model.retrieval.memory.verdicts import sunk
from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.matching import Matcher
from scenesift.model.retrieval.search.named_areas import keep_in_areas
from scenesift.model.retrieval.search.query import Term, parse_query, phrases
from scenesift.model.retrieval.search.rankings import Ranking, keys_by_score, keys_by_time
from scenesift.model.retrieval.search.selection import keep_as_asked, selected
from scenesift.model.retrieval.search.topics import topic_of
from scenesift.model.retrieval.stages import stage

# The 8-bit scan can swap close neighbours, so the head is scored again from the stored vectors.
RESCORED_PHOTOS = 200


@dataclass(frozen=True)
class Matches:
    """`ids` ascend. `searched` counts the photos that `passed` the filters.

    `passed` and `views` have a row for every id.
    """

    terms: tuple[Term, ...]
    matcher: Matcher
    ids: Ids
    scores: Scores | None
    searched: int
    passed: Mask
    views: Views

    def only(self, kept: Mask) -> Self:
        scores = None if self.scores is None else self.scores[kept]
        return replace(self, ids=self.ids[kept], scores=scores)


def read_query(index: Index, q: str, like: int | None) -> tuple[tuple[Term, ...], Topic]:
    terms = parse_query(q, index.names)
    ids = {name: concept.id for name, concept in index.concepts.by_name.items()}
    return terms, topic_of(q, terms, like, ids)


@stage("scan")
def find_matches(
    db: Session, index: Index, search: Search, like: Detector | None, *, as_part: bool = False
) -> Matches:
    """`as_part` of a longer query, the verdicts on the whole of this one do not count."""
    passed = selected(db, index, search)
    if search.like is not None:
        passed[search.like] = False
    terms, topic = read_query(index, search.q, search.like)
    meanings = {phrase: index.meanings.of_phrase(phrase) for phrase in phrases(terms)}
    matcher = Matcher(index, terms, replace(topic, key=0) if as_part else topic, meanings, like)
    wanted, scores, views = matcher.scan(passed.copy())
    keep_as_asked(db, index, search, wanted, scores if matcher.is_pictured else None)
    if search.scope != "all":
        likely = np.True_ if scores is None else scores > 0
        wanted &= likely if search.scope == "likely" else ~likely
    if search.scope == "likely":
        keep_in_areas(index, search.q, passed)
    ids, searched = np.flatnonzero(wanted), int(np.count_nonzero(passed))
    scores = None if scores is None else scores[ids]
    return Matches(terms, matcher, ids, scores, searched, passed, views)


@stage("rank")
def rank(db: Session, index: Index, matches: Matches, sort: str) -> Ranking:
    ids = matches.ids
    awaiting = int(np.count_nonzero(matches.passed & index.tiles.awaited))
    facts = matches.searched, matches.views[ids], awaiting
    if matches.scores is None or sort == "newest":
        return Ranking(keys_by_time(ids, index.columns), matches.scores, *facts)
    keys, scores = keys_by_score(ids, matches.scores), matches.scores.copy()
    ranking = Ranking(keys, scores, *facts)
    if matches.matcher.is_rounded:
        head_ids = ids[ranking.top(RESCORED_PHOTOS)].tolist()
        found, exact = vectors.load_vectors(db, index.encoder, head_ids)
        head, finer = np.searchsorted(ids, found), matches.matcher.rescore(found, exact)
        # Totals and pins follow the scan, so no photo may cross the cut-off here.
        scores[head] = np.where(scores[head] > 0, np.maximum(finer, 1), np.minimum(finer, 0))
        keys[head] = keys_by_score(found, scores[head])
    places, merits = matches.matcher.favour(ids, scores)
    keys[places], scores[places] = keys_by_score(ids[places], merits), merits.clip(max=CONFIRMED)
    if len(places := matches.matcher.lowered(ids, scores)):
        scores[places] = sunk(scores, places)
        keys[places] = keys_by_score(ids[places], scores[places])
    return ranking
