"""Every photo's score for every concept: from its words or its detector, under its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from scenesift.model.features.features import Features
from scenesift.model.learning.words import Detector, WordsLearner
from scenesift.model.library import concepts, detectors
from scenesift.model.library.schema import Label
from scenesift.model.library.vectors import BLOCK_PHOTOS
from scenesift.model.retrieval.columns import Ids, grown
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.scan import CONFIRMED, DENIED, NO_SCORE, Scores, VectorTable
from scenesift.model.retrieval.trained_scores import Trained, load_blocks, score_missing


@dataclass
class ScoredConcept:
    id: int
    names: list[tuple[str, ...]]
    detector: Detector | Trained
    # What the scores were made from. While it is the same, they need not be made again.
    basis: object
    scores: Scores


class ConceptScores:
    def __init__(self, features: Features, meanings: Meanings, vectors: VectorTable) -> None:
        self._features, self._meanings, self._vectors = features, meanings, vectors
        self.by_name: dict[str, ScoredConcept] = {}
        self.names: dict[tuple[str, ...], str] = {}

    def update_photos(self, db: Session, changed: Ids, is_changed: ColumnElement[bool]) -> None:
        """Score the changed photos again. `is_changed` picks their labels."""
        listed = list(self.by_name.values())
        for concept in listed:
            concept.scores = grown(concept.scores, len(self._vectors.encoded))
            concept.scores[changed] = NO_SCORE
            # After a long import, workers have scored most of these already.
            if isinstance(concept.detector, Trained) and len(changed) > BLOCK_PHOTOS:
                stored = load_blocks(db, concept.detector, len(concept.scores))
                concept.scores[changed] = stored[changed]
        self._score(db, listed, np.sort(changed))
        self._overlay_labels(db, listed, is_changed)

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
            detector: Detector | Trained
            if version:
                detector = Trained.load(version, self._features)
                scores = load_blocks(db, detector, rows)
            else:
                detector = learner.fit(self._meanings.of_concept(concept))
                scores = np.full(rows, NO_SCORE, np.int16)
            fresh.append(ScoredConcept(concept.id, [], detector, basis, scores))
        self._score(db, fresh, np.flatnonzero(self._vectors.encoded))
        self._overlay_labels(db, fresh, Label.concept_id.in_([each.id for each in fresh]))
        known |= {each.id: each for each in fresh}
        self.by_name = {concept.name: known[concept.id] for concept in listed}
        self.names = {words: c.name for words, c in concepts.by_words(listed).items()}
        for name, scored in self.by_name.items():
            scored.names = [words for words, owner in self.names.items() if owner == name]

    def _score(self, db: Session, listed: Sequence[ScoredConcept], ids: Ids) -> None:
        worded = [(c, c.detector) for c in listed if isinstance(c.detector, Detector)]
        rows = self._vectors.score([detector for _, detector in worded], ids)
        for (concept, _), row in zip(worded, rows, strict=True):
            concept.scores[ids] = row
        trained = [
            (c, c.detector, c.scores[ids]) for c in listed if isinstance(c.detector, Trained)
        ]
        score_missing(db, ids, [(detector, row) for _, detector, row in trained])
        for concept, _, row in trained:
            concept.scores[ids] = row

    @staticmethod
    def _overlay_labels(
        db: Session, listed: Sequence[ScoredConcept], wanted: ColumnElement[bool]
    ) -> None:
        scores = {concept.id: concept.scores for concept in listed}
        if not scores:
            return
        labels = select(Label.concept_id, Label.photo_id, Label.present).where(wanted)
        for concept_id, photo_id, present in db.connection().execute(labels):
            if concept_id in scores and present is not None:
                scores[concept_id][photo_id] = CONFIRMED if present else DENIED

    def table(self, ids: Ids) -> Scores:
        """Give a row for each photo and a column for each concept."""
        rows = [concept.scores[ids] for concept in self.by_name.values()]
        return np.array(rows, np.int16).reshape(len(rows), len(ids)).T
