"""The photos that a query is scored over: all of them, or a few more exactly."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from scenesift.model.learning.words import Detector, Floats
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.concept_scores import ScoredConcept
from scenesift.model.retrieval.memory.scan import Scores, VectorTable, is_label, to_scores


class Rows(Protocol):
    def __len__(self) -> int: ...

    def of(self, photo_ids: Ids) -> Ids:
        """Give the rows of those photos that are here, for what is known of them to be applied."""

    def by_detector(self, detector: Detector) -> Scores: ...

    def by_concept(self, concept: ScoredConcept) -> Scores: ...


@dataclass(frozen=True)
class Everything:
    """A row for every id, of which only the wanted need be right."""

    table: VectorTable
    wanted: Mask

    def __len__(self) -> int:
        return len(self.wanted)

    def of(self, photo_ids: Ids) -> Ids:
        return photo_ids

    def by_detector(self, detector: Detector) -> Scores:
        return self.table.score_where(detector, self.wanted)

    def by_concept(self, concept: ScoredConcept) -> Scores:
        return concept.scores


@dataclass(frozen=True)
class Few:
    """Some photos, with their unrounded vectors."""

    ids: Ids
    vectors: Floats

    def __len__(self) -> int:
        return len(self.ids)

    def of(self, photo_ids: Ids) -> Ids:
        return np.flatnonzero(np.isin(self.ids, photo_ids))

    def by_detector(self, detector: Detector) -> Scores:
        return to_scores(detector.logits(self.vectors))

    def by_concept(self, concept: ScoredConcept) -> Scores:
        scores = concept.scores[self.ids]
        if not isinstance(concept.detector, Detector):
            return scores
        is_known = is_label(scores) | (scores != concept.estimates[self.ids])
        return np.where(is_known, scores, self.by_detector(concept.detector))


class Pictures(Few):
    """Some photos as their pixels alone are judged, with no text, label or verdict."""

    def of(self, photo_ids: Ids) -> Ids:
        return photo_ids[:0]

    def by_concept(self, concept: ScoredConcept) -> Scores:
        return concept.estimates[self.ids]
