"""One picture of a region, joined from tiles."""

from dataclasses import dataclass
from io import BytesIO
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenesift.view.tiles.grid import TILE_PIXELS
from scenesift.view.tiles.overview import Overview
from scenesift.view.tiles.source import TileSource


@dataclass(frozen=True)
class Window:
    """A part of the world at `zoom`, in pixels. It may run past 180° on either side."""

    zoom: int
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, box: NDArray[np.float64], width: int, height: int, max_zoom: int) -> Self:
        """Centre on a box, given as two projected corners, as closely as leaves it a margin."""
        spans = (box[1] - box[0]) * TILE_PIXELS
        room = 0.88 * np.array([width, height])
        zoom = next((z for z in range(max_zoom, 0, -1) if (spans * 2**z <= room).all()), 0)
        x, y = box.mean(axis=0) * TILE_PIXELS * 2**zoom
        return cls(zoom, round(x - width / 2), round(y - height / 2), width, height)

    @property
    def world_pixels(self) -> int:
        return TILE_PIXELS << self.zoom

    def pixels(self, projected: NDArray[np.float64]) -> NDArray[np.float64]:
        """Place each point on the copy of the world that is nearest the window's middle."""
        pixels = projected * self.world_pixels - [self.left, self.top]
        pixels[:, 0] -= np.rint((pixels[:, 0] - self.width / 2) / self.world_pixels) * (
            self.world_pixels
        )
        return pixels


def draw_mosaic(source: TileSource, window: Window) -> tuple[Image.Image, list[str]]:
    """Return the picture, and whom to credit for it."""
    picture = Image.new("RGB", (window.width, window.height), "white")
    columns, rows = (
        range(start // TILE_PIXELS, (start + length - 1) // TILE_PIXELS + 1)
        for start, length in ((window.left, window.width), (window.top, window.height))
    )
    side, credits = 2**window.zoom, set()
    for x, y in product(columns, rows):
        if 0 <= y < side:
            tile = source.tile(window.zoom, x % side, y, dark=False)
            image = Image.open(BytesIO(tile.data)).convert("RGBA").resize((TILE_PIXELS,) * 2)
            corner = (x * TILE_PIXELS - window.left, y * TILE_PIXELS - window.top)
            picture.paste(image, corner, image)
            credits.add(Overview.attribution if tile.stand_in else source.attribution)
    return picture, sorted(credits or {source.attribution})
