"""Checking what files say of themselves. A value that is broken or a placeholder is unknown."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta, timezone
from math import nan
from typing import Any, TypeVar

T = TypeVar("T")
# Values under the names of a photo's own fields. One that is unknown is left out.
Fields = dict[str, Any]

_LONGEST_LINE, _LONGEST_CAPTION, _MOST_KEYWORDS = 2000, 20_000, 200
# Altitudes in metres, from below the Dead Sea to above any aircraft.
_LOWEST, _HIGHEST = -500, 50_000
_TIME = re.compile(
    r"(\d{4})[:/.-](\d\d?)[:/.-](\d\d?)[ T](\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)*(Z|[+-][\d:]+)?"
)
_OFFSET = re.compile(r"([+-])(0\d|1[0-4]):?([0-5]\d)")
_UNSET_CLOCKS = (date(1904, 1, 1), date(1970, 1, 1))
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


def unless_broken(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except Exception:
        # Pillow parses tags on first use, and a tag can hold any type at all.
        return None


def decode_text(raw: bytes) -> str:
    """Most software writes UTF-8, whatever the standard says."""
    raw = raw.partition(b"\0")[0]
    try:
        return raw.decode().strip()
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace").strip()


def parse_time(text: str) -> datetime | None:
    """Find a time to the second. A date with no time of day is not enough."""
    if not (match := _TIME.search(text)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups(default="0")[:6])
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    if year not in _PLAUSIBLE_YEARS or moment.date() in _UNSET_CLOCKS:
        return None
    return moment.replace(tzinfo=parse_offset(match[7] or ""))


def parse_offset(text: str) -> timezone | None:
    if not (match := _OFFSET.fullmatch(text.replace("Z", "+00:00"))):
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3]))
    return timezone(-offset if match[1] == "-" else offset)


def time_field(*choices: datetime | None) -> Fields:
    return next(({"taken_at": time} for time in choices if time), {})


def to_degrees(parts: Sequence[float], *, is_negative: bool) -> float:
    """Join degrees, and any minutes and seconds."""
    degrees = sum(abs(part) / 60.0**place for place, part in enumerate(parts))
    return -degrees if degrees and (is_negative or parts[0] < 0) else degrees


def position_fields(latitude: float, longitude: float) -> Fields:
    # NaN fails these comparisons. Cameras write 0,0 for no fix.
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return {"latitude": latitude, "longitude": longitude}
    return {}


def camera_fields(
    *, altitude: float = nan, height: float = nan, heading: float = nan, pitch: float = nan
) -> Fields:
    """Take metres and degrees, or NaN. Cameras write an altitude of 0 for none."""
    fields = {
        "altitude_metres": altitude if altitude and _LOWEST < altitude < _HIGHEST else None,
        "height_metres": height if abs(height) < _HIGHEST else None,
        "heading_degrees": round(heading % 360, 2) % 360 if abs(heading) <= 360 else None,
        # Some gimbals tilt a little past the vertical.
        "pitch_degrees": max(-90.0, min(pitch, 90.0)) if abs(pitch) <= 95 else None,
    }
    return {name: round(value, 2) for name, value in fields.items() if value is not None}


def text_fields(
    *,
    subjects: Iterable[str] = (),
    captions: Iterable[str] = (),
    credits: Iterable[str] = (),
    keywords: Iterable[str] = (),
) -> Fields:
    """Take the first of each kind that a person wrote, and all the keywords."""
    tags = (tag for keyword in keywords for tag in re.split("[,;]", keyword))
    fields = {
        "subject": next(iter(_written(subjects, _LONGEST_LINE)), None),
        "description": next(iter(_written(captions, _LONGEST_CAPTION)), None),
        "credit": next(iter(_written(credits, _LONGEST_LINE)), None),
        "tags": _written(tags, _LONGEST_LINE)[:_MOST_KEYWORDS],
    }
    return {name: value for name, value in fields.items() if value}


def _written(texts: Iterable[str], longest: int) -> list[str]:
    cut = dict.fromkeys(text.strip()[:longest] for text in texts)
    return [text for text in cut if not _BOILERPLATE.fullmatch(text)]
