"""A logistic model that starts from a concept's words and moves as far as its labels justify."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import brentq
from scipy.special import expit

from scenesift.model.learning.base import ConceptClassifier
from scenesift.model.learning.scorers import Flags, Linear, floats
from scenesift.model.learning.solver import log_loss, minimise
from scenesift.model.learning.words import Detector, Floats

# Directions in which photos vary by more than this many average features are damped.
VARIANCE_FLOOR = 20.0
# Words are surer of themselves than they should be.
TRUST_IN_WORDS = 0.5
# Standard deviations of that trust and of the intercept, before any label.
TRUST_FREEDOM, INTERCEPT_FREEDOM = 0.1, 0.5
# What the model expects to find among the labels: shares of each class, then numbers of photos.
EXPECTED_OF_POSITIVES, EXPECTED_OF_NEGATIVES = 0.4, 0.2
EXPECTED_ANYWAY, MOST_MISTAKEN = 0.3, 1.0
# In log-odds, unless the labels show the words to be further out than that.
MOST_DOUBT = 1.0


@dataclass(frozen=True, eq=False)
class Spread:
    """How a collection's photos vary. `axes` maps a photo to about unit length around `mean`."""

    mean: Floats
    axes: Floats

    @classmethod
    def of(cls, photos: Floats) -> Self:
        mean = floats(photos.mean(axis=0, dtype=float))
        centred = photos - mean
        covariance = (centred.T @ centred).astype(float) / len(photos)
        variances = covariance.diagonal()
        floor = VARIANCE_FLOOR * (variances + variances.mean() / 100) + 1e-12
        root = cholesky(covariance + np.diag(floor))
        axes = solve_triangular(root, np.eye(len(mean)))
        # By the trace of the covariance after mapping, which is the photos' mean squared length.
        length = np.sqrt(max(len(mean) - floor @ (axes**2).sum(axis=1), 1e-6))
        return cls(mean, floats(axes / length))


def _doubt(logits: Floats, present: Flags) -> float:
    """Return the shift of the words' log-odds from which learning starts.

    After it the model expects fewer positives than it was given, so a positive teaches even when
    the words agree with it. It also expects most of the negatives, so those from the top of a
    search, which resemble the concept, cannot turn the model away from it.
    """
    reach = float(np.abs(logits).max()) + 30
    mistaken = min(EXPECTED_OF_NEGATIVES * (~present).sum(), MOST_MISTAKEN)

    def shift_to_expect(share: float) -> float:
        count = min(share * present.sum() + mistaken + EXPECTED_ANYWAY, 0.99 * len(present))
        return float(brentq(lambda by: expit(logits + by).sum() - count, -reach, reach))

    # Positives that the words were sure of are a narrow sample, and must not teach too much.
    return max(shift_to_expect(EXPECTED_OF_POSITIVES), min(-MOST_DOUBT, shift_to_expect(1)))


class GuidedLogistic(ConceptClassifier):
    """Logistic regression, regularised toward `words` instead of toward zero.

    Unlabelled photos enter through `spread`, as a charge for moving their scores away from what
    the words gave them. That makes positives alone enough to learn what sets them apart, and
    never calls an unlabelled photo a negative. So `learn` accepts labels of one class.

    `freedom` is how far a typical photo's log-odds are expected to move, as a standard deviation.
    """

    def __init__(
        self, words: Detector | None = None, spread: Spread | None = None, freedom: float = 3.0
    ) -> None:
        self.words = words
        self.spread = spread
        self.freedom = freedom

    def learn(self, vectors: Floats, present: Flags) -> Linear:
        spread = self.spread or Spread.of(vectors)
        words = self.words or Detector(np.zeros_like(spread.mean), 0.0)
        said = vectors @ words.weights + np.float32(words.bias)
        design = np.column_stack(
            [
                (vectors - spread.mean) @ spread.axes * self.freedom,
                said * TRUST_FREEDOM,
                np.full_like(said, INTERCEPT_FREEDOM),
            ]
        )

        shift = _doubt(floats(TRUST_IN_WORDS * said), present)
        solution = minimise(design, log_loss(present, offsets=TRUST_IN_WORDS * said + shift))
        turn = spread.axes @ solution[:-2] * self.freedom
        trust = TRUST_IN_WORDS + TRUST_FREEDOM * solution[-2]
        bias = shift + trust * words.bias - spread.mean @ turn + INTERCEPT_FREEDOM * solution[-1]
        return Linear(floats(trust * words.weights + turn), floats(bias))
