"""The classifier by multiple correspondence analysis."""

import numpy as np

from scenesift.model.learning.base import ConceptClassifier
from scenesift.model.learning.scorers import Flags, Intervals, floats
from scenesift.model.learning.words import Floats


def equal_count_edges(vectors: Floats, intervals: int) -> Floats:
    """Cut each column into intervals that hold about as many photos each."""
    places = (np.arange(1, intervals) * len(vectors) - 1) // intervals
    return np.sort(np.ascontiguousarray(vectors.T), axis=1).T[places]


def interval_correlations(vectors: Floats, present: Flags, edges: Floats) -> Floats:
    """Return the cosine between each interval and the concept, in the space of an MCA.

    Over all of that space's dimensions, the cosine is the phi correlation of "falls in the
    interval" with "shows the concept", which comes straight from counts.
    """

    def counts(rows: Floats) -> Floats:
        above = [np.count_nonzero(rows > edge, axis=0) for edge in edges]
        return floats(-np.diff(above, axis=0, prepend=len(rows), append=0))

    inside, both = counts(vectors) / len(vectors), counts(vectors[present]) / len(vectors)
    rate = present.mean()
    spread = np.sqrt(inside * (1 - inside) * rate * (1 - rate))
    return floats(np.where(spread > 0, (both - inside * rate) / np.maximum(spread, 1e-12), 0))


class McaClassifier(ConceptClassifier):
    """A photo's score is the sum of the weights of the intervals that its features fall in.

    Intervals of equal counts, and their number, are our choices.
    """

    def __init__(self, intervals: int = 5) -> None:
        self.intervals = intervals

    def learn(self, vectors: Floats, present: Flags) -> Intervals:
        edges = equal_count_edges(vectors, self.intervals)
        return Intervals(edges, interval_correlations(vectors, present, edges))
