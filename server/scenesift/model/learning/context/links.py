"""A joint model of the detectors' mistakes: how a surprise about one concept moves another."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator

from scenesift.model.learning.context.model import probabilities
from scenesift.model.learning.scorers import floats
from scenesift.model.learning.solver import Doubles, log_loss, minimise
from scenesift.model.learning.words import Floats

# Standard deviations of the priors, in log-odds.
SLOPE_FREEDOM, BIAS_FREEDOM = 0.25, 1.5


def _losses(logits: Floats, labels: Floats) -> Floats:
    """Each cell's cross-entropy, which is 0 where the label is unknown."""
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    return floats(np.nan_to_num(softplus - labels * logits, copy=False))


def _surprises(logits: Floats, labels: Floats) -> Floats:
    return np.nan_to_num(labels - probabilities(logits), copy=False)


def correction(logits: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """Return a slope and a bias for each concept's log-odds, shrunk toward changing nothing."""
    slope, bias = np.ones(logits.shape[1], np.float32), np.zeros(logits.shape[1], np.float32)
    for concept, known in enumerate(~np.isnan(labels.T)):
        given = logits[known, concept]
        design = floats([given * SLOPE_FREEDOM, np.full(len(given), BIAS_FREEDOM)]).T
        steeper, higher = minimise(design, log_loss(labels[known, concept], offsets=given))
        slope[concept], bias[concept] = 1 + steeper * SLOPE_FREEDOM, higher * BIAS_FREEDOM
    return slope, bias


class SurpriseLinks(BaseEstimator):
    """Logistic regression of each concept on the others' surprises, over its own log-odds.

    An unknown label is no surprise. The links start at `prior`, and the labels may add a multiple
    of each of `patterns`, which all pairs learn together, and a change for each pair, which is the
    same both ways. `freedom` is the standard deviation of that change.
    """

    def __init__(self, prior: Floats, patterns: Floats, freedom: Floats) -> None:
        self.prior = prior
        self.patterns = patterns
        self.freedom = freedom

    def fit(self, X: Floats, Y: Floats) -> Self:
        surprises, count = _surprises(X, Y), X.shape[1]
        apart = 1 - np.eye(count, dtype=np.float32)
        patterns = floats(self.patterns * apart).reshape(-1, count**2)
        half = floats(self.freedom * apart / np.sqrt(2))

        def links(x: Floats) -> Floats:
            shared = (x[: len(patterns)] @ patterns).reshape(count, count)
            pairs = x[len(patterns) :].reshape(count, count)
            return floats(self.prior + shared + half * (pairs + pairs.T))

        def objective(x: Doubles) -> tuple[float, Doubles]:
            moved = X + surprises @ links(floats(x))
            # Halved, since each pair of labels is counted from both ends.
            total = _losses(moved, Y).sum(dtype=float) / 2
            slopes = surprises.T @ _surprises(moved, Y) / -2
            by_pair = half * (slopes + slopes.T)
            gradient = np.concatenate([patterns @ slopes.ravel(), by_pair.ravel()])
            return float(total + x @ x / 2), gradient + x

        start, options = np.zeros(len(patterns) + count**2), {"maxiter": 40, "ftol": 1e-5}
        best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
        self.links_ = links(floats(best.x))
        return self

    def gains(self, X: Floats, Y: Floats) -> Floats:
        """Return how much the links lower each label's cross-entropy, given the photo's others."""
        return _losses(X, Y) - _losses(X + _surprises(X, Y) @ self.links_, Y)
