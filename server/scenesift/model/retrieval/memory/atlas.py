"""Photos in order of place, so that the map's questions need no projecting or sorting.

A photo's code interleaves the bits of its web-mercator column and row (Z-order). In order of
their codes, the photos of any cell of the map, at any zoom, lie side by side.
"""

from collections.abc import Callable, Hashable, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenesift.model.library.schema import join_time
from scenesift.model.retrieval.memory.columns import Columns, Ids, Mask, grown

# At level n the world is 2**n cells wide. These finest cells are 4 cm.
LEVELS = 30
_MERCATOR_LIMIT_DEGREES = 85.05
_ALTERNATING = (
    0x00000000FFFFFFFF,
    0x0000FFFF0000FFFF,
    0x00FF00FF00FF00FF,
    0x0F0F0F0F0F0F0F0F,
    0x3333333333333333,
    0x5555555555555555,
)
_STEPS = (16, 8, 4, 2, 1)
# A box is looked up as at most this many cells each way.
_BOX_CELLS = 8
_REMEMBERED_ROWS = 4_000_000
# A stamp is the seconds since `_YEAR_ZERO`, then the offset from UTC. No time is 0.
_YEAR_ZERO, _EPOCH = datetime(1000, 1, 1), datetime(1970, 1, 1)
_OFFSET_BITS = 18
_UTC = 1 << _OFFSET_BITS - 1

Degrees = NDArray[np.float64]


def project(latitude: Degrees, longitude: Degrees, level: int) -> tuple[Degrees, Degrees]:
    """Give x and y in cells from the map's top left."""
    radians = np.radians(np.clip(latitude, -_MERCATOR_LIMIT_DEGREES, _MERCATOR_LIMIT_DEGREES))
    x, y = longitude / 360 + 0.5, 0.5 - np.arcsinh(np.tan(radians)) / (2 * np.pi)
    return x * 2.0**level, y * 2.0**level


def cell_of(latitude: Degrees, longitude: Degrees, level: int) -> tuple[Ids, Ids]:
    x, y = project(latitude, longitude, level)
    return np.minimum(x.astype(np.int64), (1 << level) - 1), y.astype(np.int64)


def interleave(x: Ids, y: Ids) -> Ids:
    for step, mask in zip(_STEPS, _ALTERNATING[1:], strict=True):
        x, y = (x | x << step) & mask, (y | y << step) & mask
    return x | y << 1


def separate(codes: Ids) -> tuple[Ids, Ids]:
    x, y = codes & _ALTERNATING[-1], codes >> 1 & _ALTERNATING[-1]
    for step, mask in zip(_STEPS[::-1], _ALTERNATING[-2::-1], strict=True):
        x, y = (x | x >> step) & mask, (y | y >> step) & mask
    return x, y


def run_starts(codes: Ids, level: int) -> Ids:
    """Give the place, in ascending codes, of the first of each cell."""
    cells = codes >> 2 * (LEVELS - level)
    return np.flatnonzero(np.concatenate([cells[:1] >= 0, cells[1:] != cells[:-1]]))


def stamps_of(columns: Columns, ids: Ids) -> Ids:
    """Give whole numbers that order photos by time, and that `time_of` can read."""
    offsets = columns.local_seconds[ids] - columns.utc_seconds[ids] + _UTC
    seconds = np.floor(columns.seconds(ids)) + (_EPOCH - _YEAR_ZERO).total_seconds()
    whole_seconds = np.nan_to_num(seconds).astype(np.int64)
    zones: Ids = np.nan_to_num(offsets).round().astype(np.int64)
    return np.asarray(whole_seconds << _OFFSET_BITS | zones)


def time_of(stamp: int) -> datetime | None:
    """Give the photo's own local time, with its offset if that is known."""
    if not stamp:
        return None
    seconds, zone = divmod(stamp, 1 << _OFFSET_BITS)
    offset = zone - _UTC if zone else None
    return join_time(_YEAR_ZERO + timedelta(seconds=seconds + (offset or 0)), offset)


