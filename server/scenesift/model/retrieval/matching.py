"""Scoring photos against a query's terms: "and" is the lowest score, and "or" the highest."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np

from scenesift.model.learning.words import Detector, Floats
from scenesift.model.library.words import split_words
from scenesift.model.retrieval.columns import Ids, Mask
from scenesift.model.retrieval.concept_scores import ScoredConcept
from scenesift.model.retrieval.index import Index
from scenesift.model.retrieval.query import Reading, Term
from scenesift.model.retrieval.scan import (
    CONFIRMED,
    PER_LOGIT,
    SUREST_ESTIMATE,
    Scores,
    is_label,
    to_scores,
)

# A photo whose own text has the term scores at least this, whatever it shows.
_TEXT_LOGITS = 0.5

# Scores a concept, a phrase or (for None) a name, given the photos whose text agrees with it.
_Source = Callable[[ScoredConcept | Detector | None, Ids], Scores]


def _lift(scores: Scores, rows: Ids) -> Scores:
    rows = rows[~is_label(scores[rows])]
    if not len(rows):
        return scores
    lifted = scores.copy()
    lifted[rows] = to_scores(np.logaddexp(0, scores[rows] / PER_LOGIT) + _TEXT_LOGITS)
    return lifted


def _named(count: int, rows: Ids) -> Scores:
    """A name is there or not, so it leaves the order to the other terms."""
    scores = np.full(count, -SUREST_ESTIMATE, np.int16)
    scores[rows] = CONFIRMED
    return scores


def _named_in_text(index: Index, concept: ScoredConcept) -> Ids:
    return np.concatenate([index.text.with_name(words) for words in concept.names])


def concept_scores(index: Index, concept: ScoredConcept) -> Scores:
    """Score every photo as a search for this concept alone would."""
    return _lift(concept.scores, _named_in_text(index, concept))


class Matcher:
    """One query, with its phrases fitted to the collection. `like` is one more required term."""

    def __init__(
        self,
        index: Index,
        terms: Sequence[Term],
        phrases: Mapping[str, Floats],
        like: Detector | None,
    ) -> None:
        self._index, self._like = index, like
        self._required = [term for term in terms if not term.excluded]
        self._excluded = [term for term in terms if term.excluded]
        self._phrases = {text: index.learner.fit(meaning) for text, meaning in phrases.items()}
        self.ranks = bool(self._required) or like is not None

    def scan(self, wanted: Mask) -> tuple[Mask, Scores | None]:
        """Return the wanted photos that no term excludes, and every photo's score."""

        def source(thing: ScoredConcept | Detector | None, in_text: Ids) -> Scores:
            if thing is None:
                return _named(len(wanted), in_text)
            if isinstance(thing, Detector):
                return _lift(self._index.vectors.score_where(thing, wanted), in_text)
            return _lift(thing.scores, in_text)

        for term in self._excluded:
            wanted = wanted & (self._score_term(term, source) <= 0)
        return wanted, self._score_required(source) if self.ranks else None

    def rescore(self, ids: Ids, vectors: Floats) -> Scores:
        """Score a few photos from their unrounded vectors."""

        def source(thing: ScoredConcept | Detector | None, in_text: Ids) -> Scores:
            rows = np.flatnonzero(np.isin(ids, in_text))
            if thing is None:
                return _named(len(ids), rows)
            if isinstance(thing, Detector):
                scores = to_scores(thing.logits(vectors))
            else:
                scores = thing.scores[ids]
                if isinstance(thing.detector, Detector):
                    finer = to_scores(thing.detector.logits(vectors))
                    scores = np.where(is_label(scores), scores, finer)
            return _lift(scores, rows)

        return self._score_required(source)

    def _score_required(self, source: _Source) -> Scores:
        parts = [self._score_term(term, source) for term in self._required]
        if self._like is not None:
            parts.append(source(self._like, np.zeros(0, np.int64)))
        return reduce(np.minimum, parts)

    def _score_term(self, term: Term, source: _Source) -> Scores:
        return reduce(np.maximum, (self._score_reading(r, source) for r in term.alternatives))

    def _score_reading(self, reading: Reading, source: _Source) -> Scores:
        index = self._index
        if not reading.concepts:
            in_text = index.text.with_phrase(split_words(reading.text))
            return source(None if reading.is_name else self._phrases[reading.text], in_text)
        # A place may be called just what the concepts are, such as Forest River.
        at_place = index.text.at_place(split_words(reading.text))
        concepts = [index.concepts.by_name[name] for name in reading.concepts]
        parts = (source(c, np.concatenate([_named_in_text(index, c), at_place])) for c in concepts)
        return reduce(np.minimum, parts)
