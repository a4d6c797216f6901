"""The square that every descriptor reads, and the ten regions of it that two of them describe."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]

# Halves four times for the wavelet and still divides into a three by three grid.
SIDE = 192
GRID = 3
REGIONS = 1 + GRID * GRID


def to_square(picture: Image.Image) -> Image.Image:
    """Stretch rather than crop, so that nothing at the edge of a photo is lost."""
    rgb = picture if picture.mode == "RGB" else picture.convert("RGB")
    return rgb.resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def to_cells(planes: Floats) -> Floats:
    """Turn [plane, y, x] into [plane, cell, pixel], with the cells in reading order."""
    count, side, _ = planes.shape
    cells = planes.reshape(count, GRID, side // GRID, GRID, side // GRID).swapaxes(2, 3)
    return cells.reshape(count, GRID * GRID, -1)


def region_means(cells: Floats) -> Floats:
    """Average [plane, cell, pixel] into [plane, region]: the whole frame, then each cell."""
    means = cells.mean(axis=2)
    return np.concatenate([means.mean(axis=1, keepdims=True), means], axis=1)
