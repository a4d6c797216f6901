"""Every photo's score for every concept: from its words or its detector, under its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from scenesift.model.features.features import Features
from scenesift.model.learning.pooling import Views
from scenesift.model.learning.words import Detector, Floats, WordsLearner
from scenesift.model.library.content.tiles import BLOCK_FRAMES
from scenesift.model.library.content.vectors import BLOCK_PHOTOS
from scenesift.model.library.knowledge import concepts, detectors
from scenesift.model.library.schema import Label
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.memory.columns import Ids, Mask, grown
from scenesift.model.retrieval.memory.context import LiveContext
from scenesift.model.retrieval.memory.scan import CONFIRMED, DENIED, NO_SCORE, Scores, VectorTable
from scenesift.model.retrieval.memory.tile_table import TileTable
from scenesift.model.retrieval.teaching.trained_scores import Trained, load_blocks, score_missing


@dataclass
class ScoredConcept:
    """`estimates` are the detector's own scores. `scores` has labels and context laid over them."""

    id: int
    detector: Detector | Trained
    # What the scores were made from. While it is the same, they need not be made again.
    basis: object
    estimates: Scores
    # The view that each estimate comes from. It means nothing for a photo with no tiles.
    views: Views
    scores: Scores
    # How many labels the detector has learned from, and up to which verdict.
    learned: int = 0
    last_feedback_id: int = 0
    names: list[tuple[str, ...]] = field(default_factory=list)


def _table(columns: Sequence[Scores], ids: Ids) -> Scores:
    return np.array([each[ids] for each in columns], np.int16).reshape(len(columns), len(ids)).T


class ConceptScores:
    def __init__(
        self, features: Features, meanings: Meanings, vectors: VectorTable, tiles: TileTable
    ) -> None:
        self._features, self._meanings = features, meanings
        self._vectors, self._tiles = vectors, tiles
        self._context = LiveContext()
        # The photos that a person has answered a question about.
        self._answered: Mask = np.zeros(0, bool)
        self.by_name: dict[str, ScoredConcept] = {}
        self.names: dict[tuple[str, ...], str] = {}

    def update_photos(self, db: Session, changed: Ids, is_changed: ColumnElement[bool]) -> None:
        """Score the changed photos again. `is_changed` picks their labels."""
        listed, rows = list(self.by_name.values()), len(self._vectors.encoded)
        self._answered = grown(self._answered, rows)
        self._answered[changed] = False
        are_many = len(changed) > BLOCK_PHOTOS or len(self._tiles.among(changed)) > BLOCK_FRAMES
        for concept in listed:
            concept.estimates, concept.views = (
                grown(concept.estimates, rows),
                grown(concept.views, rows),
            )
            concept.scores = grown(concept.scores, rows)
            concept.estimates[changed] = concept.scores[changed] = NO_SCORE
            # After a long import, workers have scored most of these already.
            if isinstance(concept.detector, Trained) and are_many:
                stored, views = load_blocks(db, concept.detector, rows)
                concept.estimates[changed], concept.views[changed] = stored[changed], views[changed]
        self._score(db, listed, np.sort(changed))
        self._overlay_labels(db, listed, is_changed)
        self._apply_context(changed[self._answered[changed]])

    def update_concepts(self, db: Session, learner: WordsLearner) -> None:
        """Follow edits, new detectors and a new learner, scoring only the concepts they touch."""
        rows, listed = len(self._vectors.encoded), concepts.list_concepts(db)
        serving, known = detectors.in_service(db), {c.id: c for c in self.by_name.values()}
        fresh = []
        for concept in listed:
            version = serving.get(concept.id)
            basis = (
                version.id
                if version
                else (concept.name, concept.synonyms, concept.descriptions, learner)
            )
            if concept.id in known and known[concept.id].basis == basis:
                continue
            blank = np.full(rows, NO_SCORE, np.int16)
            if version:
                trained = Trained.load(version, self._features)
                stored, learned = load_blocks(db, trained, rows), detectors.count_labels(version)
                taught = learned, version.last_feedback_id
                fresh.append(ScoredConcept(concept.id, trained, basis, *stored, blank, *taught))
            else:
                words = learner.fit(self._meanings.of_concept(concept))
                views = np.zeros(rows, np.uint8)
                fresh.append(ScoredConcept(concept.id, words, basis, blank.copy(), views, blank))
        self._score(db, fresh, np.flatnonzero(self._vectors.encoded))
        self._overlay_labels(db, fresh, Label.concept_id.in_([each.id for each in fresh]))
        known |= {each.id: each for each in fresh}
        self.by_name = {concept.name: known[concept.id] for concept in listed}
        self.names = {words: c.name for words, c in concepts.by_words(listed).items()}
        for name, scored in self.by_name.items():
            scored.names = [words for words, owner in self.names.items() if owner == name]
        self._context.follow(db, [concept.id for concept in listed])
        answered = np.flatnonzero(self._answered)
        if len(known) > len(listed):
            # A deleted concept may have taken a photo's only answer with it.
            self.update_photos(db, answered, true())
        else:
            self._apply_context(answered)

    def _score(self, db: Session, listed: Sequence[ScoredConcept], ids: Ids) -> None:
        worded = [(c, c.detector) for c in listed if isinstance(c.detector, Detector)]
        words, at = [detector for _, detector in worded], self._tiles.among(ids)
        rows = self._vectors.score(words, ids)
        rows[:, at], views = self._tiles.pool(words, ids[at], rows[:, at])
        for (concept, _), row, its_views in zip(worded, rows, views, strict=True):
            concept.estimates[ids] = concept.scores[ids] = row
            concept.views[ids[at]] = its_views
        trained = [(c, c.detector) for c in listed if isinstance(c.detector, Trained)]
        score_missing(db, ids, [(detector, c.estimates, c.views) for c, detector in trained])
        for concept, detector in trained:
            row = detector.held_out.laid_over(ids, concept.estimates[ids])
            concept.estimates[ids] = concept.scores[ids] = row

    def _overlay_labels(
        self, db: Session, listed: Sequence[ScoredConcept], wanted: ColumnElement[bool]
    ) -> None:
        scores = {concept.id: concept.scores for concept in listed}
        if not scores:
            return
        labels = select(Label.concept_id, Label.photo_id, Label.present, Label.answered)
        labels = labels.where(wanted, Label.present.is_not(None))
        for concept_id, photo_id, present, answered in db.connection().execute(labels):
            if concept_id in scores:
                scores[concept_id][photo_id] = CONFIRMED if present else DENIED
            if answered:
                self._answered[photo_id] = True

    def _apply_context(self, ids: Ids) -> None:
        if len(ids) and self.by_name:
            moved = self._context.update(self._estimates(ids), self.table(ids))
            for concept, column in zip(self.by_name.values(), moved.T, strict=True):
                concept.scores[ids] = column

    def _estimates(self, ids: Ids) -> Scores:
        return _table([concept.estimates for concept in self.by_name.values()], ids)

    def table(self, ids: Ids) -> Scores:
        """Give a row for each photo and a column for each concept."""
        return _table([concept.scores for concept in self.by_name.values()], ids)

    def worth_asking(self, ids: Ids) -> Floats:
        """Give such a table of what each question is worth: -inf where it cannot be asked."""
        return self._context.worth(self._estimates(ids), self.table(ids))
