"""The sample of a collection that words are fitted to."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from scenesift.model.library.schema import Photo
from scenesift.model.retrieval.memory.columns import Ids

SAMPLE_PHOTOS = 4096


def sample_of(ids: Ids, encoded_numbers: Ids) -> Ids:
    """Pick about SAMPLE_PHOTOS of the encoded photos.

    The pick depends only on what is stored, so every process ranks alike. It changes when the
    collection has grown by a few percent or a picked photo is deleted, so concepts are seldom
    scored afresh.
    """
    unit = 1 << max(len(ids).bit_length() - 5, 0)
    settled = encoded_numbers <= encoded_numbers.max(initial=0) // unit * unit
    share = SAMPLE_PHOTOS / max(len(ids) // unit * unit, 1)
    # Multiples of the golden ratio spread evenly, and follow no rhythm that cameras have.
    scattered = encoded_numbers.astype(np.uint32) * np.uint32(2654435769)
    return np.extract(settled & (scattered < share * 2**32), ids)


def stored_sample(db: Session) -> Ids:
    """Pick the same photos where there is no index."""
    encoded = select(Photo.id, Photo.encoded_number).where(Photo.encoded_number > 0)
    numbered = list(map(tuple, db.connection().execute(encoded.order_by(Photo.id))))
    return sample_of(*np.array(numbered, np.int64).reshape(-1, 2).T)
