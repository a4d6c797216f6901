"""What the library keeps of a picture or a clip's frame, and the smaller copies that it serves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO
from typing import BinaryIO

from PIL import Image

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.media.clip_tags import read_clip_tags
from scenesift.model.library.media.clips import open_clip
from scenesift.model.library.media.decoding import Decoded, decode
from scenesift.model.library.media.formats import ClipFormat, identify
from scenesift.model.library.media.keyframes import choose_frames
from scenesift.model.library.media.sidecars import at_offset
from scenesift.model.library.media.values import Fields
from scenesift.model.library.media.zones import in_zone, with_zone

# Some formats are read whole into memory.
MAX_PICTURE_BYTES = 2 * 1024**3
THUMBNAIL = {"short_side": 320, "long_side": 1280}
THUMBNAIL_QUALITY = 90
PREVIEW = {"short_side": 2048, "long_side": 2048}
PREVIEW_QUALITY = 85


@dataclass(frozen=True)
class Picture:
    """`width` and `height` are the original's, upright.

    `taken_at` is the photo's own wall-clock time, with a fixed offset if one is known.
    `offset_from_position` says that the file itself gave none, and `utc_clock` that it gave UTC.
    """

    media_type: str
    width: int
    height: int
    thumbnail: bytes = field(repr=False)
    offset_seconds: float | None = None
    taken_at: datetime | None = None
    offset_from_position: bool = False
    utc_clock: bool = False
    latitude: float | None = None
    longitude: float | None = None
    altitude_metres: float | None = None
    height_metres: float | None = None
    heading_degrees: float | None = None
    pitch_degrees: float | None = None
    subject: str | None = None
    description: str | None = None
    tags: list[str] = field(default_factory=list)
    credit: str | None = None


def read_picture(file: BinaryIO) -> Picture:
    """Read a seekable still from its start, or raise `UnreadableFileError` with the reason."""
    decoded = decode(file, **THUMBNAIL)
    return _picture(decoded, decoded.fields)


def read_pictures(file: BinaryIO, on_progress: Callable[[], None] = lambda: None) -> list[Picture]:
    """Read a still, or the frames that stand for a clip."""
    if not isinstance(clip_format := identify(file), ClipFormat):
        return [read_picture(file)]
    pictures = []
    with open_clip(file, clip_format) as clip:
        tags = read_clip_tags(clip.tags)
        for frame in choose_frames(clip, on_progress):
            offset_seconds = clip.offset_of(frame)
            fields = at_offset(tags, offset_seconds) | {"offset_seconds": offset_seconds}
            pictures.append(_picture(clip.render(frame, **THUMBNAIL), fields))
    if not pictures:
        raise UnreadableFileError("The clip has no frame that can be read.")
    return pictures


def check_header(file: BinaryIO, size_bytes: int) -> None:
    """Refuse what a large file's header shows to be of no use, before it is copied."""
    if isinstance(clip_format := identify(file), ClipFormat):
        with open_clip(file, clip_format):
            return
    if size_bytes > MAX_PICTURE_BYTES:
        raise TooLargeError(
            f"The picture is larger than the limit of {MAX_PICTURE_BYTES >> 30} GiB."
        )


def render_preview(file: BinaryIO, offset_seconds: float | None = None) -> bytes:
    """Return an upright, screen-sized JPEG with no metadata, of a still or of a clip's frame."""
    if not isinstance(clip_format := identify(file), ClipFormat):
        return _encode(decode(file, **PREVIEW).image, PREVIEW_QUALITY)
    with open_clip(file, clip_format) as clip:
        decoded = clip.render(clip.frame_at(offset_seconds or 0), **PREVIEW)
    return _encode(decoded.image, PREVIEW_QUALITY)


def _picture(decoded: Decoded, fields: Fields) -> Picture:
    if time := fields.get("taken_at"):
        zoned = in_zone if fields.get("utc_clock") else with_zone
        local = zoned(time, fields.get("latitude"), fields.get("longitude"))
        fields = fields | {"taken_at": local, "offset_from_position": time.tzinfo is None}
    thumbnail = _encode(decoded.image, THUMBNAIL_QUALITY)
    return Picture(decoded.media_type, decoded.width, decoded.height, thumbnail, **fields)


def _encode(image: Image.Image, quality: int) -> bytes:
    output = BytesIO()
    image.save(output, "JPEG", quality=quality)
    return output.getvalue()
