"""The sample of a collection that words are fitted to."""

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


def sample_of(ids: Ids, encoded_numbers: Ids, count: int = SAMPLE_PHOTOS) -> Ids:
    """Pick about `count` of the encoded photos.

    The pick depends only on what is stored, so every process ranks alike. It changes when the
    collection has grown by a few percent or a picked photo is deleted, so concepts are seldom
    scored afresh.
    """
    unit = 1 << max(len(ids).bit_length() - 5, 0)
    settled = encoded_numbers <= encoded_numbers.max(initial=0) // unit * unit
    share = count / max(len(ids) // unit * unit, 1)
    # Multiples of the golden ratio spread evenly, and follow no rhythm that cameras have.
    scattered = encoded_numbers.astype(np.uint32) * np.uint32(2654435769)
    return np.extract(settled & (scattered < share * 2**32), ids)


def tiled_sample_of(ids: Ids, numbers: Ids) -> Ids:
    """Pick the large photos whose tiles join the sample, since tiles look unlike whole frames."""
    return sample_of(ids, numbers, SAMPLE_PHOTOS // TILES)


def _numbered(db: Session, query: Select[*tuple[Any, ...]]) -> Ids:
    rows = db.connection().execute(query.order_by(query.selected_columns[0]))
    return np.array(list(map(tuple, rows)), np.int64).reshape(-1, 2).T


def stored_sample(db: Session) -> Ids:
    """Pick the same photos where there is no index."""
    encoded = select(Photo.id, Photo.encoded_number).where(Photo.encoded_number > 0)
    return sample_of(*_numbered(db, encoded))


def load_sample(db: Session, extractor: Extractor) -> tuple[Ids, Floats]:
    """Give the sample's vectors, whole frames and then tiles, and the photo that each is of."""
    ids, vectors = load_vectors(db, extractor, stored_sample(db).tolist())
    tiled = select(Tiles.photo_id, Tiles.id).where(Tiles.extractor == extractor.name)
    for found, tiles in load_tiles(db, extractor, tiled_sample_of(*_numbered(db, tiled)).tolist()):
        ids, vectors = np.append(ids, found.repeat(TILES)), np.vstack([vectors, *tiles])
    return ids, vectors
