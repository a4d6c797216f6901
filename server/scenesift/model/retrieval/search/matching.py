"""Scoring photos against a query's terms: "and" is the lowest score, and "or" the highest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from scenesift.model.learning.adapting import Correction, adapt
from scenesift.model.learning.pooling import Views
from scenesift.model.learning.words import Detector, Floats
from scenesift.model.library.knowledge.feedback import Topic
from scenesift.model.library.schema import Verdict
from scenesift.model.library.words import split_words
from scenesift.model.retrieval.memory.columns import Ids, Mask, places_in
from scenesift.model.retrieval.memory.concept_scores import ScoredConcept
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import CONFIRMED, SUREST_ESTIMATE, Scores, to_logits
from scenesift.model.retrieval.memory.verdicts import overrule
from scenesift.model.retrieval.search.captions import lift, naming
from scenesift.model.retrieval.search.query import Reading, Term
from scenesift.model.retrieval.search.rows import Everything, Few, Pictures, Rows, Seen
from scenesift.model.retrieval.search.squares import in_square
from scenesift.model.retrieval.search.topics import concept_key, phrase_key

# A query's scores are corrected by this many of its newest verdicts.
MAX_EXAMPLES = 1000

_Score = Callable[[Rows], Seen]


def _corrected(seen: Seen, correction: Correction | None, rows: Rows) -> Seen:
    """Move the estimates. Labels, names and gaps lie beyond them, and stay."""
    if correction is None:
        return seen
    scores, views = seen
    moved = scores * np.float32(correction.trust) + rows.by_views(correction.detector, views)
    moved = moved.clip(-SUREST_ESTIMATE, SUREST_ESTIMATE, out=moved).astype(np.int16)
    return Seen(np.where(np.abs(scores) < SUREST_ESTIMATE, moved, scores), views)


class Matcher:
    """One query, fitted to the collection and to its verdicts. `like` is one more required term.

    Verdicts on a concept or phrase alone count wherever it appears. Those on a longer query count
    on top of that, for that query.
    """

    def __init__(
        self,
        index: Index,
        terms: Sequence[Term],
        topic: Topic,
        phrases: Mapping[str, Floats],
        like: Detector | None,
    ) -> None:
        self._index, self._like, self._key = index, like, topic.key
        self.ranks = topic.ranks or like is not None
        self._required = [term for term in terms if not term.excluded]
        self._excluded = [term for term in terms if term.excluded]
        self._phrases = {text: self._fit(text, meaning) for text, meaning in phrases.items()}
        readings = [reading for term in self._required for reading in term.alternatives]
        self.is_pictured = like is not None or not all(each.is_name for each in readings)
        self._is_one_part = topic.is_one_concept or topic.key in map(phrase_key, phrases)
        by_name = index.concepts.by_name
        concepts = [by_name[name] for each in readings for name in each.concepts]
        self._learned = 0 if phrases else min((each.learned for each in concepts), default=0)
        # Trained detectors' scores were made from unrounded vectors already.
        is_worded = phrases or any(isinstance(each.detector, Detector) for each in concepts)
        self.is_rounded = bool(is_worded) or like is not None

    def scan(self, wanted: Mask) -> tuple[Mask, Scores | None, Views]:
        """Return the wanted photos that no term excludes, and every photo's score and view."""
        for term in self._excluded:
            wanted = wanted & (self._score_term(term, Everything(self._index, wanted)).scores <= 0)
        views = np.zeros(len(wanted), np.uint8)
        if not self.ranks:
            return wanted, None, views
        rows = Everything(self._index, wanted)
        scores, views[rows.tiled] = self._score(rows)
        return wanted, scores, views

    def rescore(self, ids: Ids, vectors: Floats) -> Scores:
        """Score a few photos from their unrounded vectors."""
        return self._score(Few(self._index, ids, vectors)).scores

    @property
    def has_own_verdicts(self) -> bool:
        """Whether any count here that would not in a longer query."""
        return not self._is_one_part and bool(len(self._index.verdicts.on(self._key).rows))

    def lowered(self, ids: Ids, scores: Scores) -> Ids:
        """Give the places, in ascending `ids`, of the matches that were judged "down"."""
        places, _ = places_in(ids, self._index.verdicts.on(self._key).photos(Verdict.DOWN))
        return places[scores[places] > 0]

    def favour(self, ids: Ids, scores: Scores) -> tuple[Ids, Ids]:
        """Give the places, in ascending `ids`, of matches that approvals lift, and their merits.

        Only matches are lifted, so a popular photo never enters a search that it does not match.
        Confirmed photos' merits go beyond any score, which orders them among themselves.
        """
        approved, gains = self._index.verdicts.favour(self._key)
        places, found = places_in(ids, approved)
        is_match = scores[places] > 0
        places, gains = places[is_match], gains[found][is_match]
        merits = scores[places] + gains
        ceiling = np.where(scores[places] == CONFIRMED, merits, CONFIRMED - 1)
        return places, np.minimum(merits, ceiling)

    def _score(self, rows: Rows) -> Seen:
        seen = self._score_content(rows)
        if not self._is_one_part:
            if self.is_pictured:
                correction = self._learn(
                    self._key, self._score_content, self._phrases, learned=self._learned
                )
                seen = _corrected(seen, correction, rows)
            seen = Seen(self._judged(seen.scores, self._key, rows), seen.views)
        if self._like is not None and self._required:
            seen = rows.lowest(seen, rows.by_detector(self._like))
        return seen

    def _score_content(self, rows: Rows) -> Seen:
        if self._like is not None and not self._required:
            return rows.by_detector(self._like)
        return reduce(rows.lowest, (self._score_term(term, rows) for term in self._required))

    def _score_term(self, term: Term, rows: Rows) -> Seen:
        seen = reduce(rows.highest, (self._score_reading(r, rows) for r in term.alternatives))
        if not (self.is_pictured and all(each.is_name for each in term.alternatives)):
            return seen
        # Where a name holds, the other terms say how sure a match is.
        holds = (seen.scores > 0) | isinstance(rows, Pictures)
        return Seen(np.where(holds, np.int16(CONFIRMED), seen.scores), seen.views)

    def _score_reading(self, reading: Reading, rows: Rows) -> Seen:
        index, words = self._index, split_words(reading.text)
        if reading.concepts:
            # A place may be called just what the concepts are, such as Forest River.
            at_place = index.text.at_place(words)
            concepts = (index.concepts.by_name[name] for name in reading.concepts)
            return reduce(rows.lowest, (self._score_concept(c, at_place, rows) for c in concepts))
        in_text = rows.of(index.text.with_phrase(words))
        if reading.is_square:
            in_text = np.concatenate([in_text, rows.of(in_square(index.atlas, reading.text))])
        if reading.is_name:
            scores = np.full(len(rows), -SUREST_ESTIMATE, np.int16)
            scores[in_text] = SUREST_ESTIMATE
            return rows.as_whole_frames(scores)
        detector, correction = self._phrases[reading.text]
        scores, views = _corrected(rows.by_detector(detector), correction, rows)
        return Seen(self._judged(lift(scores, in_text), phrase_key(reading.text), rows), views)

    def _score_concept(self, concept: ScoredConcept, at_place: Ids, rows: Rows) -> Seen:
        """Every search for a concept needs the same scores, so those of all photos are kept."""
        index = self._index
        if len(at_place) or not isinstance(rows, Everything):
            return self._settle(concept, at_place, rows)
        if concept.id not in index.settled:
            index.settled[concept.id] = self._settle(
                concept, at_place, Everything(index, np.ones(len(rows), bool))
            )
        scores, views = index.settled[concept.id]
        return Seen(scores, views[index.tiles.ids.searchsorted(rows.tiled)])

    def _settle(self, concept: ScoredConcept, at_place: Ids, rows: Rows) -> Seen:
        key = concept_key(concept.id)
        correction = self._learn(
            key,
            lambda some: some.by_concept(concept),
            learned=concept.learned,
            after_id=concept.last_feedback_id,
        )
        scores, views = _corrected(rows.by_concept(concept), correction, rows)
        in_text = rows.of(np.concatenate([naming(self._index, concept), at_place]))
        return Seen(self._judged(lift(scores, in_text), key, rows), views)

    def _fit(self, text: str, meaning: Floats) -> tuple[Detector, Correction | None]:
        """Where there is no view to choose first, fold the correction in, and scan only once."""
        words = self._index.learner.fit(meaning)
        correction = self._learn(phrase_key(text), lambda rows: rows.by_detector(words), [text])
        if correction is None or len(self._index.tiles.ids):
            return words, correction
        trust, turn = correction.trust, correction.detector
        return Detector(trust * words.weights + turn.weights, trust * words.bias + turn.bias), None

    def _learn(
        self,
        key: int,
        score: _Score,
        phrases: Iterable[str] = (),
        *,
        learned: int = 0,
        after_id: int = 0,
    ) -> Correction | None:
        """Learn from the verdicts that `score` does not reflect yet."""
        # Spellings of a phrase share their verdicts, but each has scores of its own to correct.
        index, spelt = self._index, (key, frozenset(phrases))
        if spelt not in index.corrections:
            ids, right = index.verdicts.on(key).examples(after_id=after_id, limit=MAX_EXAMPLES)
            usable = index.vectors.encoded[ids]
            if not usable.any() or not len(index.sample_ids):
                return None
            photos, said = self._best_views(score, index.sample_ids)
            judged = self._best_views(score, ids[usable])
            index.corrections[spelt] = adapt(
                index.sample, said, *judged, right[usable], learned=learned, photos=photos
            )
        return index.corrections[spelt]

    def _best_views(self, score: _Score, ids: Ids) -> tuple[Floats, Floats]:
        """Give the vector and the log-odds of the view that each photo is ranked by."""
        rows = Pictures(self._index, ids, self._index.vectors.get(ids))
        scores, views = score(rows)
        return rows.vectors(views), to_logits(scores)

    def _judged(self, scores: Scores, key: int, rows: Rows) -> Scores:
        judged = self._index.verdicts.on(key)
        if not len(judged.rows):
            return scores
        verdicts = Verdict.UP, Verdict.DOWN, Verdict.WRONG
        return overrule(scores, *(rows.of(judged.photos(each)) for each in verdicts))
