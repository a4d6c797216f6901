"""Photos' feature vectors in their stored form."""

from collections.abc import Iterable, Sequence

import numkong
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from scenesift.model.features.extractor import Extractor
from scenesift.model.library.schema import Vector

# Vectors are read, and their scores stored, this many photos at a time.
BLOCK_PHOTOS = 4096
STORED_TYPE = np.dtype("<f2")


def whole_frames(extractor: Extractor) -> ColumnElement[bool]:
    return Vector.extractor == extractor.name


def unpack(blobs: Iterable[bytes], extractor: Extractor) -> NDArray[np.float32]:
    stored = np.frombuffer(b"".join(blobs), STORED_TYPE)
    # This is eight times as fast as NumPy's own cast.
    widened = np.empty(len(stored), np.float32)
    numkong.astype(stored, "float32", out=widened)
    return widened.reshape(-1, extractor.dimensions)


def load_vectors(
    db: Session, extractor: Extractor, photo_ids: Sequence[int]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Return those ids that have a vector, and the vectors."""
    query = select(Vector.photo_id, Vector.data).where(whole_frames(extractor))
    blocks = (photo_ids[n : n + BLOCK_PHOTOS] for n in range(0, len(photo_ids), BLOCK_PHOTOS))
    queries = (
        query.where(Vector.photo_id.in_(block)).order_by(Vector.photo_id) for block in blocks
    )
    rows = [row for each in queries for row in db.connection().execute(each)]
    return np.array([row[0] for row in rows], np.int64), unpack((r[1] for r in rows), extractor)
