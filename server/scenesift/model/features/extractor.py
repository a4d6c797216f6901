"""What the rest of the server asks of a feature extractor."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image


class Extractor(Protocol):
    """Turns pictures into vectors. Vectors of different names are never compared."""

    name: str
    dimensions: int
    centre: NDArray[np.float32]
    """A typical vector. Differences from it lose less when rounded to 8 bits."""

    def encode_pictures(self, pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
        """Return one row for each upright picture."""


class Encoder(Extractor, Protocol):
    """An extractor that puts words in the same space, as unit vectors."""

    def encode_texts(self, texts: Sequence[str], *, keep: bool = False) -> NDArray[np.float32]:
        """Return one row for each text. `keep` saves the rows for later runs."""
