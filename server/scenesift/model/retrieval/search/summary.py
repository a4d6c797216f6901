"""The counts and the choice of photos that a situation report is made of."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from scenesift.model.learning.words import Floats
from scenesift.model.library.places import Places
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.scan import CONFIRMED, NO_SCORE
from scenesift.model.retrieval.search.filters import Search, passing
from scenesift.model.retrieval.search.narrowing import concept_scores
from scenesift.model.retrieval.search.results import Record, Results
from scenesift.model.retrieval.search.searcher import Searcher

BEST_PHOTOS = 12
_CANDIDATES = 5000
# The cosine, about the encoder's centre, from which two photos show much the same scene.
_ALIKE = 0.88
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


@dataclass(frozen=True)
class Summary:
    """The arrays have an entry for each result, NaN where unknown. Lists run from the largest.

    A result is `confirmed` if a person said that it matches the search, or where the search asks
    nothing of the picture, if a person confirmed any of its keywords.
    """

    confirmed: Mask
    latitudes: NDArray[np.float64]
    longitudes: NDArray[np.float64]
    local_seconds: NDArray[np.float64]
    concepts: list[tuple[str, Tally]]
    places: list[tuple[str, Tally]]
    best: list[Record]
    # Of the whole collection, since a photo that is not analysed matches nothing.
    unanalysed: int
    # Matches that the period or area left out only because their time or position is unknown.
    undecided: int

    def tally(self, wanted: Mask | Ids) -> Tally:
        return Tally.of(self.confirmed[wanted])


def summarise(results: Results) -> Summary:
    ids, index = results.ids, results.searcher.index
    only = (t.alternatives[0] for t in results.terms if not t.excluded and len(t.alternatives) == 1)
    required = {name for reading in only for name in reading.concepts}
    with results.searcher.current():
        columns, concepts = index.columns, {}
        latitudes, longitudes = columns.latitude[ids], columns.longitude[ids]
        local_seconds = columns.local_seconds[ids]
        place_names = np.array(columns.places, object)
        place_numbers = columns.place_number[ids]
        strongest = np.full(len(ids), NO_SCORE, np.int16)
        listed = np.zeros(len(columns.exists), bool)
        listed[ids] = True
        for name in index.concepts.by_name:
            scores = concept_scores(index, name, listed)[ids]
            # Verdicts can lift a photo into the search, and then it must count here too.
            if name in required and results.scores is not None:
                scores = np.maximum(scores, results.scores)
            concepts[name] = Tally.of(scores[scores > 0] == CONFIRMED)
            strongest = np.maximum(strongest, scores)
        merit = strongest if results.scores is None else results.scores
        candidates = np.argsort(-merit, kind="stable")[:_CANDIDATES]
        vectors = index.vectors.get(ids[candidates]) - index.encoder.centre
        unanalysed = int(np.count_nonzero(columns.exists & ~index.vectors.encoded))
    confirmed = merit == CONFIRMED
    positions = np.column_stack([latitudes, longitudes])
    towns = _towns(results.library.places, place_names, place_numbers, positions)
    return Summary(
        confirmed=confirmed,
        latitudes=latitudes,
        longitudes=longitudes,
        local_seconds=local_seconds,
        concepts=_largest_first(concepts),
        places=_largest_first({name: Tally.of(confirmed[rows]) for name, rows in towns.items()}),
        best=results.records(candidates[distinct(vectors, BEST_PHOTOS)]),
        unanalysed=unanalysed,
        undecided=_count_undecided(results.searcher, results.search),
    )


def _count_undecided(searcher: Searcher, search: Search) -> int:
    if not (search.start or search.end or search.area):
        return 0
    ids = searcher.ranked(replace(search, start=None, end=None, area=None))[0].ids
    with searcher.current():
        columns = searcher.index.columns
        in_period = passing(columns, Search(start=search.start, end=search.end))[ids]
        in_area = passing(columns, Search(area=search.area))[ids]
        undated, unlocated = np.isnan(columns.local_seconds[ids]), np.isnan(columns.latitude[ids])
    possible = (in_period | undated) & (in_area | unlocated)
    return int(np.count_nonzero(possible & ~(in_period & in_area)))


def distinct(vectors: Floats, count: int) -> list[int]:
    """Take rows from the top, passing over any that is like one already taken."""
    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    taken: list[int] = []
    is_open = np.ones(len(vectors), bool)
    while is_open.any() and len(taken) < count:
        taken.append(row := int(is_open.argmax()))
        is_open &= directions @ directions[row] < _ALIKE
        is_open[row] = False
    return taken


def _largest_first(tallies: dict[str, Tally]) -> list[tuple[str, Tally]]:
    found = (pair for pair in tallies.items() if pair[1].total)
    return sorted(found, key=lambda pair: (-pair[1].total, pair[0]))


def _towns(
    places: Places, names: NDArray[np.object_], numbers: NDArray[np.int32], positions: np.ndarray
) -> dict[str, Ids]:
    """Give the rows at each of the commonest places, telling apart towns that share a name."""
    parts = defaultdict(list)
    for number in np.argsort(-np.bincount(numbers), kind="stable")[:_NAMED_PLACES]:
        rows = np.flatnonzero((numbers == number) & ~np.isnan(positions[:, 0]))
        if names[number] is None:
            continue
        degree_cells = np.floor(positions[rows]) @ [1000, 1]
        for cell in np.unique(degree_cells):
            inside = rows[degree_cells == cell]
            town = places.nearest(*positions[inside[0]])
            area = f", {town.region or town.country}" if town else ""
            parts[f"{names[number]}{area}"].append(inside)
    return {name: np.concatenate(rows) for name, rows in parts.items()}
