"""Paints the way a camera faced, as a beam that fades with distance."""

import math
from functools import cache

from kivy.graphics.texture import Texture

from scenesift_client.api import Photo
from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.painter import Painter

_HALF_ANGLE = math.radians(26)
_PIXELS = 96
# Below this pitch a camera sees the ground under it, and a beam would point at what it did not see.
_STRAIGHT_DOWN_DEGREES = -80


def paint_direction(painter: Painter, photo: Photo, x: float, y: float, reach: float = 64) -> None:
    """Draw from the camera's place on screen, if the photo has a heading. Draw its pin after."""
    if photo.heading_degrees is not None and (photo.pitch_degrees or 0) > _STRAIGHT_DOWN_DEGREES:
        with painter.placed(x, y, clockwise_degrees=photo.heading_degrees):
            painter.stencil(_beam(), Box(-reach / 2, -reach, reach, reach), "primary")


@cache
def _beam() -> Texture:
    def opacity(across: float, up: float) -> int:
        inside = up * math.sin(_HALF_ANGLE) - abs(across) * math.cos(_HALF_ANGLE)
        fade = 1 - (math.hypot(across, up) / _PIXELS) ** 2
        return round(200 * min(max(inside, 0), 1) * max(fade, 0))

    steps = range(_PIXELS)
    pixels = (bytes((255, 255, 255, opacity(x - _PIXELS / 2, y))) for y in steps for x in steps)
    texture = Texture.create(size=(_PIXELS, _PIXELS), colorfmt="rgba")
    texture.blit_buffer(b"".join(pixels), colorfmt="rgba")
    return texture
