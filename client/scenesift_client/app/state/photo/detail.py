"""Which part of the original a zoomed picture needs, and framing the part that matched."""

import math
from dataclasses import replace

from scenesift_client.api import Photo, Region
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo.framing import MAX_LEVEL, Framing
from scenesift_client.app.state.pictures.loading import Source

# The long side of a preview, and the most that the server gives of a detail.
_PIXELS = 2048
# A preview looks sharp until it is enlarged by this much.
_SOFT = 1.15
_STEPS_ACROSS_VIEW = 8
_REGION_SHARE_OF_VIEW = 0.85


def place_of(region: Region, picture: Box) -> Box:
    left, top, right, bottom = region
    x, y = picture.x + left * picture.width, picture.y + top * picture.height
    return Box(x, y, (right - left) * picture.width, (bottom - top) * picture.height)


def framed(framing: Framing, region: Region) -> Framing:
    """Fill most of the view with the region."""
    left, top, right, bottom = region
    box = place_of(region, replace(framing, level=0).box)
    growth = min(framing.width / box.width, framing.height / box.height) * _REGION_SHARE_OF_VIEW
    level = min(max(math.log2(growth), 0), MAX_LEVEL)
    return replace(framing, level=level, x=(left + right) / 2, y=(top + bottom) / 2).panned(0, 0)


def needed_region(photo: Photo, framing: Framing, density: float) -> Region | None:
    """Give the part in view, unless the preview shows as much of it as the original would.

    Its edges move out to a grid, so that a small pan asks for the same part again.
    """
    box = framing.box
    shown = min(max(box.width, box.height) * density, max(photo.width, photo.height))
    if framing.level == 0 or shown <= _PIXELS * _SOFT:
        return None
    left, right = _snapped(-box.x / box.width, framing.width / box.width)
    top, bottom = _snapped(-box.y / box.height, framing.height / box.height)
    return left, top, right, bottom


def detail_source(photo: Photo, region: Region) -> Source:
    key = f"{photo.id}/detail/{photo.sha256}/{photo.offset_seconds}/{region}"
    return Source(key, lambda client: client.detail(photo.id, region, size=_PIXELS), stored=False)


def _snapped(start: float, length: float) -> tuple[float, float]:
    step = math.pow(2, math.floor(math.log2(length / _STEPS_ACROSS_VIEW)))
    first, last = math.floor(start / step) * step, math.ceil((start + length) / step) * step
    return max(first, 0), min(last, 1)
