"""What the library keeps of a picture file, and the smaller copies that it serves."""

from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO
from typing import BinaryIO

from PIL import Image

from scenesift.model.library.media.decoding import decode
from scenesift.model.library.media.zones import with_zone

THUMBNAIL_SHORT_SIDE = 320
THUMBNAIL_LONG_SIDE = 1280
THUMBNAIL_QUALITY = 90
PREVIEW_LONG_SIDE = 2048
PREVIEW_QUALITY = 85


@dataclass(frozen=True)
class Picture:
    """`width` and `height` are the original's, upright.

    `taken_at` is the photo's own wall-clock time, with a fixed offset if one is known.
    `offset_from_position` says that the file itself gave none.
    """

    media_type: str
    width: int
    height: int
    thumbnail: bytes = field(repr=False)
    taken_at: datetime | None
    offset_from_position: bool
    latitude: float | None
    longitude: float | None
    description: str | None


def read_picture(file: BinaryIO) -> Picture:
    """Read a seekable file from its start, or raise `UnreadableFileError` with the reason."""
    decoded = decode(file, short_side=THUMBNAIL_SHORT_SIDE, long_side=THUMBNAIL_LONG_SIDE)
    tags = decoded.tags
    latitude, longitude = tags.position or (None, None)
    return Picture(
        media_type=decoded.media_type,
        width=decoded.width,
        height=decoded.height,
        thumbnail=_encode(decoded.image, THUMBNAIL_QUALITY),
        taken_at=tags.taken_at and with_zone(tags.taken_at, latitude, longitude),
        offset_from_position=tags.taken_at is not None and tags.taken_at.tzinfo is None,
        latitude=latitude,
        longitude=longitude,
        description=tags.description,
    )


def render_preview(file: BinaryIO) -> bytes:
    """Return an upright, screen-sized JPEG with no metadata."""
    decoded = decode(file, short_side=PREVIEW_LONG_SIDE, long_side=PREVIEW_LONG_SIDE)
    return _encode(decoded.image, PREVIEW_QUALITY)


def _encode(image: Image.Image, quality: int) -> bytes:
    output = BytesIO()
    image.save(output, "JPEG", quality=quality)
    return output.getvalue()
