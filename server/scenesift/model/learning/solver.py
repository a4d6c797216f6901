"""Regularised linear models, fitted in time proportional to the number of photos.

Searches fit these too, and cannot wait for SciPy to load.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenesift.model.learning.scorers import floats
from scenesift.model.learning.words import Floats

Doubles: TypeAlias = NDArray[np.float64]
Fit: TypeAlias = tuple[float, Doubles, Doubles]
"""The photos' total loss, its slope in each score, and its curvature there, never negative."""
Loss: TypeAlias = Callable[[Doubles], Fit]

_MOST_STEPS, _MOST_TURNS, _MOST_HALVINGS = 30, 20, 20
# As shares of the loss, and of the gradient's squared length.
_SMALL_GAIN, _SMALL_RESIDUAL = 1e-4, 1e-2
# Past this many photos, a fit this many times rougher ranks as well and is quicker.
_MANY, _ROUGHER = 5000, 20


def expit(logits: ArrayLike) -> Doubles:
    return np.asarray((1 + np.tanh(np.asarray(logits, float) / 2)) / 2)


def log_loss(targets: ArrayLike, weights: ArrayLike = 1, offsets: ArrayLike = 0) -> Loss:
    """Cross-entropy of scores plus `offsets`, as log-odds, with `targets` between 0 and 1."""
    wanted, weight, offset = (np.asarray(each, float) for each in (targets, weights, offsets))

    def loss(scores: Doubles) -> Fit:
        logits = scores + offset
        chance = expit(logits)
        each = np.maximum(logits, 0) - np.log(np.maximum(chance, 1 - chance)) - wanted * logits
        return (
            float((weight * each).sum()),
            weight * (chance - wanted),
            weight * chance * (1 - chance),
        )

    return loss


def _newton_step(design: Floats, curvatures: Floats, gradient: Floats, slack: float) -> Floats:
    """Solve for the step roughly, by conjugate gradients, without forming the Hessian."""
    step, residual, direction = np.zeros_like(gradient), -gradient, -gradient
    left = first = gradient @ gradient
    for _ in range(_MOST_TURNS):
        if left <= slack * _SMALL_RESIDUAL * first:
            break
        bent = (curvatures * (design @ direction)) @ design + direction
        length = left / (direction @ bent)
        step, residual = step + length * direction, residual - length * bent
        before, left = left, residual @ residual
        direction = residual + left / before * direction
    return step


def minimise(design: Floats, loss: Loss) -> Floats:
    """Return the weights w that minimise loss(design @ w) + |w|² / 2, by Newton's method."""
    weights = np.zeros(design.shape[1], np.float32)
    slack = _ROUGHER if len(design) > _MANY else 1
    least, slopes, curvatures = loss(np.zeros(len(design)))
    for _ in range(_MOST_STEPS):
        step = _newton_step(design, floats(curvatures), floats(slopes) @ design + weights, slack)
        for _ in range(_MOST_HALVINGS):
            tried = weights + step
            total, slopes, curvatures = loss((design @ tried).astype(float))
            total += float(tried @ tried) / 2
            if total <= least:
                break
            step /= 2
        else:
            break
        weights, gain, least = tried, least - total, total
        if gain <= slack * _SMALL_GAIN * least:
            break
    return weights
