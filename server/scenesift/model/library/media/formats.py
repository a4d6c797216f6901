"""Telling a file's format from its first bytes."""

import re
from dataclasses import dataclass
from typing import BinaryIO

from PIL.AvifImagePlugin import AvifImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile
from pillow_heif.as_plugin import HeifImageFile

from scenesift.errors import UnreadableFileError


@dataclass(frozen=True)
class Format:
    """Naming the reader keeps every other Pillow plugin away from users' files."""

    media_type: str
    reader: type[ImageFile]
    signature: bytes


@dataclass(frozen=True)
class ClipFormat:
    media_type: str
    demuxer: str
    signature: bytes


_FORMATS: tuple[Format | ClipFormat, ...] = (
    # An MPO, as drones write, is a JPEG with further pictures after it.
    Format("image/jpeg", JpegImageFile, rb"\xff\xd8\xff"),
    Format("image/png", PngImageFile, rb"\x89PNG\r\n\x1a\n"),
    Format("image/webp", WebPImageFile, rb"RIFF....WEBP"),
    Format("image/tiff", TiffImageFile, rb"II[*+]\x00|MM\x00[*+]"),
    # AVIF shares HEIC's generic brands, and names itself among the compatible ones.
    Format("image/avif", AvifImageFile, rb"....ftyp(m[is]f1.{0,24})?avi[fs]"),
    Format("image/heic", HeifImageFile, rb"....ftyp(he[iv][cxms]|m[is]f1)"),
    # Early QuickTime files have no brand.
    ClipFormat("video/quicktime", "mov", rb"....(ftypqt|moov|mdat)|\x00\x00\x00\x08(wide|free)"),
    # Canon's raw stills and sound files are in the same container.
    ClipFormat("video/mp4", "mov", rb"....ftyp(?!crx |M4[AB] )"),
    ClipFormat("video/x-msvideo", "avi", rb"RIFF....AVI "),
)
_OTHER_VIDEO_SIGNATURES = (
    rb"\x1a\x45\xdf\xa3",  # Matroska and WebM
    rb"\x00\x00\x01[\xba\xb3]",  # MPEG
    rb"\x30\x26\xb2\x75",  # Windows Media
    rb"(....)?G\x40\x00",  # transport streams, as camcorders write
)
_HEAD_BYTES = 64


def identify(file: BinaryIO) -> Format | ClipFormat:
    """Return the format of a seekable file, and leave the file at its start."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if not head:
        raise UnreadableFileError("The file is empty.")
    for candidate in _FORMATS:
        if re.match(candidate.signature, head, re.DOTALL):
            return candidate
    if any(re.match(signature, head, re.DOTALL) for signature in _OTHER_VIDEO_SIGNATURES):
        raise UnreadableFileError("The file is a video, but not an MP4, MOV or AVI one.")
    raise UnreadableFileError(
        "The file is not a JPEG, PNG, WebP, TIFF, HEIC or AVIF picture, or an MP4, MOV or AVI clip."
    )
