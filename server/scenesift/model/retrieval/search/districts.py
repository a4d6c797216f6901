"""The photos in a layer's polygons."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np
import shapely
from sqlalchemy.orm import Session

from scenesift.model.library.layers import layers
from scenesift.model.library.schema import District
from scenesift.model.retrieval.memory.atlas import Placed, listed, time_of
from scenesift.model.retrieval.memory.columns import Ids, Mask
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.search.coverage import Found

# A tenth of a millimetre, in degrees, puts a photo that is on a border in just one district.
_NUDGE_EAST, _NUDGE_NORTH = 1e-9, 0.618e-9


@dataclass(frozen=True)
class DistrictCount:
    """`taken` counts the photos that pass the filters, matching or not. `latest` is of those."""

    id: int
    name: str
    matches: int
    taken: int
    latest: datetime | None


def rows_in(index: Index, district: District) -> Ids:
    """Give the atlas's rows in a district."""
    return index.atlas.rows_in(district.id, partial(_find_rows, district))


def _find_rows(district: District, placed: Placed) -> Ids:
    box = district.west, district.south, district.east, district.north
    if not len(rows := listed(placed.around(box))):
        return rows
    shape = shapely.from_wkb(district.shape)
    shapely.prepare(shape)
    longitudes = np.minimum(placed.longitudes[rows] + _NUDGE_EAST, 180)
    inside: Mask = shapely.intersects_xy(shape, longitudes, placed.latitudes[rows] + _NUDGE_NORTH)
    return rows[inside]


def in_district(db: Session, index: Index, district_id: int) -> Mask:
    rows = rows_in(index, layers.find_district(db, district_id))
    inside = np.zeros(len(index.columns.exists), bool)
    inside[index.atlas.placed().ids[rows]] = True
    return inside


def count_districts(db: Session, index: Index, layer_id: int, found: Found) -> list[DistrictCount]:
    placed, counts = index.atlas.placed(), []
    for district in layers.districts_of(db, layer_id):
        rows = rows_in(index, district)
        rows = rows[found.taken[rows]]
        latest = time_of(int(placed.stamps[rows].max(initial=0)))
        matches = int(np.count_nonzero(found.matched[rows]))
        counts.append(DistrictCount(district.id, district.name, matches, len(rows), latest))
    return counts
