"""Colour moments in YCbCr, for the whole frame and each cell of a grid."""

import numpy as np
from PIL import Image

from scenesift.model.features.classic.frame import REGIONS, Floats, to_cells

SHAPE = (3, REGIONS, 4)


def colour_moments(square: Image.Image) -> Floats:
    """Return [channel, region, moment]: the mean, then the second to fourth central moments.

    The nth moment is given as its nth root, so all four are in levels out of 255.
    """
    planes = np.asarray(square.reduce(2).convert("YCbCr"), np.float32).transpose(2, 0, 1)
    whole = planes.reshape(3, 1, -1)
    return np.concatenate([_moments(whole), _moments(to_cells(planes))], axis=1)


def _moments(regions: Floats) -> Floats:
    regions = np.ascontiguousarray(regions)
    mean = regions.mean(axis=2)
    offsets = regions - mean[..., None]
    squares = offsets * offsets
    second, third, fourth = ((squares * other).mean(axis=2) for other in (1, offsets, squares))
    return np.stack([mean, np.sqrt(second), np.cbrt(third), fourth**0.25], axis=2)
