"""Large photos' tiles in 8 bits, beside the whole frames."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Extractor
from scenesift.model.learning.pooling import Views, pool
from scenesift.model.learning.words import Detector, Floats
from scenesift.model.library.content.tiles import BLOCK_FRAMES, unpack_tiles
from scenesift.model.library.media.parts import TILES
from scenesift.model.library.schema import Tiles
from scenesift.model.retrieval.memory.columns import Ids, Mask, grown
from scenesift.model.retrieval.memory.scan import PER_LOGIT, Scores, VectorTable, to_logits

# This bounds the memory that scoring every concept at once takes.
_SCORED_AT_ONCE = 4096


class TileTable:
    """Each tiled photo has a slot of TILES rows, so that other photos cost nothing here."""

    def __init__(self, encoder: Extractor) -> None:
        self._encoder, self._table = encoder, VectorTable(encoder.centre)
        # By slot: the photo, and the id of its stored tiles.
        self._photo_ids, self._numbers = np.zeros(0, np.int64), np.zeros(0, np.int64)
        # By photo.
        self._slots = np.zeros(0, np.int32)
        self._has: Mask = np.zeros(0, bool)
        self.awaited: Mask = np.zeros(0, bool)
        # The tiled photos, ascending.
        self.ids: Ids = np.zeros(0, np.int64)

    def grow(self, rows: int) -> None:
        self._slots, self._has = grown(self._slots, rows), grown(self._has, rows)
        self.awaited = grown(self.awaited, rows)

    def refresh(self, db: Session, changed: Ids, is_large: Mask) -> None:
        """Follow the changed photos. Tiles never change, so only the new ones are read."""
        slot = len(self._numbers)
        last = int(self._numbers[-1]) if slot else 0
        count = db.execute(select(func.count()).where(Tiles.id > last)).scalar_one()
        if count:
            self._table.grow((slot + count) * TILES)
            self._load(db, last)
        self._has[changed] &= is_large
        self.awaited[changed] = is_large & ~self._has[changed]
        self._table.grow(len(self._numbers) * TILES)
        self.ids = np.sort(self._photo_ids[self._has[self._photo_ids]], kind="stable")

    def _load(self, db: Session, after: int) -> None:
        new = select(Tiles.id, Tiles.photo_id, Tiles.data).order_by(Tiles.id)
        # With the plain column, SQLite would go by its index and then sort every row.
        new = new.where(Tiles.id > after, Tiles.extractor.concat("") == self._encoder.name)
        result = db.connection().execute(new.execution_options(yield_per=BLOCK_FRAMES))
        for block in result.partitions():
            numbers, photo_ids, blobs = zip(*block, strict=True)
            ids, slots = np.array(photo_ids), len(self._numbers) + np.arange(len(block))
            self._slots[ids], self._has[ids] = slots, True
            vectors = unpack_tiles(blobs, self._encoder).reshape(-1, self._encoder.dimensions)
            self._table.put(self._rows(ids), vectors)
            self._photo_ids = np.concatenate([self._photo_ids, ids])
            self._numbers = np.concatenate([self._numbers, numbers])

    def numbers(self, ids: Ids) -> Ids:
        """Give these photos' places in the order in which tiles were made."""
        return self._numbers[self._slots[ids]]

    def among(self, ids: Ids) -> Ids:
        """Give the places of those that have tiles."""
        return np.flatnonzero(self._has[ids]) if len(self.ids) else self.ids

    def _rows(self, ids: Ids, views: Views | None = None) -> Ids:
        first = self._slots[ids].astype(np.int64) * TILES
        return (first[:, None] + np.arange(TILES)).ravel() if views is None else first + views - 1

    def get(self, ids: Ids, views: Views | None = None) -> Floats:
        """Give all of each photo's tiles in turn, or just the one named."""
        return self._table.get(self._rows(ids, views))

    def score(self, detector: Detector, ids: Ids, views: Views) -> Scores:
        return np.asarray(self._table.score([detector], self._rows(ids, views))[0])

    def pool(self, detectors: Sequence[Detector], ids: Ids, whole: Scores) -> tuple[Scores, Views]:
        """Join these photos' tiles to their `whole` scores, which have a row for each detector."""
        scores, views = np.empty_like(whole), np.empty(whole.shape, np.uint8)
        for start in range(0, len(ids), _SCORED_AT_ONCE):
            span = np.s_[:, start : start + _SCORED_AT_ONCE]
            some = ids[span[1]]
            tiles = self._table.score(detectors, self._rows(some))
            scores[span], views[span] = _pool(whole[span], tiles.reshape(-1, len(some), TILES))
        return scores, views

    def scan(self, detector: Detector, ids: Ids, whole: Scores) -> tuple[Scores, Views]:
        """Do the same for one detector, without copying rows out when most are wanted."""
        wanted = np.zeros((len(self._numbers), TILES), bool)
        wanted[self._slots[ids]] = True
        tiles = self._table.score_where(detector, wanted.ravel())
        return _pool(whole, tiles.reshape(-1, TILES)[self._slots[ids]])


def _pool(whole: Scores, tiles: Scores) -> tuple[Scores, Views]:
    logits, views = pool(to_logits(whole), to_logits(tiles))
    return np.rint(logits * PER_LOGIT).astype(np.int16), views
