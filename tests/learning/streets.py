"""Made-up labels and detectors, in which only floods and flooded roads go together."""

from dataclasses import dataclass

import numpy as np

FLOOD, ROAD, KIOSK = range(3)
SHARE = 0.3


@dataclass
class Streets:
    logits: np.ndarray
    labels: np.ndarray

    def answers(self, *concepts, share=0):
        """The labels of these concepts, and that share of the others."""
        known = np.random.default_rng(0).random(self.labels.shape) < share
        known[:, list(concepts)] = True
        return np.where(known, self.labels, np.nan)


def make_streets(count, sharpness=(1.5,) * 5, seed=0):
    """Each detector is calibrated, and sets its classes `sharpness` deviations apart."""
    rng, sharpness = np.random.default_rng(seed), np.array(sharpness)
    present = rng.random((count, len(sharpness))) < SHARE
    present[:, ROAD] = present[:, FLOOD] ^ (rng.random(count) < 0.03)
    seen = rng.standard_normal(present.shape) + sharpness * (present - 0.5)
    logits = sharpness * seen + np.log(SHARE / (1 - SHARE))
    return Streets(logits.astype(np.float32), present.astype(np.float32))
