"""The background work that trains a concept's detector from its labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.model.features.features import Features
from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.pooling import handicap
from scenesift.model.learning.words import Detector, Floats
from scenesift.model.library.content.tiles import best_views, look_closer
from scenesift.model.library.content.tiling import hasten_labelled
from scenesift.model.library.content.vectors import load_vectors, unpack, whole_frames
from scenesift.model.library.database import Database
from scenesift.model.library.knowledge import detectors, trainings
from scenesift.model.library.media.parts import TILES
from scenesift.model.library.schema import Concept, DetectorVersion, Feedback, Label, Task, Vector
from scenesift.model.library.work import tasks
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.scan import to_scores
from scenesift.model.retrieval.sample import load_sample
from scenesift.model.retrieval.teaching.held_out import HeldOut
from scenesift.model.retrieval.teaching.trained_scores import Trained, put_in_service, score_all


@dataclass(frozen=True)
class _Decision:
    """`new` is a version to put in service. With neither, the concept keeps what it has."""

    reason: str
    new: DetectorVersion | None = None
    back_to_words: bool = False


class Trainer:
    def __init__(
        self, database: Database, features: Features, meanings: Callable[[], Meanings]
    ) -> None:
        self._database, self._features, self._meanings = database, features, meanings

    def train_next(self) -> None:
        with self._database.writing() as db:
            batch = tasks.claim(db, tasks.Kind.TRAIN, limit=1)
            serving = detectors.in_service(db)
        for task in batch:
            self._train(task, serving.get(task.concept_id or 0))

    def _train(self, task: Task, serving: DetectorVersion | None) -> None:
        decision = self._decide(task.concept_id or 0)
        models = [Trained.load(decision.new, self._features)] if decision.new else []
        scored = score_all(self._database, models) if models else []
        with self._database.writing() as db:
            if not tasks.finish(db, [task]):
                return
            concept = db.get_one(Concept, task.concept_id)
            latest, reason = detectors.in_service(db).get(concept.id), decision.reason
            if (latest and latest.id) != (serving and serving.id):
                reason = "Another version was put in service meanwhile, and stays."
            elif decision.new:
                put_in_service(db, detectors.add_version(db, decision.new), *scored)
            elif decision.back_to_words and latest:
                detectors.activate(db, concept.id, None)
            trainings.record_result(db, task, concept, reason)
            tasks.schedule_context(db)
            hasten_labelled(db, concept.id)

    def _decide(self, concept_id: int) -> _Decision:
        # scikit-learn takes a second to import, which a worker that only imports photos is spared.
        from scenesift.model.learning.training import train_concept

        extractor = self._features.for_training
        with self._database.reading() as db:
            concept, serving = db.get(Concept, concept_id), detectors.in_service(db).get(concept_id)
            if concept is None:
                return _Decision("The concept was deleted.")
            is_ours = serving is not None and not serving.imported
            serving_model = serving and serving.model
            ids, vectors, present = self._labelled(db, concept_id)
            if not len(ids):
                return _Decision("It has no labels to learn from.", back_to_words=is_ours)
            last_feedback_id = db.scalar(select(func.max(Feedback.id))) or 0
            sample, photos = load_sample(db, extractor)
            words, views = self._words(concept, photos), np.zeros(len(ids), np.uint8)
            if words:
                # A yes is taught by the view that shows it best, and a no by the most misleading.
                vectors, views = best_views(db, extractor, ids, vectors, words.logits)
            gift = (
                None if is_ours or serving is None else self._score_gift(db, serving, ids, present)
            )
        comparable = serving and is_ours and serving.extractor == extractor.name
        training = train_concept(
            vectors,
            present,
            words=words,
            background=photos[~np.isin(sample, ids)],
            incumbent=serving.recipe if serving and comparable else None,
        )
        if gift is not None and training.summary["held_out"].get(training.recipe, -1) < gift:
            return _Decision("The imported detector stays: these labels do not show a better one.")
        if training.detector is None:
            return _Decision(training.reason, back_to_words=True)
        new = DetectorVersion(
            concept_id=concept_id,
            extractor=extractor.name,
            recipe=training.recipe,
            reason=training.reason,
            summary=training.summary,
            model=training.detector.to_bytes(),
            last_feedback_id=last_feedback_id,
        )
        if training.held_out is not None:
            logits = training.held_out - handicap(TILES) * (views > 0)
            new.held_out = HeldOut.pack(ids, to_scores(logits))
        is_same = serving_model == new.model
        return _Decision(training.reason, None if is_same else new)

    def _labelled(self, db: Session, concept_id: int) -> tuple[Ids, Floats, Mask]:
        extractor = self._features.for_training
        query = select(Label.photo_id, Vector.data, Label.present).join(
            Vector, Vector.photo_id == Label.photo_id
        )
        query = query.where(
            Label.concept_id == concept_id, Label.present.is_not(None), whole_frames(extractor)
        )
        rows = db.execute(query.order_by(Label.photo_id)).all()
        ids, present = [row.photo_id for row in rows], [row.present for row in rows]
        vectors = unpack((row.data for row in rows), extractor)
        return np.array(ids, np.int64), vectors, np.array(present, bool)

    def _words(self, concept: Concept, sample: Floats) -> Detector | None:
        if self._features.train_on_classic:
            return None
        meanings = self._meanings()
        return meanings.learner(sample).fit(meanings.of_concept(concept))

    def _score_gift(self, db: Session, version: DetectorVersion, ids: Ids, present: Mask) -> float:
        """Measure an imported detector on these labels, all of which are held out from it."""
        trained = Trained.load(version, self._features)
        found, vectors = load_vectors(db, trained.extractor, ids.tolist())
        logits, _ = look_closer(db, trained.extractor, found, vectors, [trained.model.logits])
        return average_precision(present[np.searchsorted(ids, found)], logits[0])
