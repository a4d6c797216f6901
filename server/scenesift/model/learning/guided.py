"""A logistic model that starts from what words say and moves as far as its labels justify."""

import numpy as np

from scenesift.model.learning.scorers import Flags, Linear, floats
from scenesift.model.learning.solver import expit, log_loss, minimise
from scenesift.model.learning.spread import Spread
from scenesift.model.learning.words import Floats

# How far a typical photo's log-odds are expected to move, as a standard deviation.
# Approvals of the words' matches show no boundary, so it doubles only by this many positives and
# as many labels that are negatives or that the words missed.
FREEDOM, BOTH_SIDES = 1.5, 15
# Words are surer of themselves than they should be.
TRUST_IN_WORDS = 0.3
# Photos that cluster with the words' matches rise, by up to this many times the words' spread.
# Half of that needs this many matches in the sample, and half again this many labels that agree.
COMPANY, MATCHES, CONFIRMING = 3, 100, 10
# Standard deviations of that trust and of the intercept, before any label.
TRUST_FREEDOM, INTERCEPT_FREEDOM = 0.1, 0.5
# What the model expects to find among the labels: shares of each class, then numbers of photos.
EXPECTED_OF_POSITIVES, EXPECTED_OF_NEGATIVES = 0.4, 0.2
EXPECTED_ANYWAY, MOST_MISTAKEN = 0.3, 1.0
# In log-odds, unless the labels show the words to be further out than that.
# The first labels share a little more between them, so that one alone is felt.
MOST_DOUBT, FIRST_DOUBT = 1.0, 2.0
_TINY = 1e-9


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
    most = MOST_DOUBT + FIRST_DOUBT / len(present)
    return max(shift_to_expect(EXPECTED_OF_POSITIVES), min(-most, shift_to_expect(1)))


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
        chances = expit(said)
        toward = floats(chances - chances.mean()) @ photos @ self._axes
        self._to_matches = toward / (np.linalg.norm(toward) + _TINY)
        reach = said.std() / ((photos @ (self._axes @ self._to_matches)).std() + _TINY)
        self._company = float(COMPANY * reach * chances.sum() / (chances.sum() + MATCHES))

    def learn(self, inputs: Floats, present: Flags) -> Linear:
        """Each input is a photo's vector, then the words' log-odds for it."""
        mapped, said = (inputs[:, :-1] - self._mean) @ self._axes, inputs[:, -1]
        lean = self._lean(mapped, said, present)
        start = floats(TRUST_IN_WORDS * said + mapped @ lean)
        shift = _doubt(start, present)
        fewest = int(min(present.sum(), (~present | (said < 0)).sum()))
        freedom = self._boldness * FREEDOM * (1 + min(fewest / BOTH_SIDES, 1))
        design = np.column_stack(
            [mapped * freedom, said * TRUST_FREEDOM, np.full_like(said, INTERCEPT_FREEDOM)]
        )
        solution = minimise(design, log_loss(present, offsets=start + shift))
        turn = self._axes @ (lean + solution[:-2] * freedom)
        trust = TRUST_IN_WORDS + TRUST_FREEDOM * solution[-2]
        bias = shift - self._mean @ turn + INTERCEPT_FREEDOM * solution[-1]
        return Linear(floats(np.append(turn, trust)), floats(bias))

    def _lean(self, mapped: Floats, said: Floats, present: Flags) -> Floats:
        """Take the words' matches as examples, so far as the positives vouch for them.

        They do when the words found them and they look like those matches. Where a concept is
        rare, most of the sample's matches are false, and they do not.
        """
        found = float(expit(said[present]).sum()) / (len(present) + CONFIRMING)
        shown = mapped[present].sum(axis=0)
        alike = max(float(shown @ self._to_matches / (np.linalg.norm(shown) + _TINY)), 0)
        return floats(TRUST_IN_WORDS * self._company * found * alike**2 * self._to_matches)
