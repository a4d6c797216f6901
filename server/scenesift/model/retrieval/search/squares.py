"""Finding the photos in a square of the USNG/MGRS grid."""

import math
from functools import partial
from itertools import product

import numpy as np

from scenesift.model.library.usng import Square
from scenesift.model.retrieval.memory.atlas import Atlas, Placed, listed
from scenesift.model.retrieval.memory.columns import Ids

_METRES_PER_DEGREE = 110_000
_TESTED_SINGLY = 16


def in_square(atlas: Atlas, reference: str) -> Ids:
    """Give the ids of the photos whose own reference begins as this one does."""
    if (square := Square.parse(reference)) is None:
        return np.zeros(0, np.int64)
    return atlas.placed().ids[atlas.rows_in(square, partial(_rows_in, square))]


def _rows_in(square: Square, placed: Placed) -> Ids:
    reach = 1.5 * square.side_metres / _METRES_PER_DEGREE
    south, north = max(square.latitude - reach, -90), min(square.latitude + reach, 90)
    across = reach / math.cos(math.radians(max(-south, north)))
    west, east = ((square.longitude + side * across + 180) % 360 - 180 for side in (-1, 1))
    box = (west, south, east, north) if across < 90 else (-180, south, 180, north)
    wanted = square.letters, square.easting, square.northing
    found, groups = [np.zeros(0, np.int64)], [listed(placed.around(box))]
    while groups:
        rows = groups.pop()
        latitudes, longitudes = placed.latitudes[rows], placed.longitudes[rows]
        if len(rows) <= _TESTED_SINGLY:
            names = map(square.same_size_at, latitudes.tolist(), longitudes.tolist())
            found.append(rows[np.array([name == wanted for name in names], bool)])
            continue
        # A square that holds all four corners of a group's box holds the whole group.
        corners = product(*((each.min(), each.max()) for each in (latitudes, longitudes)))
        squares = {square.same_size_at(*corner) for corner in corners}
        if len(squares) > 1 or np.ptp(longitudes) > 180:
            groups += np.array_split(rows, 2)
        elif squares == {wanted}:
            found.append(rows)
    return np.sort(np.concatenate(found))
