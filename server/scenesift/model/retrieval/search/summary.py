"""The counts and the choice of photos that a situation report is made of."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from scenesift.errors import InvalidInputError
from scenesift.model.learning.words import Floats
from scenesift.model.library.layers import layers
from scenesift.model.library.schema import Damage, District
from scenesift.model.retrieval.memory.atlas import Placed, stamps_of
from scenesift.model.retrieval.memory.columns import GRADES, Ids, Mask
from scenesift.model.retrieval.memory.scan import CONFIRMED, NO_SCORE
from scenesift.model.retrieval.search.areas import AreaCount, Census, Tally, count_towns, most_first
from scenesift.model.retrieval.search.districts import rows_in
from scenesift.model.retrieval.search.filters import Area, Search
from scenesift.model.retrieval.search.named_areas import area_terms
from scenesift.model.retrieval.search.narrowing import concept_scores
from scenesift.model.retrieval.search.results import Record, Results
from scenesift.model.retrieval.search.searcher import Searcher
from scenesift.model.retrieval.search.selection import selected

BEST_PHOTOS = 12
_CANDIDATES = 5000
# The cosine, about the encoder's centre, from which two photos show much the same scene.
_ALIKE = 0.88


class Districts(NamedTuple):
    """A layer's districts, the photos outside them all, and the districts' corners as degrees."""

    layer: str
    counts: list[AreaCount]
    rest: list[AreaCount]
    corners: NDArray[np.float64]


@dataclass(frozen=True)
class Summary:
    """The arrays have an entry for each result, NaN where unknown. Lists run from the largest.

    A result is `confirmed` if a person said that it matches the search, or where the search asks
    nothing of the picture, if a person gave it the marks asked for or confirmed any keyword.
    """

    confirmed: Mask
    latitudes: NDArray[np.float64]
    longitudes: NDArray[np.float64]
    local_seconds: NDArray[np.float64]
    concepts: list[tuple[str, Tally]]
    grades: list[tuple[Damage, Tally]]
    priority: Tally
    # All the photos taken within the filters that have a position, matching or not.
    coverage: Placed
    everywhere: AreaCount
    places: list[AreaCount]
    elsewhere: list[AreaCount]
    unlocated: list[AreaCount]
    districts: Districts | None
    best: list[Record]
    # Of the whole collection, since a photo that is not analysed matches nothing.
    unanalysed: int
    # Matches that the period or area left out only because their time or position is unknown.
    undecided: int

    def tally(self, wanted: Mask | Ids) -> Tally:
        return Tally.of(self.confirmed[wanted])


def summarise(results: Results, layer_id: int | None) -> Summary:
    ids, index = results.ids, results.searcher.index
    only = (t.alternatives[0] for t in results.terms if not t.excluded and len(t.alternatives) == 1)
    required = {name for reading in only for name in reading.concepts}
    with results.searcher.current() as db:
        columns, concepts = index.columns, {}
        latitudes, longitudes = columns.latitude[ids], columns.longitude[ids]
        local_seconds = columns.local_seconds[ids]
        place_names = np.array(columns.places, object)
        priority, grades = columns.priority[ids], columns.grade[ids]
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
        candidates = np.lexsort((-merit, -grades * priority, ~priority))[:_CANDIDATES]
        vectors = index.vectors.get(ids[candidates]) - index.encoder.centre
        unanalysed = int(np.count_nonzero(columns.exists & ~index.vectors.encoded))
        is_by_marks = bool(results.search.priority or results.search.damage)
        confirmed = (merit == CONFIRMED) | (is_by_marks and results.scores is None)
        every_id, placed = np.arange(len(listed)), index.atlas.placed()
        taken = results.searcher.taken(db, results.search) | listed
        by_id = Census(
            taken, listed, np.isin(every_id, ids[confirmed]), stamps_of(columns, every_id)
        )
        census = Census._make(column[placed.ids] for column in by_id)
        districts = _count_districts(db, results, layer_id, census)
    places, elsewhere = count_towns(results.library.places, place_names, placed, census)
    best = distinct(vectors, BEST_PHOTOS, first=int(np.count_nonzero(priority)))
    return Summary(
        confirmed=confirmed,
        latitudes=latitudes,
        longitudes=longitudes,
        local_seconds=local_seconds,
        concepts=_largest_first(concepts),
        grades=[(each, Tally.of(confirmed[grades == GRADES[each]])) for each in reversed(Damage)],
        priority=Tally.of(confirmed[priority]),
        coverage=placed.only(np.flatnonzero(census.taken)),
        everywhere=by_id.count_in("Everywhere", every_id),
        places=places,
        elsewhere=elsewhere,
        unlocated=by_id.count_rest("No position", [placed.ids]),
        districts=districts,
        best=results.records(candidates[best]),
        unanalysed=unanalysed,
        undecided=_count_undecided(results.searcher, results.search),
    )


def _count_districts(
    db: Session, results: Results, layer_id: int | None, census: Census
) -> Districts | None:
    layer, search = layers.grouping_layer(db, layer_id), results.search
    if layer is None:
        return None
    if not layer.districts:
        raise InvalidInputError(f'The layer "{layer.name}" has no polygons to group by.')
    districts = layers.districts_of(db, layer.id)
    groups = [rows_in(results.searcher.index, each) for each in districts]
    counts, corners = [], []
    # Of a district outside the area asked for, the search can say nothing.
    named = area_terms(results.searcher.index, search.q)
    is_local = named or search.pin or search.district is not None or search.located is False
    for district, rows in zip(districts, groups, strict=True):
        count = census.count_in(district.name, rows)
        is_inside = not is_local and (not search.area or _is_centred_in(search.area, district))
        if count.taken or is_inside or district.id == search.district:
            counts.append(count)
            corners += [(district.west, district.south), (district.east, district.north)]
    rest = census.count_rest("Outside these districts", groups)
    return Districts(layer.name, most_first(counts), rest, np.array(corners).reshape(-1, 2))


def _is_centred_in(area: Area, district: District) -> bool:
    east = district.east + 360 * (district.west > district.east)
    longitude = ((district.west + east) / 2 + 180) % 360 - 180
    return bool(area.holds(np.array((district.south + district.north) / 2), np.array(longitude)))


def _count_undecided(searcher: Searcher, search: Search) -> int:
    if not (search.start or search.end or search.area or search.district is not None):
        return 0
    ids = searcher.ranked(replace(search, start=None, end=None, area=None, district=None))[0].ids
    with searcher.current() as db:
        index, columns = searcher.index, searcher.index.columns
        in_period = selected(db, index, Search(start=search.start, end=search.end))[ids]
        in_area = selected(db, index, Search(area=search.area, district=search.district))[ids]
        undated, unlocated = np.isnan(columns.local_seconds[ids]), np.isnan(columns.latitude[ids])
    possible = (in_period | undated) & (in_area | unlocated)
    return int(np.count_nonzero(possible & ~(in_period & in_area)))


def distinct(vectors: Floats, count: int, *, first: int = 0) -> list[int]:
    """Take the `first` rows, then others from the top unless they are like one already taken."""
    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    taken: list[int] = []
    is_open = np.ones(len(vectors), bool)
    while is_open.any() and len(taken) < count:
        taken.append(row := int(is_open.argmax()))
        is_open[first:] &= directions[first:] @ directions[row] < _ALIKE
        is_open[row] = False
    return taken


def _largest_first(tallies: dict[str, Tally]) -> list[tuple[str, Tally]]:
    found = (pair for pair in tallies.items() if pair[1].total)
    return sorted(found, key=lambda pair: (-pair[1].total, pair[0]))
