"""An RBF support vector machine whose size and speed do not depend on the number of labels."""

import numpy as np

from scenesift.model.learning.base import ConceptClassifier
from scenesift.model.learning.scorers import Flags, Kernel, floats, rbf_kernel, squared_distances
from scenesift.model.learning.solver import Doubles, Fit, minimise
from scenesift.model.learning.words import Floats

# Detectors are shared without photos, so no landmark may stand for fewer than this many.
PHOTOS_A_LANDMARK = 3
_SAMPLE_A_LANDMARK, _KMEANS_ROUNDS = 12, 2


def find_landmarks(vectors: Floats, count: int) -> Floats:
    """Return up to `count` k-means centres, each the mean of several different photos."""
    sample = vectors[
        np.random.default_rng(0).permutation(len(vectors))[: count * _SAMPLE_A_LANDMARK]
    ]
    # Copies of one photo would average to that photo.
    sample = sample[np.sort(np.unique(sample.sum(axis=1), return_index=True)[1])]
    count = min(count, len(sample) // (PHOTOS_A_LANDMARK + 1))
    centres = sample[:count]
    for _ in range(_KMEANS_ROUNDS if count else 0):
        nearest = squared_distances(sample, centres).argmin(axis=1)
        sizes = np.bincount(nearest)
        kept = np.flatnonzero(sizes >= PHOTOS_A_LANDMARK)
        centres = floats((nearest == kept[:, None]) / sizes[kept, None]) @ sample
    return centres


class CappedSvm(ConceptClassifier):
    """Minimises the squared hinge loss over standardised features and a Nyström kernel map.

    The map's landmarks are averages of photos, up to half of them from the positives. The
    features themselves stand in for the part of the kernel that so few landmarks miss. `linear`
    weighs them, and by default is the kernel's first-order term for typical photos, 2 / e².
    """

    def __init__(self, landmarks: int = 128, C: float = 0.5, linear: float = 0.27) -> None:
        self.landmarks = landmarks
        self.C = C
        self.linear = linear

    def learn(self, vectors: Floats, present: Flags) -> Kernel:
        shown = find_landmarks(vectors[present], self.landmarks // 2)
        others = find_landmarks(vectors[~present], self.landmarks - len(shown))
        landmarks = np.vstack([shown, others])
        strengths, axes = np.linalg.eigh(rbf_kernel(landmarks, landmarks))
        whitening = floats(axes / np.sqrt(np.maximum(strengths, 1e-3)))
        mapped = rbf_kernel(vectors, landmarks) @ whitening
        centre = mapped.mean(axis=0)
        width = vectors.shape[1]
        shrink = np.float32(np.sqrt(self.linear / width))
        design = np.hstack([vectors * shrink, mapped - centre, np.ones_like(vectors[:, :1]) / 4])
        signs = np.where(present, 1.0, -1.0)
        start = signs.mean()

        def squared_hinge(scores: Doubles) -> Fit:
            shortfall = np.maximum(1 - signs * (scores + start), 0)
            total = self.C * float(shortfall @ shortfall)
            return total, -2 * self.C * signs * shortfall, 2 * self.C * np.sign(shortfall)

        solution = minimise(design, squared_hinge)
        pulls = solution[width:-1]
        bias = floats(start + solution[-1] / 4 - centre @ pulls)
        return Kernel(solution[:width] * shrink, bias, landmarks, whitening @ pulls)
