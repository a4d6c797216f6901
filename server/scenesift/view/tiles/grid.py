"""The web-mercator tile grid. The world is a unit square, with its origin in the north-west."""

import math

import numpy as np
from numpy.typing import NDArray

from scenesift.errors import NotFoundError

TILE_PIXELS = 256
MAX_ZOOM = 19
# The projection is infinite at the poles. This is still well beyond the edge of the grid.
_MAX_LATITUDE = 89.0


def check_in_grid(z: int, x: int, y: int) -> None:
    if not (0 <= z <= MAX_ZOOM and 0 <= x < 2**z and 0 <= y < 2**z):
        raise NotFoundError(f"There is no tile {z}/{x}/{y}.")


def project(longitudes: NDArray[np.float64], latitudes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return one row of x and y for each position."""
    angles = np.radians(latitudes.clip(-_MAX_LATITUDE, _MAX_LATITUDE))
    return np.column_stack([longitudes / 360 + 0.5, 0.5 - np.arcsinh(np.tan(angles)) / math.tau])


def unproject(x: float, y: float) -> tuple[float, float]:
    """Return a point's longitude, unwrapped, and its latitude."""
    return (x - 0.5) * 360, math.degrees(math.atan(math.sinh((0.5 - y) * math.tau)))
