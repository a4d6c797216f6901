"""Histograms of hue, saturation and value."""

import numpy as np
from PIL import Image

from scenesift.model.features.classic.frame import Floats

BINS = 16
SHAPE = (3, BINS)
# Below this difference between a pixel's channels, its hue is mostly noise.
FAINTEST_COLOUR = 8


def hsv_histogram(square: Image.Image) -> Floats:
    """Return [channel, bin] as shares of all pixels. Grey pixels count towards no hue."""
    pixels = np.asarray(square.reduce(2).convert("HSV"), np.intp)
    hue, saturation, value = pixels.reshape(-1, 3).T
    width = 256 // BINS
    coloured = saturation * value >= FAINTEST_COLOUR * 255
    # Half a bin's turn keeps red, which lies on both sides of zero, in one bin.
    channels = ((hue[coloured] + width // 2) % 256, saturation, value)
    counts = [np.bincount(channel // width, minlength=BINS) for channel in channels]
    return (np.array(counts) / len(value)).astype(np.float32)
