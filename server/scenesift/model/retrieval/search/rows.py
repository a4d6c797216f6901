"""The photos that a query is scored over: all of them, or a few more exactly."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from scenesift.model.learning.pooling import Views
from scenesift.model.learning.words import Detector, Floats
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.concept_scores import ScoredConcept
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import Scores, is_label, to_scores


class Seen(NamedTuple):
    """A score for each row, and for each of `Rows.tiled` the view that it comes from."""

    scores: Scores
    views: Views


class Rows(ABC):
    """`tiled` are the rows that have tiles, and `tiled_ids` their photos."""

    def __init__(self, index: Index, tiled: Ids, tiled_ids: Ids) -> None:
        self._index, self.tiled, self.tiled_ids = index, tiled, tiled_ids

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def of(self, photo_ids: Ids) -> Ids:
        """Give the rows of those photos that are here, for what is known of them to be applied."""

    @abstractmethod
    def _by_whole_frames(self, detector: Detector) -> Scores: ...

    @abstractmethod
    def _by_concept(self, concept: ScoredConcept) -> Scores: ...

    def by_concept(self, concept: ScoredConcept) -> Seen:
        return Seen(self._by_concept(concept), concept.views[self.tiled_ids])

    def by_detector(self, detector: Detector) -> Seen:
        """Score each photo by its best view."""
        seen = self.as_whole_frames(self._by_whole_frames(detector))
        if len(self.tiled):
            seen.scores[self.tiled], seen.views[:] = self._index.tiles.scan(
                detector, self.tiled_ids, seen.scores[self.tiled]
            )
        return seen

    def by_views(self, detector: Detector, views: Views) -> Scores:
        """Score each photo by the view that something else chose."""
        scores, parts = self._by_whole_frames(detector), np.flatnonzero(views)
        if len(parts):
            ids = self.tiled_ids[parts]
            scores[self.tiled[parts]] = self._index.tiles.score(detector, ids, views[parts])
        return scores

    def as_whole_frames(self, scores: Scores) -> Seen:
        return Seen(scores, np.zeros(len(self.tiled), np.uint8))

    def lowest(self, first: Seen, second: Seen) -> Seen:
        """A tile is kept wherever either has one, since the whole frame points to nothing."""
        is_lower = first.scores[self.tiled] <= second.scores[self.tiled]
        is_first = (second.views == 0) | (is_lower & (first.views > 0))
        views = np.where(is_first, first.views, second.views)
        return Seen(np.minimum(first.scores, second.scores), views)

    def highest(self, first: Seen, second: Seen) -> Seen:
        is_first = first.scores[self.tiled] >= second.scores[self.tiled]
        views = np.where(is_first, first.views, second.views)
        return Seen(np.maximum(first.scores, second.scores), views)


class Everything(Rows):
    """A row for every id, of which only the wanted need be right."""

    def __init__(self, index: Index, wanted: Mask) -> None:
        tiled = index.tiles.ids[wanted[index.tiles.ids]]
        super().__init__(index, tiled, tiled)
        self._wanted = wanted

    def __len__(self) -> int:
        return len(self._wanted)

    def of(self, photo_ids: Ids) -> Ids:
        return photo_ids

    def _by_whole_frames(self, detector: Detector) -> Scores:
        return self._index.vectors.score_where(detector, self._wanted)

    def _by_concept(self, concept: ScoredConcept) -> Scores:
        return concept.scores


class Few(Rows):
    """Some photos, with their whole frames' unrounded vectors."""

    def __init__(self, index: Index, ids: Ids, vectors: Floats) -> None:
        tiled = index.tiles.among(ids)
        super().__init__(index, tiled, ids[tiled])
        self._ids, self._vectors = ids, vectors

    def __len__(self) -> int:
        return len(self._ids)

    def of(self, photo_ids: Ids) -> Ids:
        return np.flatnonzero(np.isin(self._ids, photo_ids, kind="table"))

    def _by_whole_frames(self, detector: Detector) -> Scores:
        return to_scores(detector.logits(self._vectors))

    def _by_concept(self, concept: ScoredConcept) -> Scores:
        scores = concept.scores[self._ids]
        if not isinstance(concept.detector, Detector):
            return scores
        is_known = is_label(scores) | (scores != concept.estimates[self._ids])
        is_known[self.tiled] |= concept.views[self.tiled_ids] > 0
        return np.where(is_known, scores, self._by_whole_frames(concept.detector))

    def vectors(self, views: Views) -> Floats:
        """Give the vector of each photo's view."""
        vectors, parts = self._vectors.copy(), np.flatnonzero(views)
        vectors[self.tiled[parts]] = self._index.tiles.get(self.tiled_ids[parts], views[parts])
        return vectors


class Pictures(Few):
    """Some photos as their pixels alone are judged, with no text, label or verdict."""

    def of(self, photo_ids: Ids) -> Ids:
        return photo_ids[:0]

    def _by_concept(self, concept: ScoredConcept) -> Scores:
        return concept.estimates[self._ids]
