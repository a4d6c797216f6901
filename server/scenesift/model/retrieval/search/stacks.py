"""Stacking near-identical frames that were taken at about the same time and place.

The best-ranked photo leads a stack of its twins, then the best of the rest, and so on. So every
member resembles the photo that stands for it, however slowly a flight's view drifts. Only the
stacks that a page needs are worked out. A photo that a person has marked stands alone.
"""

from itertools import compress, islice

import numpy as np

from scenesift.model.retrieval.memory.columns import Ids
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.search.rankings import Ranking

# The cosine between two pictures' vectors.
ALIKE = 0.96
NEAR_SECONDS, NEAR_METRES = 300, 100
# Twins are looked for among this many photos before and after, in order of time.
_NEIGHBOURS = 500
_METRES_A_DEGREE = 111_195
_UNRANKED = np.iinfo(np.int64).min


class Stacks:
    """The stacks among one ranking's photos."""

    def __init__(self, index: Index, ranking: Ranking) -> None:
        self._ranking, self._columns, self._vectors = ranking, index.columns, index.vectors
        self._by_time, self._place_in_time, self._seconds = index.columns.timeline
        self._keys = np.full(len(index.columns.exists), _UNRANKED)
        self._keys[ranking.ids] = ranking.keys
        self._keys[~index.columns.exists] = _UNRANKED
        self._twins: dict[int, list[int]] = {}
        self._leaders: dict[int, int] = {}

    def leading(self, among: Ids, count: int) -> Ids:
        """Give the best `count` of these places in the ranking whose photos lead a stack."""
        ids, reach = self._ranking.ids, count
        while True:
            best = self._ranking.top(reach, among=among)
            leads = (self.leader(id_) == id_ for id_ in ids[best].tolist())
            places = np.fromiter(islice(compress(best, leads), count), np.int64)
            if len(places) == count or reach >= len(among):
                return places
            reach *= 8

    def members(self, photo_id: int) -> list[int]:
        """List the stack that a photo is in, best first. It is empty if the photo is not ranked."""
        if self._keys[photo_id] == _UNRANKED:
            return []
        leader = self.leader(photo_id)
        return [each for each in self._twins_of(leader) if self.leader(each) == leader]

    def leader(self, photo_id: int) -> int:
        """Give the best-ranked twin that leads a stack, which may be the photo itself."""
        leaders, waiting = self._leaders, [photo_id]
        while photo_id not in leaders:
            photo = waiting[-1]
            best = next(each for each in self._twins_of(photo) if leaders.get(each, each) == each)
            if best == photo or best in leaders:
                leaders[waiting.pop()] = best
            else:
                waiting.append(best)
        return leaders[photo_id]

    def _twins_of(self, photo_id: int) -> list[int]:
        """List the photo and its twins, best first."""
        if photo_id not in self._twins:
            near = self._near(photo_id)
            (own,) = self._vectors.get(np.array([photo_id]))
            twins = np.append(near[self._vectors.get(near) @ own >= ALIKE], photo_id)
            self._twins[photo_id] = twins[np.argsort(self._keys[twins])[::-1]].tolist()
        return self._twins[photo_id]

    def _near(self, photo_id: int) -> Ids:
        at, encoded = self._place_in_time[photo_id], self._vectors.encoded
        ids = self._by_time[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
        ids = ids[np.abs(self._seconds[ids] - self._seconds[photo_id]) <= NEAR_SECONDS]
        ids = ids[(self._keys[ids] != _UNRANKED) & (ids != photo_id) & encoded[ids]]
        ids = ids[~(self._columns.marked(ids) | self._columns.marked(np.array([photo_id])))]
        latitude, longitude = self._columns.latitude, self._columns.longitude
        north = latitude[ids] - latitude[photo_id]
        east = (longitude[ids] - longitude[photo_id] + 180) % 360 - 180
        east *= np.cos(np.radians((latitude[ids] + latitude[photo_id]) / 2))
        is_close = np.hypot(north, east) * _METRES_A_DEGREE <= NEAR_METRES
        both_unlocated = np.isnan(latitude[ids]) & np.isnan(latitude[photo_id])
        return np.asarray(ids[(is_close | both_unlocated) & encoded[photo_id]])
