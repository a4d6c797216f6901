"""Clustering photos into map pins.

A pin is a cell of a grid over the web-mercator map, with any neighbouring cells that would have
crowded it. Its id names those cells, so listing a pin needs no stored state.
"""

import re
from dataclasses import dataclass

import numpy as np

from scenesift.errors import InvalidInputError
from scenesift.model.retrieval.memory.columns import Columns, Ids, Mask
from scenesift.model.retrieval.search.filters import Area

MAX_ZOOM = 22
MAX_PINS = 100_000
TILE_PIXELS, CELL_PIXELS, PIN_SPACING_PIXELS = 256, 64, 56
# A pin takes a place's name when this share of its photos is there.
_PLACE_SHARE = 0.8
_MERCATOR_LIMIT_DEGREES = 85.05
# A cell's number is its row times this, plus its column.
_ROW = 1 << 32
_NEIGHBOURS = np.array([dy * _ROW + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy])
_PIN_ID = re.compile(r"(\d{1,2})-(\d{1,8})-(\d{1,8})-(\d{1,3})", re.ASCII)


@dataclass(frozen=True)
class Pin:
    id: str
    latitude: float
    longitude: float
    count: int
    place: str | None


def _project(latitude: np.ndarray, longitude: np.ndarray, zoom: int) -> tuple[np.ndarray, ...]:
    """Give x and y in cells from the map's top left."""
    cells = (TILE_PIXELS // CELL_PIXELS) << zoom
    radians = np.radians(np.clip(latitude, -_MERCATOR_LIMIT_DEGREES, _MERCATOR_LIMIT_DEGREES))
    return (longitude / 360 + 0.5) * cells, (
        0.5 - np.arcsinh(np.tan(radians)) / (2 * np.pi)
    ) * cells


def _cells(latitude: np.ndarray, longitude: np.ndarray, zoom: int) -> Ids:
    x, y = _project(latitude, longitude, zoom)
    return np.asarray(y.astype(np.int64) * _ROW + x.astype(np.int64))


def in_pin(columns: Columns, ids: Ids, pin_id: str) -> Mask:
    parts = _PIN_ID.fullmatch(pin_id)
    if parts is None or int(parts[1]) > MAX_ZOOM:
        raise InvalidInputError(f'"{pin_id}" is not the id of a pin.')
    zoom, x, y, joined = map(int, parts.groups())
    offsets = [0, *(offset for bit, offset in enumerate(_NEIGHBOURS) if joined >> bit & 1)]
    inside = ~np.isnan(columns.latitude[ids])
    cells = _cells(columns.latitude[ids[inside]], columns.longitude[ids[inside]], zoom)
    inside[inside] = np.isin(cells, y * _ROW + x + np.array(offsets))
    return inside


def _join_crowded(cells: Ids, counts: Ids, x: np.ndarray, y: np.ndarray) -> tuple[Ids, Ids]:
    """Let bigger cells take in close neighbours. Give each cell's owner, and what each took in."""
    beside = np.minimum(np.searchsorted(cells, cells[:, None] + _NEIGHBOURS), len(cells) - 1)
    distances = np.hypot(x[beside] - x[:, None], y[beside] - y[:, None]) * CELL_PIXELS
    close = (cells[beside] == cells[:, None] + _NEIGHBOURS) & (distances < PIN_SPACING_PIXELS)
    cell, side = np.nonzero(close)
    other = beside[cell, side]
    # Scrambled ties keep an even carpet of photos from being settled one row at a time.
    rank = counts * _ROW + np.arange(len(cells)) * 2654435761 % _ROW
    owners, joined = np.arange(len(cells)), np.zeros(len(cells), np.int64)
    while len(cell):
        takes = ~np.isin(cell, cell[rank[other] > rank[cell]])
        taken, first = np.unique(other[takes], return_index=True)
        owners[taken] = cell[takes][first]
        np.bitwise_or.at(joined, owners[taken], 1 << side[takes][first])
        still = ~np.isin(cell, taken) & ~np.isin(other, taken)
        cell, side, other = cell[still], side[still], other[still]
    return owners, joined


def cluster(columns: Columns, ids: Ids, *, zoom: int, view: Area | None) -> list[Pin]:
    """Put each located photo in one pin, biggest pin first. `view` leaves out those elsewhere."""
    ids = ids[~np.isnan(columns.latitude[ids])]
    if not len(ids):
        return []
    latitudes, longitudes = columns.latitude[ids], columns.longitude[ids]
    cells, cell_of = np.unique(_cells(latitudes, longitudes, zoom), return_inverse=True)
    sizes = np.bincount(cell_of)
    latitude, longitude = (np.bincount(cell_of, each) / sizes for each in (latitudes, longitudes))
    owners, joined = _join_crowded(cells, sizes, *_project(latitude, longitude, zoom))
    pin_of, places = owners[cell_of], columns.place_number[ids]
    counts = np.bincount(pin_of, minlength=len(cells))
    place = np.zeros(len(cells), np.int32)
    place[cell_of] = places
    at_place = np.bincount(pin_of, places == place[pin_of], minlength=len(cells))
    shown = np.flatnonzero((counts > 0) & (view.holds(latitude, longitude) if view else True))
    if len(shown) > MAX_PINS:
        raise InvalidInputError(
            f"That would be more than {MAX_PINS:,} pins. Zoom out, or give a `view`."
        )
    return [
        Pin(
            id=f"{zoom}-{cells[i] % _ROW}-{cells[i] // _ROW}-{joined[i]}",
            latitude=round(float(latitude[i]), 7),
            longitude=round(float(longitude[i]), 7),
            count=int(counts[i]),
            place=columns.places[place[i]] if at_place[i] >= _PLACE_SHARE * counts[i] else None,
        )
        for i in shown[np.argsort(-counts[shown], kind="stable")]
    ]
