"""What a detector says of its own training photos when it has not seen their labels.

Its usual scores for them only echo the labels, so could not show which answers were a surprise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scenesift.model.retrieval.memory.columns import Ids, places_in
from scenesift.model.retrieval.memory.scan import Scores

_STORED_TYPE = np.dtype([("photo_id", "<i4"), ("score", "<i2")])


@dataclass(frozen=True)
class HeldOut:
    rows: NDArray[np.void]

    @staticmethod
    def pack(ids: Ids, scores: Scores) -> bytes:
        return np.rec.fromarrays([ids, scores], _STORED_TYPE).tobytes()

    @classmethod
    def unpack(cls, data: bytes | None) -> Self:
        return cls(np.frombuffer(data or b"", _STORED_TYPE))

    def laid_over(self, ids: Ids, scores: Scores) -> Scores:
        """Replace those of `scores` that it has. They run parallel to the ascending `ids`."""
        places, found = places_in(ids, self.rows["photo_id"].astype(np.int64))
        scores[places] = self.rows["score"][found]
        return scores
