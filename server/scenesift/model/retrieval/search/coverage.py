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
    """By id: the photos that match a search, and those taken within its filters."""

    matched: Mask
    taken: Mask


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
    """Count the photos taken in spans of rows, and give each span's latest stamp."""
    kept = taken.take(placed.ids)
    counts, stamps = ends - starts, placed.stamps
    if not kept.all():
        counts, stamps = _reduce(np.add, kept.astype(np.int32), starts, ends), stamps * kept
    return counts, _reduce(np.maximum, stamps, starts, ends)


def _reduce(operation: np.ufunc, values: np.ndarray, starts: Ids, ends: Ids) -> Ids:
    """Give 0 for an empty span. Spans must not overlap."""
    edges = np.union1d(starts, ends)
    edges = edges[edges < len(values)]
    pieces = np.append(operation.reduceat(values, edges, dtype=values.dtype), 0)
    return np.where(starts < ends, pieces[edges.searchsorted(starts)], 0)


def cover(placed: Placed, found: Found, *, zoom: int, view: Area | None) -> Coverage:
    """Sum up the photos in `view`. The cells grow as far as it takes to keep them few."""
    if view:
        placed = placed.only(placed.around(view))
    kept = found.taken.take(placed.ids)
    if view:
        kept &= view.holds(placed.latitudes, placed.longitudes)
    if not kept.all():
        placed = placed.only(np.flatnonzero(kept))
    coarser, starts = 0, run_starts(placed.codes, zoom + _CELL_LEVELS)
    while len(starts) > MAX_CELLS:
        coarser += 1
        starts = starts[run_starts(placed.codes[starts], zoom + _CELL_LEVELS - coarser)]
    taken = np.diff(starts, append=len(placed.ids))
    matches = np.add.reduceat(found.matched.take(placed.ids), starts, dtype=np.int32)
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
