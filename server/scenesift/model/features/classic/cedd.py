"""The colour and edge directivity descriptor of Chatzichristofis and Boutalis.

The filters and thresholds are theirs. Their last step, rounding each bin to three bits, is left
out: it saves space that we do not need at the cost of detail that a classifier can use.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenesift.model.features.classic.frame import Floats
from scenesift.model.features.classic.fuzzy_colours import COLOURS, fuzzy_colours

TEXTURES = ("smooth", "non-directional", "horizontal", "vertical", "45 degrees", "135 degrees")
SHAPE = (len(TEXTURES), len(COLOURS))
BLOCKS_A_SIDE = 40

# One row for each texture after smooth, over a block's quarters in reading order.
EDGE_FILTERS = np.array(
    [
        [2, -2, -2, 2],
        [1, 1, -1, -1],
        [1, -1, 1, -1],
        [2**0.5, 0, 0, -(2**0.5)],
        [0, 2**0.5, -(2**0.5), 0],
    ],
    np.float32,
)
WEAKEST_EDGE = 14
# A block has every texture whose response is above this share of its strongest.
EDGE_SHARES = np.array([0.68, 0.98, 0.98, 0.98, 0.98], np.float32)


def colour_and_edges(square: Image.Image) -> Floats:
    """Return [texture, colour], summing to one."""
    quarters = square.resize((2 * BLOCKS_A_SIDE,) * 2, Image.Resampling.BOX)
    pixels = np.asarray(quarters.reduce(2).convert("HSV"), np.float32)
    hue, saturation, value = pixels.reshape(-1, 3).T
    colours = fuzzy_colours(hue * (360 / 255), saturation, value)
    # einsum stays on this thread, where a matrix product would wake BLAS's pool.
    votes: Floats = np.einsum("tb,cb->tc", _textures(quarters).astype(np.float32), colours)
    votes /= votes.sum()
    return votes


def _textures(quarters: Image.Image) -> NDArray[np.bool_]:
    """Return [texture, block]."""
    grey = np.asarray(quarters.convert("L"), np.float32)
    blocks = grey.reshape(BLOCKS_A_SIDE, 2, BLOCKS_A_SIDE, 2).transpose(1, 3, 0, 2).reshape(4, -1)
    responses = np.abs(np.einsum("tq,qb->tb", EDGE_FILTERS, blocks))
    strongest = responses.max(axis=0)
    smooth = strongest < WEAKEST_EDGE
    return np.vstack([smooth, ~smooth & (responses > EDGE_SHARES[:, None] * strongest)])
