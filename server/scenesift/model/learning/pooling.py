"""One score for a large photo, from those of its whole frame and its tiles.

A photo is scored by one of its views: 0 is the whole frame, and its tiles count from 1.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenesift.model.learning.words import Floats

Views: TypeAlias = NDArray[np.uint8]


def handicap(tiles: int) -> float:
    """Give the log-odds that a tile loses for being one of many chances of a false match."""
    return math.log(tiles)


def pool(whole: Floats, tiles: Floats) -> tuple[Floats, Views]:
    """Give each photo's log-odds, and the view that they come from. Tiles are the last axis."""
    best = tiles.argmax(axis=-1)
    # Along so short an axis this is much quicker than `max`.
    closer = np.take_along_axis(tiles, best[..., None], -1)[..., 0] - handicap(tiles.shape[-1])
    views = np.where(closer > whole, best + 1, 0)
    return np.maximum(whole, closer), views.astype(np.uint8)