class Placed(NamedTuple):
    """Photos that have a position, by ascending code."""

    codes: Ids
    ids: Ids
    stamps: Ids
    latitudes: Degrees
    longitudes: Degrees
    places: NDArray[np.int32]

    def only(self, rows: Ids | slice) -> "Placed":
        return Placed._make(column[rows] for column in self)

    def spans(self, cells: Ids, level: int) -> tuple[Ids, Ids]:
        """Give the row at which each cell's photos start, and the row after their last."""
        shift = 2 * (LEVELS - level)
        return self.codes.searchsorted(cells << shift), self.codes.searchsorted(cells + 1 << shift)

    def around(
        self, box: tuple[float, float, float, float], level: int = LEVELS, margin: int = 0
    ) -> Ids | slice:
        """Give rows that include the whole cells of a box, and `margin` more on each side.

        The box is west, south, east and north. It may cross 180°.
        """
        west, south, east, north = box
        x, y = cell_of(np.array([north, south]), np.array([west, east]), level)
        left, right = int(x[0]) - margin, int(x[1]) + margin + (int(west > east) << level)
        top, bottom = max(int(y[0]) - margin, 0), int(y[1]) + margin
        coarser = min((max(right - left, bottom - top) // _BOX_CELLS).bit_length(), level)
        level -= coarser
        columns = np.arange(left >> coarser, (right >> coarser) + 1) % (1 << level)
        rows = np.arange(top >> coarser, min((bottom >> coarser) + 1, 1 << level))
        starts, ends = self.spans(np.unique(interleave(columns, rows[:, None])), level)
        # Reading past a few other photos costs less than copying out the wanted ones.
        if ends[-1] - starts[0] <= 2 * (ends - starts).sum():
            return slice(int(starts[0]), int(ends[-1]))
        return np.concatenate([np.arange(*span) for span in zip(starts, ends, strict=True)])


class Atlas:
    """Follows `columns`. Photos that moved are sorted in when the map is next asked for."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        # By id. Codes and rows are stored plus one, so that 0 is no position.
        self._codes, self._stamps = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._moved = np.zeros(0, bool)
        self._row_of = np.zeros(0, np.int32)
        self._placed = self._read(np.zeros(0, np.int64))
        self._remembered: dict[Hashable, Ids] = {}
        self._remembered_rows = 0

    def update(self, changed: Ids) -> None:
        columns, rows = self._columns, len(self._columns.exists)
        is_first = not len(self._codes)
        self._codes, self._stamps = grown(self._codes, rows), grown(self._stamps, rows)
        self._moved, self._row_of = grown(self._moved, rows), grown(self._row_of, rows)
        located = columns.exists[changed] & ~np.isnan(columns.latitude[changed])
        ids, codes = changed[located], np.zeros(len(changed), np.int64)
        codes[located] = 1 + interleave(
            *cell_of(columns.latitude[ids], columns.longitude[ids], LEVELS)
        )
        stamps = stamps_of(columns, changed) * located
        self._moved[changed] |= (codes != self._codes[changed]) | (stamps != self._stamps[changed])
        self._codes[changed], self._stamps[changed] = codes, stamps
        if is_first:
            self.placed()

    def placed(self) -> Placed:
        if self._moved.any():
            kept, ids = self._placed, np.flatnonzero(self._moved & (self._codes > 0))
            if (stale := self._moved[kept.ids]).any():
                kept = kept.only(np.flatnonzero(~stale))
            new = self._read(ids[np.argsort(self._codes[ids])])
            rows = kept.codes.searchsorted(new.codes)
            pairs: Iterable[tuple[Any, Any]] = zip(kept, new, strict=True)
            self._placed = Placed._make(np.insert(old, rows, more) for old, more in pairs)
            self._row_of[self._moved] = 0
            self._row_of[self._placed.ids] = np.arange(1, len(self._placed.ids) + 1, dtype=np.int32)
            self._moved[:] = False
            self._forget()
        return self._placed

    def in_order(self, by_id: Mask) -> Mask:
        """Give a mask of existing photos in the order of `placed`."""
        ids = self.placed().ids
        is_all = np.count_nonzero(by_id) == np.count_nonzero(self._columns.exists)
        return np.ones(len(ids), bool) if is_all else by_id.take(ids)

    def marking(self, ids: Ids) -> Mask:
        """Mark existing photos in the order of `placed`."""
        count = len(self.placed().ids)
        if len(ids) == np.count_nonzero(self._columns.exists):
            return np.ones(count, bool)
        mask = np.zeros(count + 1, bool)
        mask[self._row_of.take(ids)] = True
        return mask[1:]

    def rows_in(self, region: Hashable, find: Callable[[Placed], Ids]) -> Ids:
        """Give the rows of `placed` that `find` chooses, which are kept until a photo moves."""
        placed = self.placed()
        if region not in self._remembered:
            if self._remembered_rows > _REMEMBERED_ROWS:
                self._forget()
            self._remembered[region] = find(placed)
            # An empty region takes some room too.
            self._remembered_rows += len(self._remembered[region]) + 50
        return self._remembered[region]

    def _forget(self) -> None:
        self._remembered, self._remembered_rows = {}, 0

    def _read(self, ids: Ids) -> Placed:
        columns = self._columns
        position = columns.latitude[ids], columns.longitude[ids], columns.place_number[ids]
        return Placed(self._codes[ids] - 1, ids, self._stamps[ids], *position)


def listed(rows: Ids | slice) -> Ids:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
