"""What the estimators learn, as plain arrays that score photos with NumPy alone.

Every field is an array, so that a model can be stored without pickling. `fits` says whether
arrays that came from a file agree with each other and with the width of their input.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenesift.model.learning.words import Floats

Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]


def floats(values: object) -> Floats:
    return np.asarray(values, np.float32)


def squared_distances(rows: Floats, others: Floats) -> Floats:
    squares: Floats = rows @ (-2 * others).T
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.maximum(squares, 0, out=squares)


def rbf_kernel(rows: Floats, others: Floats) -> Floats:
    """exp(-|a - b|² / width), the usual scale for features of unit variance."""
    exponents = squared_distances(rows, others)
    exponents /= -rows.shape[1]
    # Subnormal numbers would slow every product that they enter.
    return np.exp(np.maximum(exponents, -30, out=exponents), out=exponents)


@dataclass(frozen=True, eq=False)
class Scaling:
    """Picks some features, and gives each a mean of 0 and a variance of 1."""

    columns: Indices
    centre: Floats
    scale: Floats

    def apply(self, vectors: Floats) -> Floats:
        picked = vectors.take(self.columns, axis=1)
        picked -= self.centre
        picked *= self.scale
        return picked

    def part(self, places: Indices) -> "Scaling":
        return Scaling(self.columns[places], self.centre[places], self.scale[places])

    def fits(self, width: int) -> bool:
        return (
            self.columns.shape == self.centre.shape == self.scale.shape == (self.columns.size,)
            and 0 < self.columns.size <= width
            and bool(((self.columns >= 0) & (self.columns < width)).all())
        )


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    bias: Floats

    def score(self, vectors: Floats) -> Floats:
        return floats(vectors @ self.weights + self.bias)

    def fits(self, width: int) -> bool:
        return self.weights.shape == (width,) and self.bias.shape == ()


@dataclass(frozen=True, eq=False)
class Kernel(Linear):
    """A linear score, plus a weighted likeness to each landmark."""

    landmarks: Floats
    pulls: Floats

    def score(self, vectors: Floats) -> Floats:
        return super().score(vectors) + rbf_kernel(vectors, self.landmarks) @ self.pulls

    def fits(self, width: int) -> bool:
        return (
            super().fits(width)
            and self.pulls.ndim == 1
            and self.landmarks.shape == (self.pulls.size, width)
        )


@dataclass(frozen=True, eq=False)
class Intervals:
    """Sums the weights of the intervals that a photo's features fall in.

    Each feature is a column of both arrays. A value on an edge belongs to the interval below.
    """

    edges: Floats
    weights: Floats

    def score(self, vectors: Floats) -> Floats:
        # Climbing by steps is several times quicker than looking up each value's interval.
        total = np.full(len(vectors), self.weights[0].sum(), np.float32)
        for edge, step in zip(self.edges, np.diff(self.weights, axis=0), strict=True):
            total += floats(vectors > edge) @ step
        return total

    def look_up(self, vectors: Floats) -> Floats:
        """Return the weight of each value's interval."""
        places = (vectors > self.edges[:, None]).sum(axis=0)
        return np.take_along_axis(self.weights, places, axis=0)

    def fits(self, width: int) -> bool:
        count = self.edges.size // width
        return self.edges.shape == (count, width) and self.weights.shape == (count + 1, width)


@dataclass(frozen=True, eq=False)
class Blend(Intervals):
    """Yang et al., Eq. (8): the sum over models of γβ / (γ + β) × score / α.

    The input has a column for each model, and the weights of its intervals are β.
    """

    alpha: Floats
    gamma: Floats

    def trust(self, vectors: Floats) -> Floats:
        beta = self.look_up(vectors)
        return floats(self.gamma * beta / np.maximum(self.gamma + beta, 1e-12))

    def score(self, vectors: Floats) -> Floats:
        return floats((self.trust(vectors) * vectors / self.alpha).sum(axis=1))

    def fits(self, width: int) -> bool:
        return (
            super().fits(width)
            and self.alpha.shape == self.gamma.shape == (width,)
            and bool((self.alpha > 0).all() & (self.gamma >= 0).all() & (self.weights >= 0).all())
        )


Scorer: TypeAlias = Linear | Intervals


@dataclass(frozen=True, eq=False)
class Member:
    """One model, with the features that it sees. With no scaling it sees them all, as they are."""

    scorer: Scorer
    scaling: Scaling | None = None

    def score(self, vectors: Floats) -> Floats:
        return self.scorer.score(self.scaling.apply(vectors) if self.scaling else vectors)

    def fits(self, width: int) -> bool:
        if self.scaling is None:
            return self.scorer.fits(width)
        return self.scaling.fits(width) and self.scorer.fits(self.scaling.columns.size)


@dataclass(frozen=True, eq=False)
class Committee:
    """Members, and the scorer that makes one score of theirs."""

    members: tuple[Member, ...]
    chair: Scorer

    def score(self, vectors: Floats) -> Floats:
        return self.chair.score(np.column_stack([each.score(vectors) for each in self.members]))

    def fits(self, width: int) -> bool:
        return (
            bool(self.members)
            and all(each.fits(width) for each in self.members)
            and self.chair.fits(len(self.members))
        )
