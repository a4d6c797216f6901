"""Regularised linear models, fitted in time proportional to the number of photos."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit

from scenesift.model.learning.scorers import floats
from scenesift.model.learning.words import Floats

Doubles: TypeAlias = NDArray[np.float64]
Loss: TypeAlias = Callable[[Doubles], tuple[float, Doubles]]
"""From the photos' scores to their total loss, and its slope in each score."""


def log_loss(targets: ArrayLike, weights: ArrayLike = 1, offsets: ArrayLike = 0) -> Loss:
    """Cross-entropy of scores plus `offsets`, as log-odds, with `targets` between 0 and 1."""
    wanted, weight, offset = (np.asarray(each, float) for each in (targets, weights, offsets))

    def loss(scores: Doubles) -> tuple[float, Doubles]:
        logits = scores + offset
        total = (weight * (np.logaddexp(0, logits) - wanted * logits)).sum()
        return float(total), weight * (expit(logits) - wanted)

    return loss


def minimise(design: Floats, loss: Loss) -> Floats:
    """Return the weights w that minimise loss(design @ w) + |w|² / 2."""

    def objective(weights: Doubles) -> tuple[float, Doubles]:
        total, slopes = loss((design @ floats(weights)).astype(float))
        return total + float(weights @ weights) / 2, floats(slopes) @ design + weights

    start = np.zeros(design.shape[1])
    options = {"maxiter": 100, "ftol": 1e-4}
    return floats(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)
