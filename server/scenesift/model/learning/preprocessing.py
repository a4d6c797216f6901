"""The HCFG paper's preprocessing."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from scenesift.model.learning.scorers import Scaling, floats
from scenesift.model.learning.words import Floats


def even_scaling(vectors: Floats) -> Scaling:
    """Scale all features alike, to a mean variance of 1, which keeps the distances' proportions."""
    width = vectors.shape[1]
    deviation = max(np.sqrt(vectors.var(axis=0).mean()), 1e-9)
    centre = floats(vectors.mean(axis=0, dtype=float))
    return Scaling(np.arange(width), centre, np.full(width, 1 / deviation, np.float32))


class Normaliser(TransformerMixin, BaseEstimator):
    """Drops features of relatively low variance, and standardises the rest.

    The paper gives no threshold. Ours is on the variance of a feature scaled to run from 0 to 1,
    so it ignores units, and drops a feature that is the same in nearly every photo.
    """

    def __init__(self, min_variance: float = 1e-3) -> None:
        self.min_variance = min_variance

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        vectors = validate_data(self, X, dtype=np.float32)
        deviation = vectors.std(axis=0, dtype=float)
        span = np.ptp(vectors, axis=0).astype(float)
        varied = (deviation**2 > self.min_variance * span**2) & (span > 1e-9)
        # Later steps need a feature, even when none is of any use.
        columns = np.flatnonzero(varied) if varied.any() else np.arange(len(span))
        scale = 1 / np.where(span > 1e-9, deviation, 1)
        centre = vectors.mean(axis=0, dtype=float)
        self.scaling_ = Scaling(columns, floats(centre[columns]), floats(scale[columns]))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.scaling_.apply(validate_data(self, X, dtype=np.float32, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
