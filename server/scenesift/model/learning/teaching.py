"""Which photos to ask about, so that few answers teach a concept. It needs NumPy alone."""

from typing import Literal, TypeAlias

import numpy as np

from scenesift.model.learning.scorers import Flags, Indices, floats, squared_distances
from scenesift.model.learning.solver import Doubles, expit
from scenesift.model.learning.words import Floats

Reason: TypeAlias = Literal["likely", "unsure", "different"]

# Labels of each class before recipes are compared.
LABELS_TO_COMPARE = 10
CANDIDATES = 400
# In log-odds: how wide the band of doubt is, and how far one-sided answers can move it.
BAND, REACH = 2.0, 4.0
# Answers count as one-sided only when there are more than a few.
FEW_ANSWERS = 5
# A squared distance between unit vectors, which is a cosine of 0.98.
NEAR_DUPLICATE = 0.04


def pick_photos(
    pool: Floats, logits: Floats, labelled: Floats, present: Flags, count: int
) -> list[tuple[int, Reason]]:
    """Return up to `count` rows of `pool` to ask about, best first, each with its reason.

    Each is a doubtful photo that stands for many other doubtful ones, which no labelled or
    picked photo stands for yet. Near-duplicates of those are left out.
    """
    if not len(pool):
        return []
    doubt = _doubt(logits, present)
    rows, weights = _candidates(doubt, count)
    photos = pool[rows]
    distances = squared_distances(np.vstack([photos, labelled.reshape(-1, pool.shape[1])]), photos)
    typical = max(float(distances[: len(rows)].mean()), NEAR_DUPLICATE)
    likeness = np.maximum(1 - distances / typical, 0) ** 3
    covered = likeness[len(rows) :].max(axis=0, initial=0)
    repeats = (distances[len(rows) :] < NEAR_DUPLICATE).any(axis=0)
    picks: list[tuple[int, Reason]] = []
    while len(picks) < count and not repeats.all():
        gains = np.maximum(likeness[: len(rows)] - covered, 0) @ weights * doubt[rows]
        best = int(np.where(repeats, -1, gains).argmax())
        picks.append((int(rows[best]), _reason(float(logits[rows[best]]))))
        covered = np.maximum(covered, likeness[best])
        repeats |= distances[best] < NEAR_DUPLICATE
    return picks


def _doubt(logits: Floats, present: Flags) -> Doubles:
    """Peak at the cut-off, or higher after mostly "no" and lower after mostly "yes"."""
    centre = REACH * (len(present) - 2 * present.sum()) / (len(present) + FEW_ANSWERS)
    chance = expit((logits - np.clip(centre, logits.min(), logits.max())) / BAND)
    return chance * (1 - chance)


def _candidates(doubt: Doubles, count: int) -> tuple[Indices, Floats]:
    """Return the most doubtful rows and a sample by doubt, with how often each was drawn."""
    order = np.argsort(-doubt, kind="stable")
    total = np.cumsum(doubt[order])
    drawn = np.searchsorted(total, (np.arange(CANDIDATES) + 0.5) / CANDIDATES * total[-1])
    places = np.concatenate([drawn, np.arange(min(2 * count, len(order)))])
    places, times = np.unique(places, return_counts=True)
    return order[places], floats(times)


def _reason(logit: float) -> Reason:
    return "likely" if logit > BAND / 2 else "unsure" if logit > -BAND else "different"
