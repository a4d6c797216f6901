"""Large photos' tiles in their stored form."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Extractor
from scenesift.model.learning.pooling import Views, pool
from scenesift.model.learning.words import Floats
from scenesift.model.library.content.vectors import BLOCK_PHOTOS, unpack
from scenesift.model.library.media.parts import LARGE_PIXELS, TILES, Region
from scenesift.model.library.schema import Photo, Tiles

# These hold as many vectors as a block of whole frames.
BLOCK_FRAMES = BLOCK_PHOTOS // TILES


def is_large() -> ColumnElement[bool]:
    return or_(Photo.width >= LARGE_PIXELS, Photo.height >= LARGE_PIXELS)


def unpack_tiles(blobs: Iterable[bytes], extractor: Extractor) -> NDArray[np.float32]:
    return unpack(blobs, extractor).reshape(-1, TILES, extractor.dimensions)


def load_tiles(
    db: Session, extractor: Extractor, photo_ids: Sequence[int]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
    """Give those ids that have tiles, and a table of vectors for each, a block at a time."""
    query = select(Tiles.photo_id, Tiles.data).where(Tiles.extractor == extractor.name)
    for start in range(0, len(photo_ids), BLOCK_FRAMES):
        block = query.where(Tiles.photo_id.in_(photo_ids[start : start + BLOCK_FRAMES]))
        if rows := db.connection().execute(block.order_by(Tiles.photo_id)).all():
            ids, blobs = zip(*rows, strict=True)
            yield np.array(ids, np.int64), unpack_tiles(blobs, extractor)


def tiled_photos(db: Session, extractor: Extractor) -> NDArray[np.int64]:
    tiled = select(Tiles.photo_id).where(Tiles.extractor == extractor.name)
    return np.array(db.connection().scalars(tiled.order_by(Tiles.photo_id)).all(), np.int64)


def look_closer(
    db: Session,
    extractor: Extractor,
    photo_ids: NDArray[np.int64],
    whole: Floats,
    scorers: Sequence[Callable[[Floats], Floats]],
) -> tuple[Floats, Views]:
    """Score the ascending photos, given their `whole` vectors, by each scorer's best view."""
    logits = np.array([score(whole) for score in scorers], np.float32)
    views = np.zeros(logits.shape, np.uint8)
    if len(photo_ids) and db.scalar(select(Tiles.id).filter_by(extractor=extractor.name).limit(1)):
        for found, tiles in load_tiles(db, extractor, photo_ids.tolist()):
            rows, at = tiles.reshape(-1, extractor.dimensions), np.searchsorted(photo_ids, found)
            closer = np.array([score(rows) for score in scorers]).reshape(-1, len(found), TILES)
            logits[:, at], views[:, at] = pool(logits[:, at], closer)
    return logits, views


def best_views(
    db: Session,
    extractor: Extractor,
    photo_ids: NDArray[np.int64],
    whole: Floats,
    score: Callable[[Floats], Floats],
) -> tuple[Floats, Views]:
    """Give the vector of each ascending photo's best view, and which view that is."""
    vectors, views = whole.copy(), np.zeros(len(whole), np.uint8)
    for found, tiles in load_tiles(db, extractor, photo_ids.tolist()):
        at = np.searchsorted(photo_ids, found)
        _, views[at] = pool(score(whole[at]), score(tiles))
        parts = np.flatnonzero(views[at])
        vectors[at[parts]] = tiles[parts, views[at[parts]] - 1]
    return vectors, views


def regions_of(
    db: Session, extractor: Extractor, photo_ids: NDArray[np.int64], views: Views
) -> list[Region | None]:
    """Say where each photo's view lies, unless it is the whole frame."""
    laid = {}
    if parted := photo_ids[views > 0].tolist():
        query = select(Tiles.photo_id, Tiles.regions).where(Tiles.extractor == extractor.name)
        laid = dict(db.execute(query.where(Tiles.photo_id.in_(parted))).all())
    return [
        Region(*laid[photo_id][view - 1]) if view and photo_id in laid else None
        for photo_id, view in zip(photo_ids.tolist(), views.tolist(), strict=True)
    ]
