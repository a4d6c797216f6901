"""Photos' times, positions and marks as arrays. Throughout the index, a photo's row is its id."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from scenesift.model.library.schema import Damage, Photo

Mask: TypeAlias = NDArray[np.bool_]
Ids: TypeAlias = NDArray[np.int64]
T = TypeVar("T", bound=np.generic)

# What `Columns.put` takes, in order.
SOURCES = (
    *(Photo.hidden, Photo.local_time, Photo.utc_offset_seconds),
    *(Photo.latitude, Photo.longitude, Photo.place),
    *(Photo.priority, Photo.damage, Photo.added_at, Photo.batch_id),
)
GRADES: dict[str | None, int] = {each: number for number, each in enumerate([None, *Damage])}

_EPOCH = datetime(1970, 1, 1)


def wall_clock_seconds(time: datetime) -> float:
    return (time.replace(tzinfo=None) - _EPOCH).total_seconds()


def grown(array: NDArray[T], rows: int) -> NDArray[T]:
    """Lengthen `array` with zeros. Spare room behind it makes most calls free of copying."""
    room = array if array.base is None else array.base
    if rows > len(room):
        # The operating system gives memory to the spare half only when it is written.
        room = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
        room[: len(array)] = array
    return room[:rows]


def places_in(ids: Ids, wanted: Ids) -> tuple[Ids, Mask]:
    """Give the places in ascending `ids` of those wanted that are there, and which those are."""
    places = np.searchsorted(ids, wanted)
    found = places < len(ids)
    found[found] = ids[places[found]] == wanted[found]
    return places[found], found


class Columns:
    """Unknown values are NaN, which fails every comparison. A flagged photo does not exist."""

    def __init__(self) -> None:
        self.exists: Mask = np.zeros(0, bool)
        self.local_seconds, self.utc_seconds = np.zeros(0), np.zeros(0)
        self.latitude, self.longitude = np.zeros(0), np.zeros(0)
        self.place_number = np.zeros(0, np.int32)
        self.priority: Mask = np.zeros(0, bool)
        # Zero stands for no grade, and for no batch.
        self.grade, self.batch = np.zeros(0, np.int8), np.zeros(0, np.int32)
        self.arrival_seconds = np.zeros(0)
        self.places: list[str | None] = []
        self._place_numbers: dict[str | None, int] = {}
        self._timeline: tuple[Ids, Ids, NDArray[np.float64]] | None = None

    def seconds(self, ids: Ids) -> NDArray[np.float64]:
        """Give each photo's instant, or its wall-clock time where the zone is unknown."""
        instants = self.utc_seconds[ids]
        return np.where(np.isnan(instants), self.local_seconds[ids], instants)

    def marked(self, ids: Ids | slice) -> Mask:
        """Say which of these photos a person has given priority or a damage grade."""
        return self.priority[ids] | (self.grade[ids] > 0)

    @property
    def timeline(self) -> tuple[Ids, Ids, NDArray[np.float64]]:
        """Give the ids in order of time, and for each id its place in that order and its time."""
        if self._timeline is None or len(self._timeline[0]) != len(self.exists):
            ids = np.arange(len(self.exists))
            seconds = self.seconds(ids)
            order, places = np.argsort(seconds, kind="stable"), np.empty_like(ids)
            places[order] = ids
            self._timeline = order, places, seconds
        return self._timeline

    def grow(self, rows: int) -> None:
        for name, column in vars(self).items():
            if isinstance(column, np.ndarray):
                setattr(self, name, grown(column, rows))

    def put(
        self,
        ids: Ids,
        hidden: Sequence[bool],
        local_times: Sequence[datetime | None],
        utc_offsets_seconds: Sequence[int | None],
        latitudes: Sequence[float | None],
        longitudes: Sequence[float | None],
        places: Sequence[str | None],
        priorities: Sequence[bool],
        damages: Sequence[str | None],
        arrivals: Sequence[datetime],
        batch_ids: Sequence[int | None],
    ) -> None:
        self.exists[ids] = np.logical_not(hidden)
        local = np.array([time and (time - _EPOCH).total_seconds() for time in local_times], float)
        before = self.seconds(ids)
        self.local_seconds[ids] = local
        self.utc_seconds[ids] = local - np.array(utc_offsets_seconds, float)
        if not np.array_equal(before, self.seconds(ids), equal_nan=True):
            self._timeline = None
        self.latitude[ids] = np.array(latitudes, float)
        self.longitude[ids] = np.array(longitudes, float)
        for place in set(places) - self._place_numbers.keys():
            self._place_numbers[place] = len(self.places)
            self.places.append(place)
        self.place_number[ids] = [self._place_numbers[place] for place in places]
        self.priority[ids] = priorities
        self.grade[ids] = [GRADES[damage] for damage in damages]
        self.arrival_seconds[ids] = [(time - _EPOCH).total_seconds() for time in arrivals]
        self.batch[ids] = [batch_id or 0 for batch_id in batch_ids]
