"""Clustering photos into map pins.

A pin is a cell of a grid over the web-mercator map, with any neighbouring cells that would have
crowded it. Its id names those cells, so listing a pin needs no stored state.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from scenesift.errors import InvalidInputError
from scenesift.model.retrieval.memory import atlas
from scenesift.model.retrieval.memory.atlas import Placed
from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.search.coverage import Found, count_spans
from scenesift.model.retrieval.search.filters import Area

MAX_ZOOM = 22
MAX_PINS = 100_000
CELL_PIXELS, PIN_SPACING_PIXELS = 64, 56
# A 256-pixel tile is 2**2 cells wide.
_CELL_LEVELS = 2
# Cells this far beyond the view are clustered too, so that panning does not regroup its pins.
_MARGIN_CELLS = 6
# A pin takes a place's name when this share of its photos is there.
_PLACE_SHARE = 0.8
# A cell's number is its row times this, plus its column.
_ROW = 1 << 32
_NEIGHBOURS = np.array([dy * _ROW + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy])
_PIN_ID = re.compile(r"(\d{1,2})-(\d{1,8})-(\d{1,8})-(\d{1,3})", re.ASCII)


@dataclass(frozen=True)
class Pin:
    """`taken` counts the photos of its cells, matching or not, and `latest` is of those."""

    id: str
    latitude: float
    longitude: float
    count: int
    place: str | None
    taken: int
    latest: datetime | None


def _spans(placed: Placed, cells: Ids, level: int) -> tuple[Ids, Ids]:
    return placed.spans(atlas.interleave(cells % _ROW, cells // _ROW), level)


def in_pin(placed: Placed, pin_id: str) -> Ids:
    """Give the ids of all the photos in a pin's cells."""
    parts = _PIN_ID.fullmatch(pin_id)
    if parts is None or int(parts[1]) > MAX_ZOOM:
        raise InvalidInputError(f'"{pin_id}" is not the id of a pin.')
    zoom, x, y, joined = map(int, parts.groups())
    offsets = [0, *(offset for bit, offset in enumerate(_NEIGHBOURS) if joined >> bit & 1)]
    cells, level = y * _ROW + x + np.array(offsets), zoom + _CELL_LEVELS
    cells = cells[(cells >= 0) & (np.maximum(cells % _ROW, cells // _ROW) < 1 << level)]
    spans = zip(*_spans(placed, cells, level), strict=True)
    return np.concatenate([placed.ids[:0], *(placed.ids[start:end] for start, end in spans)])


def _join_crowded(cells: Ids, counts: Ids, x: np.ndarray, y: np.ndarray) -> tuple[Ids, Ids]:
    """Let bigger cells take in close neighbours. Give each cell's owner, and what each took in."""
    beside = np.minimum(np.searchsorted(cells, cells[:, None] + _NEIGHBOURS), len(cells) - 1)
    distances = np.hypot(x[beside] - x[:, None], y[beside] - y[:, None]) * CELL_PIXELS
    close = (cells[beside] == cells[:, None] + _NEIGHBOURS) & (distances < PIN_SPACING_PIXELS)
    cell, side = np.nonzero(close)
    other = beside[cell, side]
    # Scrambled ties keep an even carpet of photos from being settled one row at a time.
    rank = counts * _ROW + (cells % _ROW * 2654435761 + cells // _ROW * 2246822519) % _ROW
    owners, joined = np.arange(len(cells)), np.zeros(len(cells), np.int64)
    while len(cell):
        takes = ~np.isin(cell, cell[rank[other] > rank[cell]])
        taken, first = np.unique(other[takes], return_index=True)
        owners[taken] = cell[takes][first]
        np.bitwise_or.at(joined, owners[taken], 1 << side[takes][first])
        still = ~np.isin(cell, taken) & ~np.isin(other, taken)
        cell, side, other = cell[still], side[still], other[still]
    return owners, joined


def cluster(
    placed: Placed, found: Found, places: Sequence[str | None], *, zoom: int, view: Area | None
) -> list[Pin]:
    """Put each match in one pin, biggest pin first. `view` leaves out those elsewhere."""
    level = zoom + _CELL_LEVELS
    if view:
        near = placed.around(view, level, _MARGIN_CELLS)
        placed, found = placed.only(near), found.only(near)
    rows = slice(None) if found.matched.all() else np.flatnonzero(found.matched)
    if not len(codes := placed.codes[rows]):
        return []
    # These are in the order of the codes, and `cells` and what follows row by row.
    starts = atlas.run_starts(codes, level)
    lengths = np.diff(starts, append=len(codes))
    x, y = atlas.separate(codes[starts] >> 2 * (atlas.LEVELS - level))
    cells, order, cell_of = np.unique(y * _ROW + x, return_index=True, return_inverse=True)
    sizes = lengths[order]
    latitude, longitude = (
        np.add.reduceat(each[rows], starts)[order] / sizes
        for each in (placed.latitudes, placed.longitudes)
    )
    owners, joined = _join_crowded(cells, sizes, *atlas.project(latitude, longitude, level))
    counts = np.bincount(owners, sizes, len(cells))
    shown = np.flatnonzero((counts > 0) & (view.holds(latitude, longitude) if view else True))
    if len(shown) > MAX_PINS:
        raise InvalidInputError(
            f"That would be more than {MAX_PINS:,} pins. Zoom out, or give a `view`."
        )
    numbers = placed.places[rows]
    place = numbers[starts + lengths // 2][order]
    is_there = numbers == np.repeat(place[owners[cell_of]], lengths)
    there = np.add.reduceat(is_there, starts, dtype=np.int32)[order]
    is_named = np.bincount(owners, there, len(cells)) >= _PLACE_SHARE * counts
    in_cells, stamps = count_spans(placed, found.taken, *_spans(placed, cells, level))
    taken = np.bincount(owners, in_cells, len(cells))
    np.maximum.at(stamps, owners, stamps.copy())
    shown = shown[np.argsort(-counts[shown], kind="stable")]
    names = zip(cells[shown].tolist(), joined[shown].tolist(), strict=True)
    return list(
        map(
            Pin,
            [f"{zoom}-{cell % _ROW}-{cell // _ROW}-{beside}" for cell, beside in names],
            latitude[shown].round(7).tolist(),
            longitude[shown].round(7).tolist(),
            counts[shown].astype(int).tolist(),
            [places[place[i]] if is_named[i] else None for i in shown.tolist()],
            taken[shown].astype(int).tolist(),
            map(atlas.time_of, stamps[shown].tolist()),
        )
    )
