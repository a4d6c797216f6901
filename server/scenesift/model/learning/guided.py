"""A logistic model that starts from what words say and moves as far as its labels justify."""

import numpy as np

from scenesift.model.learning.scorers import Flags, Linear, floats
from scenesift.model.learning.solver import expit, log_loss, minimise
from scenesift.model.learning.spread import Spread
from scenesift.model.learning.words import Floats

# How far a typical photo's log-odds are expected to move, as a standard deviation.
# It doubles by this many labels of each class, since one class alone shows no boundary.
FREEDOM, BOTH_SIDES = 1.5, 15
# Words are surer of themselves than they should be.
TRUST_IN_WORDS = 0.25
# This many labels that confirm the words give half its weight to the company their matches keep.
CONFIRMING = 5
# Standard deviations of that trust and of the intercept, before any label.
TRUST_FREEDOM, INTERCEPT_FREEDOM = 0.1, 0.5
# What the model expects to find among the labels: shares of each class, then numbers of photos.
EXPECTED_OF_POSITIVES, EXPECTED_OF_NEGATIVES = 0.4, 0.2
EXPECTED_ANYWAY, MOST_MISTAKEN = 0.3, 1.0
# In log-odds, unless the labels show the words to be further out than that.
MOST_DOUBT = 1.0


def _doubt(logits: Floats, present: Flags) -> float:
    """Return the shift of the words' log-odds from which learning starts.

    After it the model expects fewer positives than it was given, so a positive teaches even when
    the words agree with it. It also expects most of the negatives, so those from the top of a
    search, which resemble the concept, cannot turn the model away from it.
    """
    shifts = np.linspace(-logits.max() - 10, -logits.min() + 10, 64)
    expected = expit(logits + shifts[:, None]).sum(axis=1)
    mistaken = min(EXPECTED_OF_NEGATIVES * (~present).sum(), MOST_MISTAKEN)

    def shift_to_expect(share: float) -> float:
        count = min(share * present.sum() + mistaken + EXPECTED_ANYWAY, 0.99 * len(present))
        return float(np.interp(count, expected, shifts))

    # Positives that the words were sure of are a narrow sample, and must not teach too much.
    return max(shift_to_expect(EXPECTED_OF_POSITIVES), min(-MOST_DOUBT, shift_to_expect(1)))


class Guide:
    """Logistic regression, regularised toward the words' log-odds instead of toward zero.

    Unlabelled photos enter through `spread`, as a charge for moving their scores away from what
    the words gave them. That makes positives alone enough to learn what sets them apart, and
    never calls an unlabelled photo a negative. So `learn` accepts labels of one class.

    `said` is the words' log-odds for `photos`, a sample of the collection. `boldness` scales how
    far the labels may move them.
    """

    def __init__(self, spread: Spread, photos: Floats, said: Floats, boldness: float = 1) -> None:
        self._mean, self._axes, self._boldness = spread.mean, spread.axes, boldness
        matches = floats(expit(said) - expit(said).mean())
        toward = self._axes @ (matches @ photos @ self._axes)
        # This scores the photos that cluster with the words' matches, as widely as the words do.
        self._company = toward * (said.std() / ((photos @ toward).std() + 1e-12))

    def learn(self, inputs: Floats, present: Flags) -> Linear:
        """Each input is a photo's vector, then the words' log-odds for it."""
        centred, said = inputs[:, :-1] - self._mean, inputs[:, -1]
        confirmed = float(expit(said[present]).sum()) / (len(present) + CONFIRMING)
        company = self._company * confirmed
        start = TRUST_IN_WORDS * (said + centred @ company)
        shift = _doubt(floats(start), present)
        fewest = int(min(present.sum(), (~present).sum()))
        freedom = self._boldness * FREEDOM * (1 + min(fewest / BOTH_SIDES, 1))
        design = np.column_stack(
            [
                centred @ self._axes * freedom,
                said * TRUST_FREEDOM,
                np.full_like(said, INTERCEPT_FREEDOM),
            ]
        )
        solution = minimise(design, log_loss(present, offsets=start + shift))
        turn = TRUST_IN_WORDS * company + self._axes @ solution[:-2] * freedom
        trust = TRUST_IN_WORDS + TRUST_FREEDOM * solution[-2]
        bias = shift - self._mean @ turn + INTERCEPT_FREEDOM * solution[-1]
        return Linear(floats(np.append(turn, trust)), floats(bias))
