"""Counting a search's results by town and by district, against all the photos taken there."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from scenesift.model.library.places import Places
from scenesift.model.retrieval.memory.atlas import Placed, time_of
from scenesift.model.retrieval.memory.columns import Ids, Mask

MAX_PLACES = 12
_NAMED_PLACES = 100


class Tally(NamedTuple):
    """A number of photos."""

    confirmed: int
    estimated: int

    @classmethod
    def of(cls, confirmed: Mask) -> Self:
        count = int(np.count_nonzero(confirmed))
        return cls(count, len(confirmed) - count)

    @property
    def total(self) -> int:
        return self.confirmed + self.estimated


class AreaCount(NamedTuple):
    """`taken` includes the photos that do not match, and `latest` is of all those."""

    name: str
    matches: Tally
    taken: int
    latest: datetime | None


class Census(NamedTuple):
    """What is known of each photo, in one order."""

    taken: Mask
    matched: Mask
    confirmed: Mask
    stamps: Ids

    def count_in(self, name: str, rows: Ids) -> AreaCount:
        rows = rows[self.taken[rows]]
        matches = Tally.of(self.confirmed[rows[self.matched[rows]]])
        return AreaCount(name, matches, len(rows), time_of(int(self.stamps[rows].max(initial=0))))

    def count_rest(self, name: str, groups: Iterable[Ids]) -> list[AreaCount]:
        """Count the photos that are in none of the groups, if there are any."""
        is_left = self.taken.copy()
        for rows in groups:
            is_left[rows] = False
        return [self.count_in(name, np.flatnonzero(is_left))] if is_left.any() else []


def most_first(counts: Iterable[AreaCount]) -> list[AreaCount]:
    return sorted(counts, key=lambda each: (-each.matches.total, -each.taken, each.name))


def count_towns(
    places: Places, names: NDArray[np.object_], placed: Placed, census: Census
) -> tuple[list[AreaCount], list[AreaCount]]:
    """Count at the towns with most matches, telling apart namesakes, and then elsewhere."""
    parts = defaultdict(list)
    matches = np.bincount(placed.places[census.matched])
    for number in np.argsort(-matches, kind="stable")[:_NAMED_PLACES]:
        if not matches[number] or names[number] is None:
            continue
        rows = np.flatnonzero((placed.places == number) & census.taken)
        degree_cells = np.floor(placed.latitudes[rows]) * 1000 + np.floor(placed.longitudes[rows])
        for cell in np.unique(degree_cells):
            inside = rows[degree_cells == cell]
            town = places.nearest(placed.latitudes[inside[0]], placed.longitudes[inside[0]])
            area = f", {town.region or town.country}" if town else ""
            parts[f"{names[number]}{area}"].append(inside)
    towns = {name: np.concatenate(rows) for name, rows in parts.items()}
    counts = most_first(census.count_in(name, rows) for name, rows in towns.items())
    counts = [each for each in counts[:MAX_PLACES] if each.matches.total]
    return counts, census.count_rest("Elsewhere", (towns[each.name] for each in counts))
