"""What a collection's unlabelled photos say about which of them should share a label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scenesift.model.learning.scorers import floats
from scenesift.model.learning.words import Floats

# The graph joins each of this many photos to its nearest few anchors, which are photos too.
PHOTOS, ANCHORS, LINKS = 2048, 512, 4
# The chance that a label which has come some way along the graph goes one step further.
ONWARD = 0.95
# Directions that vary by less than this share of one feature's variance are noise.
RIDGE = 0.2
# The share of a score's freedom that ignores the graph, for photos unlike any in the sample.
OFF_GRAPH = 0.2
_TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Spread:
    """`axes` maps a photo to about unit length around `mean`, and near those it clusters with.

    So a linear model of the mapped photos spreads each label as label propagation would.
    `photos` are the ones that it was worked out from.
    """

    photos: Floats
    mean: Floats
    axes: Floats

    @classmethod
    def of(cls, photos: Floats) -> Self:
        photos = _some_of(floats(photos))
        mean = floats(photos.mean(axis=0, dtype=float))
        standard = photos - mean
        variances = (standard**2).mean(axis=0)
        scale = 1 / np.sqrt(variances + variances.mean() / 100 + _TINY**2)
        standard *= scale
        covariance = standard.T @ standard / len(photos)
        whitening = np.linalg.inv(covariance + RIDGE * np.eye(len(mean), dtype="f4"))
        links = _links(standard)
        # Each anchor's links, as nearly as a linear function of a photo can give them.
        linear = whitening @ (standard.T @ links)
        walks = np.linalg.inv(np.eye(links.shape[1], dtype="f4") - ONWARD * (links.T @ links))
        metric = sum(
            each * (share / max(float(np.vdot(each, covariance)), _TINY))
            for each, share in [(linear @ walks @ linear.T, 1 - OFF_GRAPH), (whitening, OFF_GRAPH)]
        )
        return cls(photos, mean, floats(scale[:, None] * np.linalg.cholesky(metric)))


def _some_of(photos: Floats) -> Floats:
    """Pick by a hash, which drops copies and gives much the same graph as labels are added."""
    hashes = photos.view(np.uint32).sum(axis=1, dtype=np.uint32) * np.uint32(2654435761)
    return floats(photos[np.unique(hashes, return_index=True)[1][:PHOTOS]])


def _links(centred: Floats) -> Floats:
    """Return Z of the anchor graph Z Zᵀ, whose rows sum to 1, less what all photos share."""
    photos = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + _TINY)
    likeness = photos @ photos[: min(ANCHORS, len(photos) // 2 + 1)].T
    beyond = max(likeness.shape[1] - LINKS - 1, 0)
    links = np.maximum(likeness - np.partition(likeness, beyond)[:, beyond, None], 0)
    links /= links.sum(axis=1, keepdims=True) + _TINY
    links /= np.sqrt(links.sum(axis=0) + _TINY)
    return floats(links - links.mean(axis=0))
