"""What a picture's EXIF says. Each value is unknown, rather than an error, if it is broken."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, TypeVar

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

T = TypeVar("T")
Directory = Mapping[int, Any]

# Pillow warns of each broken tag that it skips, which no user can act on.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")

# The plain DateTime tag is left out: it is when the file was last edited.
_TIME_TAGS = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
)
_TIME = re.compile(r"(\d{4})[:/-](\d\d)[:/-](\d\d)[ T](\d\d):(\d\d)(?::(\d\d))?")
_OFFSET = re.compile(r"([+-])(0\d|1[0-4]):?([0-5]\d)")
_UNSET_CLOCKS = (datetime(1904, 1, 1), datetime(1970, 1, 1))
_PLAUSIBLE_YEARS = range(1826, 2200)
_BOILERPLATE = re.compile(
    r"""
    [\W_]* | default | untitled | none | null | binary\ comment | dav | hdr | mde | cof | oznor\w*
    | DCIM[\\/].* | .*\bDIGITAL\ (STILL\ )?CAMERA\W* | SONY\ DSC
    | SAMSUNG(\ CAMERA\ PICTURES|\ CSC)?
    | (Exif_)?JPEG(_PICTURE|_\d+)? | <.*\b(Samsung|Digimax|Kenox)\b.*> | \{"shape":.*\}
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Tags:
    orientation: int
    taken_at: datetime | None
    position: tuple[float, float] | None
    description: str | None


def read_tags(image: Image.Image) -> Tags:
    """Read a loaded image's tags. The time has an offset only if the tags give one."""
    exif = _unless_broken(image.getexif) or Image.Exif()
    return Tags(
        orientation=_unless_broken(lambda: int(exif.get(Base.Orientation, 1))) or 1,
        taken_at=_unless_broken(lambda: _read_time(exif.get_ifd(IFD.Exif)))
        # Some TIFF writers put the time in the main directory.
        or _unless_broken(lambda: _read_time(exif)),
        position=_unless_broken(lambda: _read_position(exif.get_ifd(IFD.GPSInfo))),
        description=_unless_broken(lambda: _read_description(exif)),
    )


def _unless_broken(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except Exception:
        # Pillow parses tags on first use, and a tag can hold any type at all.
        return None


def _read_text(tags: Directory, tag: int) -> str:
    value = tags.get(tag)
    # Pillow reads text as Latin-1, though most software writes UTF-8.
    raw = value.encode("latin-1") if isinstance(value, str) else value
    if not isinstance(raw, bytes):
        return ""
    raw = raw.partition(b"\0")[0]
    try:
        return raw.decode().strip()
    except UnicodeDecodeError:
        return raw.decode("latin-1").strip()


def _read_time(tags: Directory) -> datetime | None:
    for time_tag, offset_tag in _TIME_TAGS:
        if moment := _parse_time(_read_text(tags, time_tag)):
            zone = _parse_offset(_read_text(tags, offset_tag))
            return moment.replace(tzinfo=zone or _parse_offset(_read_text(tags, Base.OffsetTime)))
    return None


def _parse_time(text: str) -> datetime | None:
    if not (match := _TIME.match(text)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups(default="0"))
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return moment if year in _PLAUSIBLE_YEARS and moment not in _UNSET_CLOCKS else None


def _parse_offset(text: str) -> timezone | None:
    if not (match := _OFFSET.fullmatch(text)):
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3]))
    return timezone(-offset if match[1] == "-" else offset)


def _read_position(gps: Directory) -> tuple[float, float] | None:
    if GPS.GPSLatitude not in gps or GPS.GPSLongitude not in gps:
        return None
    latitude = _read_degrees(gps, GPS.GPSLatitude, GPS.GPSLatitudeRef, negative="S")
    longitude = _read_degrees(gps, GPS.GPSLongitude, GPS.GPSLongitudeRef, negative="W")
    # A zero denominator reads as NaN, which fails these comparisons. Cameras write 0,0 for no fix.
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return latitude, longitude
    return None


def _read_degrees(gps: Directory, tag: int, reference_tag: int, *, negative: str) -> float:
    parts = [float(part) for part in (gps[tag] if isinstance(gps[tag], tuple) else [gps[tag]])]
    degrees = sum(abs(part) / 60**place for place, part in enumerate(parts))
    is_negative = parts[0] < 0 or _read_text(gps, reference_tag).upper().startswith(negative)
    return -degrees if is_negative and degrees else degrees


def _read_description(exif: Directory) -> str | None:
    text = _read_text(exif, Base.ImageDescription)
    camera = (_read_text(exif, Base.Make), _read_text(exif, Base.Model))
    return None if _BOILERPLATE.fullmatch(text) or text in camera else text
