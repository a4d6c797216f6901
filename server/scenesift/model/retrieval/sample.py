"""The sample of a collection that words are fitted to."""

import numpy as np

from scenesift.model.retrieval.columns import Ids

SAMPLE_PHOTOS = 4096


def sample_of(ids: Ids) -> Ids:
    """Pick the photos that words are fitted to.

    The pick depends only on which photos there are, so every process ranks alike, and it
    changes only as their number grows by a few percent, so concepts are seldom scored afresh.
    """
    unit = 1 << max(len(ids).bit_length() - 5, 0)
    settled = len(ids) // unit * unit
    places: Ids = np.linspace(0, settled - 1, min(settled, SAMPLE_PHOTOS)).astype(np.int64)
    return ids[places]
