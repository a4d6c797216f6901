"""The sample of a collection that words are fitted to."""

from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Extractor
from scenesift.model.learning.words import Floats
from scenesift.model.library.content.tiles import load_tiles
from scenesift.model.library.content.vectors import load_vectors
from scenesift.model.library.media.parts import TILES
from scenesift.model.library.schema import Photo, Tiles
from scenesift.model.retrieval.memory.columns import Ids

SAMPLE_PHOTOS = 4096
# Once this many more photos have tiles, some of them join the sample of even a huge collection.
_MOST_TILED_BETWEEN = 64
_ENCODED = select(Photo.id, Photo.encoded_number).where(Photo.encoded_number > 0)


def _few_percent_of(count: int) -> int:
    return 1 << max(count.bit_length() - 5, 0)


def sample_of(
    ids: Ids, encoded_numbers: Ids, count: int = SAMPLE_PHOTOS, least_unit: int = 1
) -> Ids:
    """Pick about `count` of the encoded photos.

    The pick depends only on what is stored, so every process ranks alike. It changes when the
    collection has grown by a few percent or a picked photo is deleted, so concepts are seldom
    scored afresh.
    """
    unit = max(_few_percent_of(len(ids)), least_unit)
    settled = encoded_numbers <= encoded_numbers.max(initial=0) // unit * unit
    share = count / max(len(ids) // unit * unit, 1)
    # Multiples of the golden ratio spread evenly, and follow no rhythm that cameras have.
    scattered = encoded_numbers.astype(np.uint32) * np.uint32(2654435769)
    return np.extract(settled & (scattered < share * 2**32), ids)


def tiled_sample_of(ids: Ids, numbers: Ids, encoded_count: int) -> Ids:
    """Pick the large photos whose tiles join the sample, since tiles look unlike whole frames."""
    least_unit = min(_few_percent_of(encoded_count // TILES), _MOST_TILED_BETWEEN)
    return sample_of(ids, numbers, SAMPLE_PHOTOS // TILES, least_unit)


def _numbered(db: Session, query: Select[*tuple[Any, ...]]) -> tuple[Ids, Ids]:
    rows = db.connection().execute(query.order_by(query.selected_columns[0]))
    ids, numbers = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
    return ids, numbers


def stored_sample(db: Session) -> Ids:
    """Pick the same photos where there is no index."""
    return sample_of(*_numbered(db, _ENCODED))


def load_sample(db: Session, extractor: Extractor) -> tuple[Ids, Floats]:
    """Give the sample's vectors, whole frames and then tiles, and the photo that each is of."""
    encoded, numbers = _numbered(db, _ENCODED)
    ids, vectors = load_vectors(db, extractor, sample_of(encoded, numbers).tolist())
    tiled = select(Tiles.photo_id, Tiles.id).where(Tiles.extractor == extractor.name)
    picked = tiled_sample_of(*_numbered(db, tiled), len(encoded))
    for found, tiles in load_tiles(db, extractor, picked.tolist()):
        ids, vectors = np.append(ids, found.repeat(TILES)), np.vstack([vectors, *tiles])
    return ids, vectors
