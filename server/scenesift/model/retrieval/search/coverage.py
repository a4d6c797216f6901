"""Where photos were taken, matching or not, so that an empty map does not pass for no damage."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from scenesift.model.retrieval.memory.atlas import Placed, run_starts, time_of
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.search.filters import Area

MAX_CELLS = 10_000
# A 256-pixel tile is 2**5 of the smallest cells wide.
_CELL_PIXELS, _CELL_LEVELS = 8, 5


class Found(NamedTuple):
    """In the atlas's order: the photos that match a search, and those taken within its filters."""

    matched: Mask
    taken: Mask

    def only(self, rows: Ids | slice) -> "Found":
        return Found(self.matched[rows], self.taken[rows])


@dataclass(frozen=True)
class Cell:
    """It stands at the middle of its photos."""

    latitude: float
    longitude: float
    taken: int
    matches: int
    latest: datetime | None


@dataclass(frozen=True)
class Coverage:
    """`latest` is the time of the newest photo taken, and not of the newest match."""

    matches: int
    taken: int
    latest: datetime | None
    cell_pixels: int
    cells: list[Cell]


def count_spans(placed: Placed, taken: Mask, starts: Ids, ends: Ids) -> tuple[Ids, Ids]:
    """Count the photos taken in spans of rows, and give each span's latest stamp.

    Each span must hold one such photo, and none may overlap another.
    """
    stamps = placed.stamps
    if not taken.all():
        rows = np.flatnonzero(taken)
        starts, ends, stamps = rows.searchsorted(starts), rows.searchsorted(ends), stamps.take(rows)
    edges = np.union1d(starts, ends)
    edges = edges[edges < len(stamps)]
    return ends - starts, np.maximum.reduceat(stamps, edges)[edges.searchsorted(starts)]


def cover(placed: Placed, found: Found, *, zoom: int, view: Area | None) -> Coverage:
    """Sum up the photos in `view`. The cells grow as far as it takes to keep them few."""
    if view:
        near = placed.around(view)
        placed, found = placed.only(near), found.only(near)
    kept = found.taken & view.holds(placed.latitudes, placed.longitudes) if view else found.taken
    if not kept.all():
        rows = np.flatnonzero(kept)
        placed, found = placed.only(rows), found.only(rows)
    coarser, starts = 0, run_starts(placed.codes, zoom + _CELL_LEVELS)
    while len(starts) > MAX_CELLS:
        coarser += 1
        starts = starts[run_starts(placed.codes[starts], zoom + _CELL_LEVELS - coarser)]
    taken = np.diff(starts, append=len(placed.ids))
    matches = np.add.reduceat(found.matched, starts, dtype=np.int32)
    stamps = np.maximum.reduceat(placed.stamps, starts)
    middles = (
        (np.add.reduceat(each, starts) / taken).round(7).tolist()
        for each in (placed.latitudes, placed.longitudes)
    )
    return Coverage(
        matches=int(matches.sum()),
        taken=len(placed.ids),
        latest=time_of(int(stamps.max(initial=0))),
        cell_pixels=_CELL_PIXELS << coarser,
        cells=list(
            map(Cell, *middles, taken.tolist(), matches.tolist(), map(time_of, stamps.tolist()))
        ),
    )
