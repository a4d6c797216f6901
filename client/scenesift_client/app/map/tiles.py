"""Paints the base map."""

import math

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.map import MapState
from scenesift_client.app.state.pictures import Source
from scenesift_client.app.ui import theme
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.textures import Textures

_STAND_IN_LEVELS = 5
# Enlarged this many levels, a tile's lines and names are only smears, so it fades out by then.
_FADE_STARTS, _FADE_ENDS = 1.5, 4.5


def blur(state: MapState) -> float:
    """Say how far past the base map's detail the view is, from 0 (sharp) to 1 (nothing left)."""
    excess = state.view.zoom - state.base.max_zoom if state.base else 0
    return min(max((excess - _FADE_STARTS) / (_FADE_ENDS - _FADE_STARTS), 0), 1)


def paint_tiles(painter: Painter, box: Box, state: MapState, pictures: Textures) -> list[Source]:
    """Paint what is loaded, with coarser tiles standing in, and return what the view needs."""
    painter.fill(box, "map")
    if state.base is None:
        return []
    zoom = math.floor(state.view.zoom + 0.5)
    # Past the base map's last level, each square on screen is a part of one of its tiles.
    excess = max(zoom - state.base.max_zoom, 0)
    squares = sorted(state.view.tiles(zoom), key=lambda s: math.dist(s[1].centre, box.centre))
    fade, needed = blur(state), []
    for tile, square in squares if fade < 1 else ():
        for levels in range(excess, min(excess + _STAND_IN_LEVELS, zoom) + 1):
            ancestor, part = tile.ancestor(levels)
            source = state.tile_source(ancestor, dark=theme.is_dark())
            if levels == excess:
                needed.append(source)
            if texture := pictures.get(source):
                painter.picture(texture, square, part)
                break
    if fade:
        painter.fill(box, "map", opacity=fade)
        _paint_graticule(painter, [square for _, square in squares], fade)
    return needed


def _paint_graticule(painter: Painter, squares: list[Box], opacity: float) -> None:
    """Give a featureless map something that moves with it."""
    for square in squares:
        for step in (0, square.width / 2):
            across = square._replace(y=square.y + step, height=1)
            down = square._replace(x=square.x + step, width=1)
            for line in (across, down):
                painter.fill(line, "outline", opacity=0.18 * opacity)
