"""Paints the base map."""

import math

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.map.mapping import MapState
from scenesift_client.app.state.map.viewport import Viewport
from scenesift_client.app.state.pictures.loading import Source
from scenesift_client.app.ui import theme
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.textures import Textures

_STAND_IN_LEVELS = 5


def paint_tiles(
    painter: Painter, box: Box, state: MapState, pictures: Textures, view: Viewport
) -> list[Source]:
    """Paint what is loaded, with coarser tiles standing in, and return what the view needs."""
    painter.fill(box, "map")
    if state.base is None:
        return []
    zoom = math.floor(view.zoom + 0.5)
    # Past the base map's last level, each square on screen is a part of one of its tiles.
    excess = max(zoom - state.base.max_zoom, 0)
    squares = sorted(view.tiles(zoom), key=lambda s: math.dist(s[1].centre, box.centre))
    needed = []
    for tile, square in squares:
        for levels in range(excess, min(excess + _STAND_IN_LEVELS, zoom) + 1):
            ancestor, part = tile.ancestor(levels)
            source = state.tile_source(ancestor, dark=theme.is_dark())
            if levels == excess:
                needed.append(source)
            if texture := pictures.get(source):
                painter.picture(texture, square, part)
                break
    return needed
