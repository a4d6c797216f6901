"""What a search asks for, and the filters that the columns alone can answer."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal, NamedTuple, Self

import numpy as np

from scenesift.errors import InvalidInputError
from scenesift.model.library.fields import split_list
from scenesift.model.library.schema import Damage
from scenesift.model.retrieval.memory.columns import GRADES, Columns, Mask, wall_clock_seconds

_DAY_SECONDS = 24 * 60 * 60


class Area(NamedTuple):
    """In degrees. West is greater than east where the area crosses 180°."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            west, south, east, north = map(float, text.split(","))
        except ValueError as error:
            raise InvalidInputError(
                f'"{text}" is not an area. Give four numbers: west,south,east,north.'
            ) from error
        if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
            raise InvalidInputError(
                f'"{text}" is not an area. In west,south,east,north, longitudes run from -180 to '
                "180, latitudes from -90 to 90, and south is not above north."
            )
        return cls(west, south, east, north)

    def holds(self, latitudes: np.ndarray, longitudes: np.ndarray) -> Mask:
        from_west, to_east = longitudes >= self.west, longitudes <= self.east
        across = from_west & to_east if self.west <= self.east else from_west | to_east
        return across & (latitudes >= self.south) & (latitudes <= self.north)


def parse_time(text: str) -> date | datetime:
    try:
        if len(text) <= len("2024-05-14"):
            return date.fromisoformat(text)
        # An offset's plus sign arrives as a space when the sender forgets to escape it.
        return datetime.fromisoformat(text[:11] + text[11:].replace(" ", "+"))
    except ValueError as error:
        raise InvalidInputError(
            f'"{text}" is not a date. Write 2024-05-14, or an instant: 2024-05-14T23:30-05:00.'
        ) from error


def parse_grades(text: str) -> tuple[Damage, ...]:
    try:
        return tuple(Damage(word) for word in split_list(text.lower()))
    except ValueError as error:
        raise InvalidInputError(
            f'"{text}" is not a list of damage grades. Choose from {", ".join(Damage)}.'
        ) from error


@dataclass(frozen=True)
class Search:
    q: str = ""
    like: int | None = None
    start: date | datetime | None = None
    end: date | datetime | None = None
    area: Area | None = None
    pin: str | None = None
    located: bool | None = None
    incident: str | None = None
    district: int | None = None
    priority: bool | None = None
    damage: tuple[Damage, ...] = ()
    # Whether a person confirmed the match, and whether one has said anything of the photo.
    confirmed: bool | None = None
    reviewed: bool | None = None
    # Without an offset, these are in UTC.
    arrived_from: date | datetime | None = None
    arrived_to: date | datetime | None = None
    batch: int | None = None
    # Leave out what a saved search had found by this opening.
    new_since: int | None = None
    sort: Literal["best", "newest"] = "best"
    # Which side of the cut-off to list.
    scope: Literal["likely", "less_likely", "all"] = "likely"
    stack: bool = False
    # List only the results that stack with this photo.
    stack_of: int | None = None

    def __post_init__(self) -> None:
        for start, end in (self.start, self.end), (self.arrived_from, self.arrived_to):
            if start and end and type(start) is type(end) and _comparable(start) > _comparable(end):
                raise InvalidInputError(f"The period ends ({end}) before it starts.")


def _comparable(bound: date | datetime) -> float:
    if not isinstance(bound, datetime):
        return wall_clock_seconds(datetime.combine(bound, time()))
    return bound.timestamp() if bound.tzinfo else wall_clock_seconds(bound)


def _seconds_after(columns: Columns, bound: date | datetime) -> np.ndarray:
    """How long after `bound` each photo was taken; NaN where that is unknown."""
    if not isinstance(bound, datetime) or bound.tzinfo is None:
        return columns.local_seconds - _comparable(bound)
    # A photo whose zone is unknown is read by the same clock as the bound.
    by_wall_clock = columns.local_seconds - wall_clock_seconds(bound)
    by_instant = columns.utc_seconds - bound.timestamp()
    return np.where(np.isnan(by_instant), by_wall_clock, by_instant)


def _is_by(seconds_after: np.ndarray, end: date | datetime) -> Mask:
    """A date as the end of a period takes in its whole day."""
    return seconds_after <= 0 if isinstance(end, datetime) else seconds_after < _DAY_SECONDS


def passing(columns: Columns, search: Search) -> Mask:
    """Mark the photos that pass the filters on time, position, marks and arrival."""
    mask = columns.exists.copy()
    if search.start:
        mask &= _seconds_after(columns, search.start) >= 0
    if search.end:
        mask &= _is_by(_seconds_after(columns, search.end), search.end)
    if search.area:
        mask &= search.area.holds(columns.latitude, columns.longitude)
    if search.located is not None:
        mask &= np.isnan(columns.latitude) != search.located
    if search.priority is not None:
        mask &= columns.priority == search.priority
    if search.damage:
        mask &= np.isin(columns.grade, [GRADES[each] for each in search.damage])
    if search.arrived_from:
        mask &= columns.arrival_seconds >= _comparable(search.arrived_from)
    if search.arrived_to:
        mask &= _is_by(columns.arrival_seconds - _comparable(search.arrived_to), search.arrived_to)
    if search.batch is not None:
        mask &= columns.batch == search.batch
    return mask
