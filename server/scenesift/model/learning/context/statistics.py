"""What the labels say of the concepts and of their detectors.

Arrays are photos by concepts. A label or an answer is 1, 0 or NaN for unknown.
"""

import numpy as np
from scipy.special import entr

from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.scorers import floats
from scenesift.model.learning.words import Floats


def fill_in(chances: Floats, labels: Floats) -> Floats:
    """The paper's mixed feature vector: labels where they are known, and detectors elsewhere."""
    return floats(np.where(np.isnan(labels), chances, labels))


def entropy(chances: Floats) -> Floats:
    """In bits."""
    return floats((entr(chances) + entr(1 - chances)) / np.log(2))


def mutual_information(filled: Floats) -> Floats:
    """I(Si; Sj) in bits, from pairwise co-occurrence. Its diagonal is the entropy H(Si)."""
    shown = filled.astype(float)
    share = shown.mean(axis=0)
    both = shown.T @ shown / len(shown)
    np.fill_diagonal(both, share)
    cells = [both, share - both, share[:, None] - both, 1 - share - share[:, None] + both]
    joint = entr(np.maximum(cells, 0)).sum(axis=0) / np.log(2)
    alone = joint.diagonal()
    return floats(np.maximum(alone + alone[:, None] - joint, 0))


def _mistakes(chances: Floats, labels: Floats) -> Floats:
    """1 where a probability is on the wrong side of 0.5. An unknown label is never a mistake."""
    return floats(np.where(chances > 0.5, labels == 0, labels == 1))


def wrong_labels(chances: Floats, labels: Floats) -> float:
    """Mistakes a photo."""
    return int(_mistakes(chances, labels).sum()) / max(len(labels), 1)


def error_rates(chances: Floats, labels: Floats) -> Floats:
    """E_I(Si), over each concept's known labels."""
    known = (~np.isnan(labels)).sum(axis=0)
    return floats(_mistakes(chances, labels).sum(axis=0) / np.maximum(known, 1))


def precisions(scores: Floats, labels: Floats) -> Floats:
    """Each concept's average precision over its known labels, or NaN if none is a yes."""
    return floats(
        [
            average_precision(truth[known], column[known]) if (truth == 1).any() else np.nan
            for column, truth, known in zip(scores.T, labels.T, ~np.isnan(labels.T), strict=True)
        ]
    )


def mean_precision(scores: Floats, labels: Floats) -> float:
    """MAP over the concepts that have a yes, or NaN if none has."""
    return float(np.nanmean(precisions(scores, labels))) if (labels == 1).any() else np.nan
