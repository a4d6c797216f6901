"""How verdicts correct a query's scores at once. It needs NumPy alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenesift.model.learning.scorers import Flags, floats
from scenesift.model.learning.words import Detector, Floats


class Sample:
    """Some of a collection's photos, and what is costly to work out from them."""

    def __init__(self, vectors: Floats) -> None:
        self.vectors = vectors

    @cached_property
    def mean(self) -> Floats:
        return floats(self.vectors.mean(axis=0))


@dataclass(frozen=True)
class Correction:
    """A photo's new log-odds are `trust` times its old ones, plus the detector's."""

    trust: float
    detector: Detector


def adapt(
    sample: Sample,
    sample_logits: Floats,
    judged: Floats,
    judged_logits: Floats,
    right: Flags,
    *,
    learned: int,
) -> Correction:
    """Correct a score, which has `learned` from that many labels, by the verdicts since."""
    surprise = right - (1 + np.tanh(judged_logits / 8)) / 2
    turn = floats(surprise @ (judged - sample.mean) * 100 / (10 + learned + len(right)))
    return Correction(1.0, Detector(turn, -float(sample.mean @ turn)))
