"""Shrinking a picture of any colour mode to the sRGB that screens and the encoder expect."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

BACKGROUND = "white"
RESAMPLING = Image.Resampling.BICUBIC
# Averaging blocks of pixels down to this multiple of the size is quicker and looks the same.
_REDUCING_GAP = 3
# Survey software marks the cells outside its coverage with this value or a lower one.
_NO_DATA = -9999
_SIXTEEN_BIT_WHITE = 65535.0


def shrink_to_srgb(
    source: Image.Image, size: tuple[int, int], box: tuple[float, float, float, float] | None
) -> Image.Image:
    """Resample the `box` of `source`, or all of it, to an RGB image with no metadata."""
    image = source
    if image.mode == "F" or image.mode.startswith("I"):
        image = _to_eight_bits(image, size)
    elif image.has_transparency_data:
        image = _on_background(image)
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    image = image.resize(size, RESAMPLING, box, _REDUCING_GAP)

    profile = source.info.get("icc_profile")
    transform = _transform_to_srgb(profile, image.mode) if isinstance(profile, bytes) else None
    if transform:
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    image.info = {}
    return image


def _on_background(image: Image.Image) -> Image.Image:
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    flat = Image.new("RGB", image.size, BACKGROUND)
    flat.paste(layer, mask=layer)
    return flat


def _to_eight_bits(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Map 16-bit, 32-bit or float greys to 8 bits, where Pillow would clip them to white."""
    # Sampling bounds the memory, and unlike averaging it keeps no-data values out of real ones.
    sampled = min(image.width, size[0] * _REDUCING_GAP), min(image.height, size[1] * _REDUCING_GAP)
    values = np.asarray(image.resize(sampled, Image.Resampling.NEAREST), dtype=np.float64)
    known = np.isfinite(values) & (values > _NO_DATA)
    black, white = 0.0, 1.0 if image.mode == "F" else _SIXTEEN_BIT_WHITE
    if known.any():
        low, high = np.percentile(values[known], [0.1, 99.9])
        # Temperatures and heights fill a sliver of the nominal range, or lie outside it.
        is_photograph = low >= black and high <= white and high - low > white / 4
        if high > low and not is_photograph:
            black, white = low, high
    levels = np.where(known, (values - black) / (white - black), 1).clip(0, 1)
    return Image.fromarray((levels * 255).round().astype(np.uint8))


@lru_cache(maxsize=16)
def _transform_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return None where the profile is sRGB already, is damaged or does not fit the mode."""
    try:
        embedded = ImageCms.ImageCmsProfile(BytesIO(profile))
        if ImageCms.getProfileDescription(embedded).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(embedded, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
