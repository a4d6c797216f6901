"""Histogram of oriented gradients: which way the edges run in each part of the frame."""

import numpy as np
from PIL import Image

from scenesift.model.features.classic.frame import SIDE, Floats

CELLS = 4
DIRECTIONS = 9
SHAPE = (CELLS - 1, CELLS - 1, 2, 2, DIRECTIONS)


def oriented_gradients(square: Image.Image) -> Floats:
    """Return [block row, block column, cell row, cell column, direction].

    Each block of two by two cells has unit length, or is zero where the picture is flat.
    """
    # scikit-image is slow to import, and a server that uses the encoder never needs it.
    from skimage.feature import hog

    grey = np.asarray(square.convert("L").reduce(2), np.float32)
    cell = SIDE // 2 // CELLS
    blocks = hog(
        grey,
        orientations=DIRECTIONS,
        pixels_per_cell=(cell, cell),
        cells_per_block=(2, 2),
        block_norm="L2-Hys",
        feature_vector=False,
    )
    return np.asarray(blocks, np.float32)
