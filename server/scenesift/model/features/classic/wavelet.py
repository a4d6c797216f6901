"""Wavelet texture: how much detail each region holds at each scale and in each direction."""

import numpy as np
from PIL import Image

from scenesift.model.features.classic.frame import REGIONS, Floats, region_means, to_cells

LEVELS = 4
SHAPE = (1 + 3 * LEVELS, REGIONS, 2)


def wavelet_texture(square: Image.Image) -> Floats:
    """Return [band, region, statistic]: mean magnitude and standard deviation, in grey levels.

    Band 0 is the Haar approximation. Horizontal, vertical and diagonal detail follow for each
    level, coarsest first.
    """
    # Imported here so that a server that uses the encoder never loads it.
    import pywt

    grey = np.asarray(square.convert("L"), np.float32)
    approximation, *details = pywt.wavedec2(grey, "haar", level=LEVELS)
    levels = [approximation[None], *map(np.stack, details)]
    # The transform doubles its coefficients whenever it halves the side.
    return np.concatenate([_statistics(bands * (bands.shape[1] / len(grey))) for bands in levels])


def _statistics(bands: Floats) -> Floats:
    # Centring first keeps float32 from losing a small variance beside a large mean.
    centred = to_cells(bands - bands.mean(axis=(1, 2), keepdims=True))
    variance = region_means(centred * centred) - region_means(centred) ** 2
    magnitude = region_means(to_cells(np.abs(bands)))
    return np.stack([magnitude, np.sqrt(np.maximum(variance, 0))], axis=2)
