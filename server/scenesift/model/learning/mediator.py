"""The Markov model mediator of Yang et al.'s "User Feedback Mechanism"."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Mediator:
    """Learns from approvals, each a photo and the number of the pattern that it belongs to.

    These are the ones of Eq. (9)'s P. A pattern that occurred twice comes under two numbers, which
    sums to the same as AC = 2. AF grows with the square of the photos, so it is never formed.
    Results run parallel to `photos`, the distinct photos in order.
    """

    def __init__(self, photos: ArrayLike, patterns: ArrayLike) -> None:
        self.photos, self._rows = np.unique(np.asarray(photos, np.int64), return_inverse=True)
        self._patterns = np.asarray(patterns, np.int64)
        self._row_sums = self.frequency(np.ones(len(self.photos)))
        self.initial = np.bincount(self._rows) / max(len(self._rows), 1)
        """π: each photo's share of all occurrences."""

    def frequency(self, weights: ArrayLike) -> NDArray[np.float64]:
        """Return AF·v, as P(Pᵀv)."""
        of_patterns = np.bincount(self._patterns, np.asarray(weights, float)[self._rows])
        return np.asarray(np.bincount(self._rows, of_patterns[self._patterns]), float)

    def affinity(self, approved: ArrayLike) -> NDArray[np.float64]:
        """Return A·v: the chance that one step from each photo lands on an approved one."""
        return self.frequency(np.isin(self.photos, approved)) / self._row_sums
