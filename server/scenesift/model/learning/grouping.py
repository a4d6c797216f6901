"""Hidden coherent feature groups: Yang et al., Eqs. (1) to (7)."""

from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from scenesift.model.learning.scorers import Indices, floats
from scenesift.model.learning.words import Floats

Correlation: TypeAlias = Literal["pearson", "spearman"]

# With less damping, the messages swing for ever at a preference as low as the paper's.
_DAMPING = np.float32(0.9)
_MAX_ROUNDS, _STEADY_ROUNDS = 300, 15


def pearson(vectors: Floats) -> Floats:
    """Eq. (1), for every pair of columns. A constant column correlates with no other."""
    varied = np.ptp(vectors, axis=0) > 0
    centred = (vectors - vectors.mean(axis=0)) * varied
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), np.float32(1e-20))
    matrix = floats(unit.T @ unit)
    np.fill_diagonal(matrix, 1)
    return matrix


def spearman(vectors: Floats) -> Floats:
    """Eq. (2). Tied values share the mean of their ranks."""
    return pearson(floats(rankdata(vectors, axis=0)))


def responsibilities(similarity: Floats, availability: Floats) -> Floats:
    """Eq. (4). Row j says how well each feature would serve as j's exemplar."""
    rows = np.arange(len(similarity))
    offers = similarity + availability
    best = offers.argmax(axis=1)
    result: Floats = similarity - offers[rows, best][:, None]
    offers[rows, best] = -np.inf
    result[rows, best] = similarity[rows, best] - offers.max(axis=1)
    return result


def availabilities(responsibility: Floats) -> Floats:
    """Eq. (5), with Eq. (6) on the diagonal. Column k is what k offers each feature."""
    support = np.maximum(responsibility, 0)
    np.fill_diagonal(support, 0)
    total = support.sum(axis=0)
    result: Floats = np.subtract(responsibility.diagonal() + total, support, out=support)
    np.minimum(result, 0, out=result)
    np.fill_diagonal(result, total)
    return result


def choose_exemplars(evidence: Floats) -> Indices:
    """Eq. (7), where `evidence` is responsibility plus availability.

    Only features that choose themselves may be chosen, so the result is a partition even if the
    messages have not settled.
    """
    leaders = np.flatnonzero(evidence.diagonal() > 0)
    exemplars: Indices = leaders[evidence[:, leaders].argmax(axis=1)]
    exemplars[leaders] = leaders
    return exemplars


def propagate_affinity(correlation: Floats, preference: float) -> Indices:
    """Return each feature's exemplar. Similarity is correlation, by Eq. (3).

    The messages may never settle, or rest for a while with every feature on its own. So the
    answer is the round with the highest total similarity, and at worst a single group.
    """
    if len(correlation) == 1:
        return np.zeros(1, np.int64)
    similarity = correlation.copy()
    # Twin features would take turns as exemplar for ever, so the earlier is slightly preferred.
    np.fill_diagonal(similarity, preference - np.linspace(0, 1e-3, len(similarity)))
    responsibility, availability = np.zeros_like(similarity), np.zeros_like(similarity)
    features = np.arange(len(similarity))
    best = np.full(len(similarity), similarity.sum(axis=0).argmax())
    alone = record = similarity[features, best].sum()
    exemplars, steady = best, 0
    for _ in range(_MAX_ROUNDS):
        _damp(responsibility, responsibilities(similarity, availability))
        _damp(availability, availabilities(responsibility))
        if not (responsibility.diagonal() + availability.diagonal() > 0).any():
            continue
        before, exemplars = exemplars, choose_exemplars(responsibility + availability)
        worth = similarity[features, exemplars].sum()
        if worth > record:
            best, record = exemplars, worth
        steady = steady + 1 if worth >= alone and (exemplars == before).all() else 0
        if steady == _STEADY_ROUNDS:
            break
    return best


def _damp(old: Floats, new: Floats) -> None:
    old -= new
    old *= _DAMPING
    old += new


class FeatureGrouper(BaseEstimator):
    """Groups the features that vary together in the photos that show a concept.

    `groups_` lists each group's columns, largest first, and `exemplars_` each column's exemplar.
    """

    def __init__(self, correlation: Correlation = "pearson", preference: float = -10) -> None:
        self.correlation = correlation
        self.preference = preference

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        vectors, labels = validate_data(self, X, y, dtype=np.float32, y_numeric=True)
        correlate = {"pearson": pearson, "spearman": spearman}[self.correlation]
        self.correlation_ = correlate(vectors[labels == np.unique(labels)[-1]])
        self.exemplars_ = propagate_affinity(self.correlation_, self.preference)
        groups = [np.flatnonzero(self.exemplars_ == each) for each in np.unique(self.exemplars_)]
        self.groups_ = sorted(groups, key=len, reverse=True)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
