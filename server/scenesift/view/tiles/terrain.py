"""Drawing one tile's land, water and borders."""

from collections.abc import Iterable
from itertools import product

from PIL import Image, ImageDraw

from scenesift.view.tiles.grid import TILE_PIXELS
from scenesift.view.tiles.palette import Palette
from scenesift.view.tiles.shapes import Points, shapes_in_tile

# Pillow draws hard edges, so the tile is drawn this many times larger and then averaged.
_OVERSAMPLING = 4
_LAND, _LAKE, _ISLAND_IN_LAKE, _ANTARCTICA = 1, 2, 3, 5
_STATES_FROM_ZOOM = 3
# Further in, a river drawn a kilometre from its bed would mislead more than it helps.
_RIVER_ZOOMS = range(5, 13)
# Close up, most tiles are one flat colour. Faint dots show that the map has loaded, and moves.
_GRID_FROM_ZOOM = 13
_GRID_PIXELS = 64


def draw_terrain(z: int, x: int, y: int, palette: Palette) -> Image.Image:
    canvas = Image.new("RGB", (TILE_PIXELS * _OVERSAMPLING,) * 2, palette.water)
    draw = ImageDraw.Draw(canvas)

    def stroke(lines: Iterable[Points], colour: str, width_pixels: float) -> None:
        for line in lines:
            draw.line(_on_canvas(line), colour, round(width_pixels * _OVERSAMPLING))

    def fill(levels: tuple[int, ...], colour: str, min_pixels: float) -> None:
        rings = list(shapes_in_tile("gshhs", z, x, y, levels=levels, min_pixels=min_pixels))
        # Filling after every stroke hides the cuts where the data splits a continent in two.
        stroke(rings, palette.coast, 1.5)
        for ring in rings:
            draw.polygon(_on_canvas(ring), colour)

    fill((_LAND, _ANTARCTICA), palette.land, min_pixels=1)
    if z in _RIVER_ZOOMS:
        stroke(shapes_in_tile("rivers", z, x, y), palette.river, min(0.25 * (z - 2), 2))
    fill((_LAKE,), palette.water, min_pixels=3)
    fill((_ISLAND_IN_LAKE,), palette.land, min_pixels=3)
    if z >= _STATES_FROM_ZOOM:
        stroke(shapes_in_tile("states", z, x, y), palette.state, 1)
    stroke(shapes_in_tile("countries", z, x, y), palette.border, 0.75 if z < 5 else 1.25)
    tile = canvas.reduce(_OVERSAMPLING)
    if z >= _GRID_FROM_ZOOM:
        _draw_grid(tile, palette)
    return tile


def _draw_grid(tile: Image.Image, palette: Palette) -> None:
    spots = range(_GRID_PIXELS // 2, TILE_PIXELS, _GRID_PIXELS)
    for x, y in product(spots, spots):
        tile.paste(palette.state, (x - 1, y - 1, x + 1, y + 1))


def _on_canvas(points: Points) -> list[float]:
    # Pillow rounds towards zero, which would bend a line where it leaves by the top or left.
    flat: list[float] = (points * _OVERSAMPLING // 1).ravel().tolist()
    return flat
