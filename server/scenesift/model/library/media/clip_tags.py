"""When and where a clip began, from its container's tags."""

import re
from collections.abc import Mapping
from datetime import UTC

from scenesift.model.library.media.values import (
    Fields,
    camera_fields,
    parse_offset,
    parse_time,
    position_fields,
    time_field,
    to_degrees,
)

_LOCAL_TIME_TAGS = ("com.apple.quicktime.creationdate", "date")
_POSITION_TAGS = ("com.apple.quicktime.location.ISO6709", "location")
_ISO_6709 = re.compile(r"([+-])(\d+)(\.\d+)?([+-])(\d+)(\.\d+)?([+-]\d+(?:\.\d+)?)?")


def read_clip_tags(tags: Mapping[str, str]) -> Fields:
    position = next(filter(None, (_read_position(tags.get(n, "")) for n in _POSITION_TAGS)), {})
    return _read_time(tags) | position


def _read_time(tags: Mapping[str, str]) -> Fields:
    local = time_field(*(parse_time(tags.get(name, "")) for name in _LOCAL_TIME_TAGS))
    # This is UTC in MP4 and MOV, and the wall-clock time in AVI.
    time = local.get("taken_at") or parse_time(tags.get("creation_time", ""))
    if time is None or time.tzinfo != UTC:
        return time_field(time)
    if zone := parse_offset(tags.get("com.samsung.android.utc_offset", "")):
        return time_field(time.astimezone(zone))
    return {"taken_at": time, "utc_clock": True}


def _read_position(text: str) -> Fields:
    if not (match := _ISO_6709.match(text)):
        return {}
    parts = match.groups(default="")
    position = position_fields(_angle(*parts[:3], width=2), _angle(*parts[3:6], width=3))
    return position and position | camera_fields(altitude=float(parts[6] or 0))


def _angle(sign: str, whole: str, fraction: str, *, width: int) -> float:
    """Past the `width` digits of the degrees, pairs of digits are minutes and then seconds."""
    if len(whole) <= width + 1:
        return float(sign + whole + fraction)
    parts = [whole[:width], *re.findall("..?", whole[width : width + 4])]
    parts[-1] += fraction
    return to_degrees([*map(float, parts)], is_negative=sign == "-")
