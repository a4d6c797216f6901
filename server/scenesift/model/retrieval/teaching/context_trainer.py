"""The background work that learns how concepts go together, once their detectors are trained."""

from collections.abc import Callable, Sequence

import numpy as np
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from scenesift.model.features.features import Features
from scenesift.model.learning.words import Floats
from scenesift.model.library.changes import announce_concepts
from scenesift.model.library.content.tiles import look_closer
from scenesift.model.library.content.vectors import load_vectors
from scenesift.model.library.database import Database
from scenesift.model.library.knowledge import concepts, detectors
from scenesift.model.library.schema import Concept, ContextModel, Label
from scenesift.model.library.work import tasks
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.scan import to_logits
from scenesift.model.retrieval.sample import load_sample, stored_sample
from scenesift.model.retrieval.teaching.trained_scores import Trained, scores_of

MOST_LABELLED, MOST_UNLABELLED = 5000, 2000


class ContextTrainer:
    def __init__(
        self, database: Database, features: Features, meanings: Callable[[], Meanings]
    ) -> None:
        self._database, self._features, self._meanings = database, features, meanings

    def train(self) -> None:
        from scenesift.model.learning.context.training import train_context

        with self._database.writing() as db:
            batch = tasks.claim(db, tasks.Kind.CONTEXT, limit=1000)
        if not batch:
            return
        with self._database.reading() as db:
            listed = concepts.list_concepts(db)
            logits, labels = self._gather(db, listed)
        model = train_context(logits, labels).to_bytes()
        with self._database.writing() as db:
            if tasks.finish(db, batch):
                db.execute(delete(ContextModel))
                db.add(ContextModel(concept_ids=[each.id for each in listed], model=model))
                announce_concepts(db)

    def _gather(self, db: Session, listed: Sequence[Concept]) -> tuple[Floats, Floats]:
        """Give the log-odds and labels of the most fully labelled photos, and of some others."""
        known = Label.present.is_not(None)
        fullest = select(Label.photo_id).where(known).group_by(Label.photo_id)
        fullest = fullest.order_by(func.count().desc(), Label.photo_id.desc()).limit(MOST_LABELLED)
        labelled, sample = db.scalars(fullest).all(), stored_sample(db)
        others = np.setdiff1d(sample, labelled)
        wanted = np.union1d(labelled, others[:: len(others) // MOST_UNLABELLED + 1]).astype(int)
        ids, vectors = load_vectors(db, self._features.encoder, wanted.tolist())
        labels = np.full((len(ids), len(listed)), np.nan, np.float32)
        rows = {id_: row for row, id_ in enumerate(ids.tolist())}
        columns = {concept.id: column for column, concept in enumerate(listed)}
        cells = select(Label.photo_id, Label.concept_id, Label.present)
        for photo_id, concept_id, present in db.execute(
            cells.where(known, Label.photo_id.in_(rows))
        ):
            labels[rows[photo_id], columns[concept_id]] = present
        return self._logits(db, listed, ids, vectors), labels

    def _logits(self, db: Session, listed: Sequence[Concept], ids: Ids, vectors: Floats) -> Floats:
        meanings, serving = self._meanings(), detectors.in_service(db)
        encoder = self._features.encoder
        learner = meanings.learner(load_sample(db, encoder)[1])
        logits = np.empty((len(ids), len(listed)), np.float32)
        worded = {}
        for column, concept in enumerate(listed):
            if version := serving.get(concept.id):
                trained = Trained.load(version, self._features)
                logits[:, column] = to_logits(scores_of(db, trained, ids))
            else:
                worded[column] = learner.fit(meanings.of_concept(concept)).logits
        if worded:
            logits[:, [*worded]] = look_closer(db, encoder, ids, vectors, [*worded.values()])[0].T
        return logits
