"""The five descriptors, brought to one scale and joined into a unit vector.

Any change to a vector's values needs a new version in `ClassicDescriptors.name`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from scenesift.model.features.classic import cedd, histogram, hog, moments, wavelet
from scenesift.model.features.classic.frame import Floats, to_square

# What each direction of a HOG block holds when edges run every way alike.
EVEN_GRADIENTS = 1 / math.sqrt(4 * hog.DIRECTIONS)

# In levels out of 255, as [channel, 1, moment]. Chroma ranges far less widely than brightness.
USUAL_MOMENTS = np.array([[[128, 32, 0, 48]], [[128, 8, 0, 12]], [[128, 8, 0, 12]]], np.float32)
MOMENT_SPANS = np.array([[[64, 32, 64, 32]], [[24, 12, 24, 16]], [[24, 12, 24, 16]]], np.float32)

# In grey levels, as [band, 1, statistic]. Photos hold about as much detail at every scale.
USUAL_TEXTURE = np.array(
    [[[128, 24]], *[[[4, 6]], [[4, 6]], [[2, 3]]] * wavelet.LEVELS], np.float32
)


def _gradients(square: Image.Image) -> Floats:
    return hog.oriented_gradients(square) - np.float32(EVEN_GRADIENTS)


def _colour_and_edges(square: Image.Image) -> Floats:
    # Roots stop one full bin from drowning the rest, and make a dot product Hellinger's kernel.
    return np.sqrt(cedd.colour_and_edges(square))


def _histogram(square: Image.Image) -> Floats:
    return np.sqrt(histogram.hsv_histogram(square))


def _moments(square: Image.Image) -> Floats:
    return np.tanh((moments.colour_moments(square) - USUAL_MOMENTS) / MOMENT_SPANS)


def _texture(square: Image.Image) -> Floats:
    return np.log1p(wavelet.wavelet_texture(square)) - np.log1p(USUAL_TEXTURE)


@dataclass(frozen=True)
class Block:
    name: str
    shape: tuple[int, ...]
    describe: Callable[[Image.Image], Floats]
    weight: float
    """Makes made-up scenes differ about as much in this block as in any other."""
    usual: float = 0
    """A typical value before weighting. Zero where `describe` has already centred its values."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)


# A histogram's usual value is the mean root when half of its bins share the pixels evenly.
BLOCKS = (
    Block("hog", hog.SHAPE, _gradients, weight=0.7),
    Block("cedd", cedd.SHAPE, _colour_and_edges, weight=1, usual=math.sqrt(1 / 72) / 2),
    Block("hsv", histogram.SHAPE, _histogram, weight=0.7, usual=math.sqrt(1 / 8) / 2),
    Block("moments", moments.SHAPE, _moments, weight=0.18),
    Block("wavelet", wavelet.SHAPE, _texture, weight=0.12),
)


class ClassicDescriptors:
    """HOG, CEDD, HSV histogram, colour moments and wavelet texture. Threads may share one."""

    name = "classic-1"

    def __init__(self) -> None:
        self.dimensions = 0
        self.columns: dict[str, slice] = {}
        """Where each descriptor lies in a vector."""
        for block in BLOCKS:
            self.columns[block.name] = slice(self.dimensions, self.dimensions + block.size)
            self.dimensions += block.size
        usual = np.concatenate([np.full(b.size, b.usual * b.weight, np.float32) for b in BLOCKS])
        # Before it is made a unit vector, each block of a picture is about one long.
        self.centre: Floats = usual / np.float32(math.sqrt(len(BLOCKS)))

    def encode_pictures(self, pictures: Sequence[Image.Image]) -> Floats:
        """Return one unit vector for each upright picture."""
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        for vector, picture in zip(vectors, pictures, strict=True):
            square = to_square(picture)
            for block in BLOCKS:
                vector[self.columns[block.name]] = block.weight * block.describe(square).ravel()
        # No length is zero, since CEDD's bins always sum to one.
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
