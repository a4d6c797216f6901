"""Choosing the range that a map or a timeline shows."""

import numpy as np
from numpy.typing import NDArray

_STRAY_SHARE = 0.025
_FEWEST_ROWS = 6
_FAR = 4


def bulk(values: NDArray[np.float64], smallest: float) -> NDArray[np.float64]:
    """Give the lowest and the highest of each column, without a few rows that lie far off.

    One camera with a wrong clock or position would otherwise squeeze all the rest into a dot.
    Nothing within `smallest` of the rest is far off.
    """
    # Even a small report may have one.
    share = max(_STRAY_SHARE, 1 / (len(values) - 1)) if len(values) >= _FEWEST_ROWS else 0
    low, high = np.quantile(values, [share, 1 - share], axis=0, method="nearest")
    reach = max(_FAR * float(np.max(high - low)), smallest)
    kept = values[((values >= low - reach) & (values <= high + reach)).all(axis=1)]
    return np.array([kept.min(axis=0), kept.max(axis=0)])


def unwrapped(projected: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cut the world at the widest gap between the points, and not at 180°."""
    xs = np.unique(projected[:, 0])
    west = xs[np.diff(xs, prepend=xs[-1] - 1).argmax()]
    return projected + np.outer(projected[:, 0] < west, [1, 0])


def widened(
    box: NDArray[np.float64], projected: NDArray[np.float64], nearest: float
) -> NDArray[np.float64]:
    """Take in the points within the box's own size of it, or within `nearest` if that is more."""
    points = projected - np.outer(np.rint(projected[:, 0] - box[:, 0].mean()), [1, 0])
    reach = max(float(np.ptp(box, axis=0).max()), nearest)
    near = ((points >= box[0] - reach) & (points <= box[1] + reach)).all(axis=1)
    kept = np.concatenate([box, points[near]])
    return np.array([kept.min(axis=0), kept.max(axis=0)])


def round_step(most: float) -> float:
    """Give the largest of …, 0.5, 1, 2, 5, 10, … that is no more than `most`."""
    power = 10.0 ** np.floor(np.log10(most))
    return float(max((n * power for n in (2, 5) if n * power <= most), default=power))
