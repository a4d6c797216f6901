"""A base map with the collection's layers drawn into its tiles."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO

from PIL import Image

from scenesift.view.tiles.grid import TILE_PIXELS
from scenesift.view.tiles.labels import draw_names, uncrowded
from scenesift.view.tiles.overlay import Overlay
from scenesift.view.tiles.palette import DARK, LIGHT
from scenesift.view.tiles.source import Tile, TileSource, fingerprint

CACHED_TILES = 512


class Layered:
    def __init__(self, base: TileSource, overlays: Mapping[object, Overlay]) -> None:
        self.kind, self.attribution, self.max_zoom = base.kind, base.attribution, base.max_zoom
        self.version = fingerprint(base.version, *overlays)
        self.base, self.overlays = base, overlays
        self._cached = lru_cache(CACHED_TILES)(self._draw)
        self._drawing = threading.Lock()

    def tile(self, z: int, x: int, y: int, *, dark: bool) -> Tile:
        under = self.base.tile(z, x, y, dark=dark)
        # Street tiles are light in both themes.
        return self._cached(under, z, x, y, dark and (under.stand_in or self.kind == "overview"))

    def _draw(self, under: Tile, z: int, x: int, y: int, dark: bool) -> Tile:
        palette, overlays = DARK if dark else LIGHT, self.overlays.values()
        base = Image.open(BytesIO(under.data)).convert("RGBA").resize((TILE_PIXELS,) * 2)
        drawn = base.copy()
        with self._drawing:
            for overlay in overlays:
                overlay.draw_shapes(drawn, z, x, y, palette)
            names = [name for overlay in overlays for name in overlay.names_near(z, x, y)]
            shown = uncrowded(sorted(names, key=lambda name: not name.is_bold))
            draw_names(drawn, shown, palette.district_name, palette.land)
        if drawn.tobytes() == base.tobytes():
            return under
        output = BytesIO()
        drawn.save(output, "PNG", compress_level=3)
        return Tile(output.getvalue(), "image/png", under.stand_in)
