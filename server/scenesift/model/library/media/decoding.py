"""Decoding a picture straight to a small upright copy, in bounded memory."""

import os
import threading
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import BinaryIO

from PIL import Image
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.media.colour import shrink_to_srgb
from scenesift.model.library.media.exif import read_exif
from scenesift.model.library.media.formats import Format, identify
from scenesift.model.library.media.iptc import read_iptc
from scenesift.model.library.media.values import Fields, unless_broken
from scenesift.model.library.media.xmp import read_xmp

# Most formats are decoded whole, at four bytes a pixel. The largest phone sensors give 200.
MAX_MEGAPIXELS = 250
# An ordinary JPEG is decoded as a stream at an eighth of its size, so it may be far larger.
MAX_STREAMED_JPEG_MEGAPIXELS = 2000
# Pictures above this take turns, so that threads do not multiply the memory needed.
TAKE_TURNS_MEGAPIXELS = 64

# Pillow's own, lower limit would otherwise refuse some TIFF and WebP files that ours allows.
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 1_000_000

_large_picture_turn = threading.Lock()
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
_BLOCK_BYTES = 1024**2


@dataclass(frozen=True)
class Decoded:
    """An upright sRGB `image`, with the upright size of the original it was shrunk from."""

    image: Image.Image
    media_type: str
    width: int
    height: int
    fields: Fields


def decode(file: BinaryIO, *, short_side: int, long_side: int) -> Decoded:
    """Decode a seekable file to fit within both lengths, never enlarging it."""
    file_format = identify(file)
    if not isinstance(file_format, Format):
        raise UnreadableFileError("The file is a video, and a still picture is needed here.")
    try:
        return _decode(file, file_format, short_side, long_side)
    except (TooLargeError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(MAX_MEGAPIXELS) from error
    except Exception as error:
        # Decoders report damage with nearly every built-in exception type.
        raise UnreadableFileError("The picture is cut short or damaged.") from error


def _decode(file: BinaryIO, file_format: Format, short_side: int, long_side: int) -> Decoded:
    source = file_format.reader(file)
    scan_start = file.tell()
    megapixels = source.width * source.height / 1_000_000
    limit = MAX_STREAMED_JPEG_MEGAPIXELS if _is_streamed(source, file) else MAX_MEGAPIXELS
    if megapixels > limit:
        raise _too_large(limit)
    if isinstance(source, JpegImageFile) and _trails_off(file, scan_start):
        raise EOFError

    with _large_picture_turn if megapixels > TAKE_TURNS_MEGAPIXELS else nullcontext():
        # Only JPEG is drafted: a HEIC's draft is its embedded thumbnail, which hides truncation.
        if not isinstance(source, JpegImageFile):
            source.load()
        width, height = source.size
        size = fitted(source.size, short_side, long_side)
        drafted = source.draft(None, size) if isinstance(source, JpegImageFile) else None
        image = shrink_to_srgb(source, size, box=drafted[1] if drafted else None)
        # TIFF and HEIC readers turn the pixels as they load, and then clear the orientation.
        orientation, exif = read_exif(source)

    fields = _with_captions(source, exif)
    return upright(Decoded(image, file_format.media_type, width, height, fields), orientation)


def fitted(size: tuple[int, int], short_side: int, long_side: int) -> tuple[int, int]:
    scale = min(1, short_side / min(size), long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def upright(stored: Decoded, orientation: int) -> Decoded:
    if orientation in _SIDEWAYS:
        stored = replace(stored, width=stored.height, height=stored.width)
    if orientation in _UPRIGHT:
        stored = replace(stored, image=stored.image.transpose(_UPRIGHT[orientation]))
    return stored


def _with_captions(source: ImageFile, exif: Fields) -> Fields:
    """The camera is trusted on time and position, and the newest standard on text."""
    iptc = unless_broken(lambda: read_iptc(source))
    xmp = unless_broken(lambda: read_xmp(source.info["xmp"], or_digitised=True))
    measured = {name: value for name, value in exif.items() if name != "description"}
    return exif | (iptc or {}) | (xmp or {}) | measured


def _is_streamed(source: ImageFile, file: BinaryIO) -> bool:
    """Whether this is a JPEG of one scan. With several, libjpeg holds every coefficient."""
    if not isinstance(source, JpegImageFile) or source.info.get("progressive"):
        return False
    # Pillow stops reading after the first scan's header, whose length gives its channel count.
    file.seek(-(8 + 2 * source.layers), 1)
    return file.read(2) == b"\xff\xda"


def _trails_off(file: BinaryIO, scan_start: int) -> bool:
    """Whether a JPEG runs into zeros before its end mark, which libjpeg may decode as a picture.

    Windows gives a copy its full length first, and fills it in afterwards.
    """
    file.seek(-2, os.SEEK_END)
    if any(file.read(2)):
        return False
    file.seek(scan_start)
    block = b""
    while more := file.read(_BLOCK_BYTES):
        if b"\xff\xd9" in (block := block[-1:] + more):
            return False
    return True


def _too_large(limit_megapixels: int) -> TooLargeError:
    return TooLargeError(
        f"The picture is over the limit of {limit_megapixels} megapixels for its format."
    )
