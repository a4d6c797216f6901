"""Parts of a photo, cut from its original: tiles for the encoder, and details for the screen."""

import math
import threading
from io import BytesIO
from typing import BinaryIO, NamedTuple, Self

import numpy as np
from PIL import Image

from scenesift.errors import InvalidInputError
from scenesift.model.library.media.clips import open_clip
from scenesift.model.library.media.colour import RESAMPLING
from scenesift.model.library.media.decoding import decode, fitted
from scenesift.model.library.media.formats import ClipFormat, identify

TILES = 16
# Below four times the encoder's side, a tile would hold little that the whole frame does not.
LARGE_PIXELS = 896
MAX_DETAIL_PIXELS = 2048

# The share of a tile that the next one covers too.
_OVERLAP = 1 / 3
_TILED_AT = {"short_side": 720, "long_side": 4096}
_DETAIL_QUALITY = 85
# A larger original gives its details at half its size, or a quarter, and so on.
_MOST_DECODED_PIXELS = 64_000_000
_detail_turns = threading.Semaphore(2)


class Region(NamedTuple):
    """As fractions of the upright frame."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def parse(cls, text: str) -> Self:
        problem = InvalidInputError(
            f'"{text}" is not a region. Give left,top,right,bottom as fractions from 0 to 1, '
            "with left before right and top before bottom."
        )
        try:
            left, top, right, bottom = map(float, text.split(","))
        except ValueError as error:
            raise problem from error
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise problem
        return cls(left, top, right, bottom)

    def box(self, width: int, height: int) -> tuple[int, int, int, int]:
        """Give its edges in whole pixels, at least one apart."""
        left, top = (
            min(round(self.left * width), width - 1),
            min(round(self.top * height), height - 1),
        )
        right, bottom = round(self.right * width), round(self.bottom * height)
        return left, top, max(right, left + 1), max(bottom, top + 1)


def _share(count: int) -> float:
    return 1 / (1 + (count - 1) * (1 - _OVERLAP))


def _spans(count: int) -> list[tuple[float, float]]:
    starts = np.linspace(0, 1 - _share(count), count).tolist()
    return [(round(start, 4), round(start + _share(count), 4)) for start in starts]


def lay_tiles(width: int, height: int) -> list[Region]:
    """Cover a frame row by row, with the grid whose tiles are nearest to square."""
    grids = [(n, TILES // n) for n in range(1, TILES + 1) if TILES % n == 0]
    across, down = min(
        grids, key=lambda grid: abs(math.log(width * _share(grid[0]) / height / _share(grid[1])))
    )
    return [
        Region(left, top, right, bottom)
        for top, bottom in _spans(down)
        for left, right in _spans(across)
    ]


def _frame(file: BinaryIO, offset_seconds: float | None, **lengths: int) -> Image.Image:
    if not isinstance(clip_format := identify(file), ClipFormat):
        return decode(file, **lengths).image
    with open_clip(file, clip_format) as clip:
        return clip.render(clip.frame_at(offset_seconds or 0), **lengths).image


def cut_tiles(
    file: BinaryIO, offset_seconds: float | None, regions: list[Region]
) -> list[Image.Image]:
    frame = _frame(file, offset_seconds, **_TILED_AT)
    return [frame.crop(region.box(*frame.size)) for region in regions]


def render_detail(
    file: BinaryIO,
    offset_seconds: float | None,
    region: Region,
    *,
    original_size: tuple[int, int],
    long_side: int,
) -> bytes:
    """Return an upright JPEG of the region with no metadata, never enlarged."""
    left, top, right, bottom = region.box(*original_size)
    spare = max(right - left, bottom - top) / long_side
    excess = math.sqrt(math.prod(original_size) / _MOST_DECODED_PIXELS)
    # JPEG decodes quickly at a power of two, and that needs no resampling of the whole frame.
    halvings = max(math.floor(math.log2(spare)), math.ceil(math.log2(excess)), 0)
    length = max(max(original_size) >> halvings, 1)
    with _detail_turns:
        part = _frame(file, offset_seconds, short_side=length, long_side=length)
        part = part.crop(region.box(*part.size))
    output = BytesIO()
    part = part.resize(fitted(part.size, long_side, long_side), RESAMPLING)
    part.save(output, "JPEG", quality=_DETAIL_QUALITY)
    return output.getvalue()
