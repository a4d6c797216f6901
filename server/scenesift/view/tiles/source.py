"""What every source of map tiles offers."""

import hashlib
from dataclasses import dataclass, field
from io import BytesIO
from typing import Literal, Protocol

from PIL import Image

Kind = Literal["overview", "mbtiles", "xyz", "openstreetmap"]


@dataclass(frozen=True)
class Tile:
    """A `stand_in` is the overview in place of a missing street tile, and must not be cached."""

    data: bytes = field(repr=False)
    media_type: str
    stand_in: bool = False


class TileSource(Protocol):
    """Safe to share between threads. `version` changes when the tiles would."""

    kind: Kind
    attribution: str
    max_zoom: int
    version: str

    def tile(self, z: int, x: int, y: int, *, dark: bool) -> Tile:
        """Return a tile, counting `y` from the north. Outside the grid, raise `NotFoundError`."""


def as_tile(data: object) -> Tile | None:
    """Return `data` as a tile if it is a PNG, JPEG or WebP picture."""
    if not isinstance(data, bytes):
        return None
    try:
        image = Image.open(BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return Tile(data, Image.MIME[str(image.format)])


def fingerprint(*parts: object) -> str:
    """A version that is too short to give back a key or password among its parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]
