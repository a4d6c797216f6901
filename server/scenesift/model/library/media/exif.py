"""What a picture's EXIF says. Each value is unknown, rather than an error, if it is broken."""

import warnings
from collections.abc import Mapping
from math import nan
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from scenesift.model.library.media.values import (
    Fields,
    camera_fields,
    decode_text,
    parse_offset,
    parse_time,
    position_fields,
    text_fields,
    to_degrees,
    unless_broken,
)

Directory = Mapping[int, Any]

# Pillow warns of each broken tag that it skips, which no user can act on.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")

# The plain DateTime tag is left out: it is when the file was last edited.
_TIME_TAGS = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
)


def read_exif(image: Image.Image) -> tuple[int, Fields]:
    """Read a loaded image's orientation and fields. The time has an offset only if one is given."""
    exif = unless_broken(image.getexif) or Image.Exif()
    orientation = unless_broken(lambda: int(exif.get(Base.Orientation, 1))) or 1
    # Some TIFF writers put the time in the main directory.
    time = unless_broken(lambda: _read_time(exif.get_ifd(IFD.Exif)))
    time = time or unless_broken(lambda: _read_time(exif))
    position = unless_broken(lambda: _read_position(exif.get_ifd(IFD.GPSInfo)))
    description = unless_broken(lambda: _read_description(exif))
    # Without a fix, the altitude is a leftover too.
    altitude = position and unless_broken(lambda: _read_altitude(exif.get_ifd(IFD.GPSInfo)))
    heading = unless_broken(lambda: _read_heading(exif.get_ifd(IFD.GPSInfo)))
    parts = time, position, altitude, heading, description
    return orientation, {name: value for part in parts if part for name, value in part.items()}


def _read_text(tags: Directory, tag: int) -> str:
    value = tags.get(tag)
    # Pillow has read the bytes as Latin-1.
    raw = value.encode("latin-1") if isinstance(value, str) else value
    return decode_text(raw) if isinstance(raw, bytes) else ""


def _read_time(tags: Directory) -> Fields:
    for time_tag, offset_tag in _TIME_TAGS:
        if moment := parse_time(_read_text(tags, time_tag)):
            zone = parse_offset(_read_text(tags, offset_tag))
            zone = zone or parse_offset(_read_text(tags, Base.OffsetTime))
            return {"taken_at": moment.replace(tzinfo=zone or moment.tzinfo)}
    return {}


def _read_position(gps: Directory) -> Fields:
    if GPS.GPSLatitude not in gps or GPS.GPSLongitude not in gps:
        return {}
    # A zero denominator reads as NaN.
    return position_fields(
        _read_degrees(gps, GPS.GPSLatitude, GPS.GPSLatitudeRef, negative="S"),
        _read_degrees(gps, GPS.GPSLongitude, GPS.GPSLongitudeRef, negative="W"),
    )


def _read_degrees(gps: Directory, tag: int, reference_tag: int, *, negative: str) -> float:
    parts = [float(part) for part in (gps[tag] if isinstance(gps[tag], tuple) else [gps[tag]])]
    return to_degrees(parts, is_negative=_read_text(gps, reference_tag).upper()[:1] == negative)


def _read_altitude(gps: Directory) -> Fields:
    metres = float(gps.get(GPS.GPSAltitude, nan))
    is_below_sea = gps.get(GPS.GPSAltitudeRef) in (1, b"\1")
    return camera_fields(altitude=-abs(metres) if is_below_sea else metres)


def _read_heading(gps: Directory) -> Fields:
    """Magnetic north can be 20° from the map's, and cameras with no compass write 0."""
    is_magnetic = _read_text(gps, GPS.GPSImgDirectionRef).upper()[:1] == "M"
    degrees = float(gps.get(GPS.GPSImgDirection, nan))
    return {} if is_magnetic else camera_fields(heading=degrees or nan)


def _read_description(exif: Directory) -> Fields:
    text = _read_text(exif, Base.ImageDescription)
    camera = (_read_text(exif, Base.Make), _read_text(exif, Base.Model))
    return {} if text in camera else text_fields(captions=[text])
