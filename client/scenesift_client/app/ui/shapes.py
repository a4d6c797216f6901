"""Smooth rounded boxes without multisampling: one small disc, stretched between its quarters."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

from kivy.graphics import Mesh
from kivy.graphics.texture import Texture

Part = Literal["inside", "edge", "outside"]

# A mesh holds at most 65,535 indices, and a disc takes six.
_DISCS_PER_MESH = 10_000
_CORNERS = (0, 2, 8, 10)
_SIDES = (1, 4, 6, 9)
_MIDDLE = (5,)
# Cells of a 3 by 3 grid, each named by its first vertex. Transparent ones are left out, since
# every pixel costs time without a GPU.
_CELLS: dict[Part, tuple[int, ...]] = {
    "inside": _CORNERS + _SIDES + _MIDDLE,
    "edge": _CORNERS + _SIDES,
    "outside": _CORNERS,
}
_INDICES = {
    part: [first + step for first in cells for step in (0, 1, 5, 0, 5, 4)]
    for part, cells in _CELLS.items()
}


def rounded(edges: tuple[int, int, int, int], radius: int, part: Part, stroke: int = 0) -> Mesh:
    """Build part of a box whose left, bottom, right and top edges are given in pixels."""
    left, bottom, right, top = edges
    radius = max(min(radius, (right - left) // 2, (top - bottom) // 2), 1)
    near = radius / (2 * radius + 2)
    stops = (0, near, 1 - near, 1)
    columns = list(zip((left, left + radius, right - radius, right), stops, strict=True))
    rows = zip((bottom, bottom + radius, top - radius, top), stops, strict=True)
    vertices = [number for y, v in rows for x, u in columns for number in (x, y, u, v)]
    texture = _disc(radius, part, stroke)
    return Mesh(vertices=vertices, indices=_INDICES[part], mode="triangles", texture=texture)


def discs(centres: Sequence[tuple[float, float]], radius: int) -> Iterator[Mesh]:
    """Build many equal discs, whose centres are given in pixels."""
    texture = _disc(radius, "inside", 0)
    for first in range(0, len(centres), _DISCS_PER_MESH):
        vertices: list[float] = []
        indices: list[int] = []
        for x, y in centres[first : first + _DISCS_PER_MESH]:
            left, right, low, high, n = (
                x - radius,
                x + radius,
                y - radius,
                y + radius,
                len(vertices) // 4,
            )
            vertices += (left, low, 0, 0, right, low, 1, 0, right, high, 1, 1, left, high, 0, 1)
            indices += (n, n + 1, n + 2, n, n + 2, n + 3)
        yield Mesh(vertices=vertices, indices=indices, mode="triangles", texture=texture)


@cache
def _disc(radius: int, part: Part, stroke: int) -> Texture:
    def opacity(across: float, down: float) -> float:
        depth = radius - math.hypot(across, down) + 0.5
        inside = min(max(depth, 0), 1)
        if part == "edge":
            return inside - min(max(depth - stroke, 0), 1)
        return inside if part == "inside" else 1 - inside

    half = [0, *(step + 0.5 for step in range(radius))]
    rows = [[bytes((255, 255, 255, round(255 * opacity(x, y)))) for x in half] for y in half]
    lines = [b"".join(row[::-1] + row) for row in rows]
    texture = Texture.create(size=(2 * radius + 2,) * 2, colorfmt="rgba")
    texture.mag_filter = texture.min_filter = "nearest"
    texture.blit_buffer(b"".join(lines[::-1] + lines), colorfmt="rgba")
    return texture
