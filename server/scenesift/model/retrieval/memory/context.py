"""The stored context model, applied to the concepts that a collection has now."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.model.learning.context.model import Context
from scenesift.model.learning.words import Floats
from scenesift.model.library.schema import ContextModel
from scenesift.model.retrieval.memory.scan import (
    CONFIRMED,
    NO_SCORE,
    Scores,
    is_label,
    to_logits,
    to_scores,
)

# Stands in for a concept that was deleted since the model was trained.
_ABSENT_LOGITS = -10


def _answers(scores: Scores) -> Floats:
    return np.where(is_label(scores), scores == CONFIRMED, np.float32(np.nan))


class LiveContext:
    """Tables have a row for each photo and a column for each concept.

    `estimates` are the detectors' own scores, and `scores` the same with labels laid over them.
    """

    def __init__(self) -> None:
        self._id: int | None = None
        self._model, self._concept_ids = Context.independent(0), list[int]()
        self._ours, self._theirs = list[int](), list[int]()

    def follow(self, db: Session, concept_ids: Sequence[int]) -> None:
        stored = db.scalar(select(ContextModel))
        if stored and stored.id != self._id:
            self._id, self._concept_ids = stored.id, stored.concept_ids
            self._model = Context.from_bytes(stored.model)
        known = {id_: column for column, id_ in enumerate(self._concept_ids)}
        self._ours = [column for column, id_ in enumerate(concept_ids) if id_ in known]
        self._theirs = [known[id_] for id_ in concept_ids if id_ in known]

    def _inputs(self, estimates: Scores, scores: Scores) -> tuple[Floats, Floats]:
        shape = len(estimates), len(self._concept_ids)
        logits, answers = np.full(shape, _ABSENT_LOGITS, "f4"), np.full(shape, np.nan, "f4")
        logits[:, self._theirs] = to_logits(estimates[:, self._ours])
        answers[:, self._theirs] = _answers(scores[:, self._ours])
        return logits, answers

    def update(self, estimates: Scores, scores: Scores) -> Scores:
        """Move each photo's unlabelled concepts by what its labels imply."""
        moved = estimates.copy()
        if self._ours:
            logits, answers = self._inputs(estimates, scores)
            shifts = (self._model.update(logits, answers) - logits)[:, self._theirs]
            before = estimates[:, self._ours]
            moved[:, self._ours] = np.where(shifts, to_scores(to_logits(before) + shifts), before)
        return np.where(is_label(scores) | (estimates == NO_SCORE), scores, moved)

    def worth(self, estimates: Scores, scores: Scores) -> Floats:
        """Say how much each concept is worth asking next: -inf where it cannot be asked."""
        alone = Context.independent(estimates.shape[1])
        worth = alone.worth(to_logits(estimates), _answers(scores))
        if self._ours:
            together = self._model.worth(*self._inputs(estimates, scores))
            worth[:, self._ours] = together[:, self._theirs]
        worth[estimates == NO_SCORE] = -np.inf
        return worth
