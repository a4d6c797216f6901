"""Which photos to ask about, so that few answers teach a concept. It needs NumPy alone."""

from typing import Literal, TypeAlias

import numpy as np

from scenesift.model.learning.scorers import Flags
from scenesift.model.learning.words import Floats

Reason: TypeAlias = Literal["likely", "unsure", "different"]

NEAR_DUPLICATE = 0.95


def pick_photos(
    pool: Floats, logits: Floats, labelled: Floats, present: Flags, count: int
) -> list[tuple[int, Reason]]:
    """Return up to `count` rows of `pool` to ask about, best first, each with its reason."""
    picks: list[tuple[int, Reason]] = []
    for row in np.argsort(np.abs(logits), kind="stable").tolist():
        if len(picks) == count:
            break
        if all(pool[row] @ pool[other] < NEAR_DUPLICATE for other, _ in picks):
            picks.append((row, "likely" if logits[row] > 1 else "unsure"))
    return picks
