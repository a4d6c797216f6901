"""How verdicts correct a query's scores at once. It needs NumPy alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenesift.model.learning.calibration import calibrate
from scenesift.model.learning.folds import FOLDS, deal_folds, out_of_fold
from scenesift.model.learning.guided import Guide
from scenesift.model.learning.scorers import Flags, floats
from scenesift.model.learning.spread import Spread
from scenesift.model.learning.words import Detector, Floats

# New verdicts weigh against what a detector has learned as if there were this many more of them.
HEAD_START = 5


class Sample:
    """Some of a collection's photos, and what is costly to work out from them."""

    def __init__(self, vectors: Floats) -> None:
        self.vectors = vectors

    @cached_property
    def spread(self) -> Spread:
        return Spread.of(self.vectors)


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
    photos: Floats | None = None,
) -> Correction:
    """Correct a score, which has `learned` from that many labels, by the verdicts since.

    This is the logistic recipe of `train_concept` with the score in place of the words, so the
    ranking hardly changes when the same verdicts, as labels, have trained a detector.
    `sample_logits` are for `photos`, which are the sample's own unless given.
    """
    photos = sample.vectors if photos is None else photos
    if not len(right) or not len(sample.vectors):
        return Correction(1.0, Detector(np.zeros(judged.shape[1], np.float32), 0.0))
    guide = Guide(sample.spread, photos, sample_logits)
    inputs = floats(np.column_stack([judged, judged_logits]))
    model = guide.learn(inputs, right)
    turn, trust = model.weights[:-1], model.weights[-1]
    line = calibrate(
        out_of_fold(guide.learn, inputs, right, deal_folds(right, FOLDS)),
        right,
        floats(photos @ turn + trust * sample_logits + model.bias),
        np.concatenate([judged_logits, sample_logits]),
    )
    share = 1 - learned / (learned + len(right) + HEAD_START)
    slope, bias = share * line.weights[0], share * (line.weights[0] * model.bias + line.bias)
    return Correction(float(1 - share + slope * trust), Detector(floats(slope * turn), float(bias)))
