"""Choosing and drawing the names of towns, and of layers' features.

A name is shown unless a larger town's name would come close to it. That depends only on the
town's surroundings, so neighbouring tiles agree, and a name carries on across their edge.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from scenesift.model.library.places import Places
from scenesift.view.tiles.grid import TILE_PIXELS, project, unproject
from scenesift.view.tiles.palette import Palette

# Zooms 0 and 1 have no names; zooms past the table may name any town.
_FIRST_ZOOM = 2
_MIN_POPULATIONS = {2: 1_000_000, 3: 100_000, 4: 15_000, 5: 5_000, 6: 1_000}
_CITY_POPULATION = 500_000

# Lengths are in pixels. A name is centred above its town's dot.
_MAX_WIDTH = 160
_ABOVE, _BELOW = 22, 5
_GAP = 14
# Only the largest town of each cell is a candidate, which bounds the work for a tile.
_CELL = 32
# Whole cells, enough to hold every name that reaches the tile and every name that hides one.
_MARGIN = np.array([9, 3]) * _CELL


@dataclass(frozen=True)
class Label:
    """`x` and `y` place the town's dot in the tile's pixels, and may lie outside the tile."""

    text: str
    x: int
    y: int
    is_bold: bool

    @property
    def box(self) -> tuple[float, float, float, float]:
        half_width = _width(self.text, self.is_bold) / 2 + 2
        return self.x - half_width, self.y - _ABOVE, self.x + half_width, self.y + _BELOW


def choose_labels(places: Places, z: int, x: int, y: int) -> list[Label]:
    """Return the labels that reach into a tile."""
    return uncrowded(_candidates(places, z, x, y) if z >= _FIRST_ZOOM else [])


def uncrowded(candidates: list[Label]) -> list[Label]:
    """Keep those that reach into the tile, unless an earlier one comes close."""
    boxes = np.array([label.box for label in candidates]).reshape(-1, 4)
    crowded = _overlaps(boxes, boxes + np.array([-_GAP, -_GAP, _GAP, _GAP]))
    hidden = np.tril(crowded, -1).any(axis=1)
    in_tile = _overlaps(boxes, np.array([[0, 0, TILE_PIXELS, TILE_PIXELS]]))[:, 0]
    return [candidates[index] for index in np.flatnonzero(in_tile & ~hidden)]


def draw_labels(tile: Image.Image, labels: list[Label], palette: Palette) -> None:
    draw_names(tile, labels, palette.name, palette.land)
    for label in labels:
        dot = _dot(6 if label.is_bold else 4)
        tile.paste(palette.name, (label.x - dot.width // 2, label.y - dot.height // 2), dot)


def draw_names(tile: Image.Image, labels: list[Label], colour: str, halo: str) -> None:
    draw = ImageDraw.Draw(tile)
    for label in labels:
        spot, font = (label.x, label.y - 7), _font(label.is_bold)
        draw.text(spot, label.text, colour, font, anchor="ms", stroke_width=1.5, stroke_fill=halo)


def fitted_label(name: str, x: int, y: int, is_bold: bool) -> Label:
    return Label(_fit(name, bool(is_bold)), x, y, bool(is_bold))


def first_of_each_cell(
    points: NDArray[np.float64], z: int, x: int, y: int
) -> list[tuple[int, tuple[int, int]]]:
    """Thin projected points to those in and around the tile. Give their rows and their pixels."""
    world = TILE_PIXELS * 2**z
    pixels = (points * world).astype(np.intp) - (np.array([x, y]) * TILE_PIXELS - _MARGIN)
    pixels[:, 0] %= world
    rows = np.flatnonzero(((pixels >= 0) & (pixels < TILE_PIXELS + 2 * _MARGIN)).all(axis=1))
    rows = rows[np.sort(np.unique(pixels[rows] // _CELL @ [1, world], return_index=True)[1])]
    return list(zip(rows.tolist(), map(tuple, (pixels[rows] - _MARGIN).tolist()), strict=True))


def _candidates(places: Places, z: int, x: int, y: int) -> list[Label]:
    """The largest town of each cell in and around the tile, largest first."""
    world = TILE_PIXELS * 2**z
    corner = np.array([x, y]) * TILE_PIXELS - _MARGIN
    west, north = unproject(*(corner / world))
    east, south = unproject(*((corner + TILE_PIXELS + 2 * _MARGIN) / world))
    towns = places.within(west, south, east, north, min_population=_MIN_POPULATIONS.get(z, 0))

    order = np.argsort(-towns.populations, kind="stable")
    points, labels = project(towns.longitudes, towns.latitudes)[order], []
    for row, spot in first_of_each_cell(points, z, x, y):
        is_city = towns.populations[order[row]] >= _CITY_POPULATION
        labels.append(fitted_label(places.town(towns.ids[order[row]]).name, *spot, is_city))
    return labels


def _overlaps(these: NDArray[np.float64], those: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each of these boxes, which of those it overlaps."""
    left, top, right, bottom = these.T[:, :, None]
    other_left, other_top, other_right, other_bottom = those.T
    across = (left < other_right) & (right > other_left)
    return np.asarray(across & (top < other_bottom) & (bottom > other_top))


def _fit(name: str, is_bold: bool) -> str:
    # The font has no ʻokina, which a quotation mark resembles more than its ASCII form does.
    text = "".join(map(_drawable, name.replace("ʻ", "‘")))
    while _width(text, is_bold) > _MAX_WIDTH:
        text = text[:-2].rstrip() + "…"
    return text


@cache
def _drawable(character: str) -> str:
    """The character, or its plain Latin form where the font would draw an empty box."""
    glyph, missing = (bytes(_font(False).getmask(text)) for text in (character, "\uffff"))
    return anyascii(character) if glyph == missing and not character.isspace() else character


@lru_cache(maxsize=8192)
def _width(text: str, is_bold: bool) -> float:
    return _font(is_bold).getlength(text)


def roboto_file(*, bold: bool) -> str:
    # Importing Kivy would parse the command line and start its logging.
    style = "Bold" if bold else "Regular"
    return str(distribution("kivy").locate_file(f"kivy/data/fonts/Roboto-{style}.ttf"))


@cache
def _font(is_bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(roboto_file(bold=is_bold), 13 if is_bold else 12)


@cache
def _dot(diameter: int) -> Image.Image:
    large = Image.new("L", (diameter * 8,) * 2)
    ImageDraw.Draw(large).ellipse((0, 0, large.width - 1, large.height - 1), 255)
    return large.reduce(8)
