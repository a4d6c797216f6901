"""The subtitle file in which a DJI drone logs its time and position through a clip."""

import math
import re
from array import array
from bisect import bisect_right

from scenesift.errors import UnreadableFileError
from scenesift.model.library.media.values import (
    Fields,
    camera_fields,
    parse_time,
    position_fields,
    time_field,
)

# Some logs begin a second late. Past this, a log that was cut short says nothing of a frame.
_REACH_SECONDS = 2
_LONGEST_ENTRY_BYTES = 2000
_ENTRY = re.compile(rb"\n(\d\d?):(\d\d):(\d\d)[,.](\d{1,3}) *-->")
_NUMBER = r"\s*([+-]?\d+(?:\.\d+)?)\s*"
# "longtitude" is how the Mavic 2 spells it.
_NAMED = re.compile(rf"latitude\s*:{_NUMBER}\W*long(t?)itude\s*:{_NUMBER}")
_LISTED = re.compile(rf"\b(?:GPS|RTK) ?\({_NUMBER},{_NUMBER}(,[^)]*M\s*\))?")
# A plain "altitude" is left out, since it is above the sea in some logs and take-off in others.
_CAMERA = {
    "altitude": re.compile(rf"abs_alt\s*:{_NUMBER}"),
    "height": re.compile(rf"(?:rel_alt\s*:|, H ){_NUMBER}"),
    "heading": re.compile(rf"(?:gb_yaw\s*:|G\.PRY ?\([^,)]*,[^,)]*,){_NUMBER}"),
    "pitch": re.compile(rf"(?:gb_pitch\s*:|G\.PRY ?\(){_NUMBER}"),
}


def is_flight_log(content: bytes) -> bool:
    return _ENTRY.search(content, 0, 100) is not None


class FlightLog:
    """There may be an entry for every frame, so only those that are asked for are parsed."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._seconds, self._starts = array("d"), array("q")
        for entry in _ENTRY.finditer(content):
            hours, minutes, seconds, milliseconds = map(int, entry.groups())
            self._seconds.append(hours * 3600 + minutes * 60 + seconds + milliseconds / 1000)
            self._starts.append(entry.end())
        self._starts.append(len(content))
        if not any(map(self._read, range(len(self._seconds)))):
            raise UnreadableFileError("Its subtitles hold no time or position.")

    def at(self, offset_seconds: float) -> Fields:
        """The time is the drone's own wall-clock time, with no offset."""
        number = max(bisect_right(self._seconds, offset_seconds) - 1, 0)
        is_near = abs(offset_seconds - self._seconds[number]) <= _REACH_SECONDS
        return self._read(number) if is_near else {}

    def _read(self, number: int) -> Fields:
        entry = self._content[self._starts[number] : self._starts[number + 1]]
        text = entry[:_LONGEST_ENTRY_BYTES].decode("latin-1")
        # If the log was cut short, what follows its last whole value may have lost digits.
        text = text[: max(map(text.rfind, "])\n")) + 1]
        found = {name: pattern.search(text) for name, pattern in _CAMERA.items()}
        camera = camera_fields(**{name: float(match[1]) for name, match in found.items() if match})
        return time_field(parse_time(text)) | _read_position(text) | camera


def _read_position(text: str) -> Fields:
    if named := _NAMED.search(text):
        latitude, longitude = float(named[1]), float(named[3])
        # Some of those logs are in radians. Read as degrees, all would lie in the open Atlantic.
        if named[2] and abs(latitude) <= math.pi / 2 and abs(longitude) <= math.pi:
            return position_fields(math.degrees(latitude), math.degrees(longitude))
        return position_fields(latitude, longitude)
    if listed := _LISTED.search(text):
        first, second = float(listed[1]), float(listed[2])
        # Longitude comes first, except on a Matrice, whose third value is a height ending in M.
        return position_fields(first, second) if listed[3] else position_fields(second, first)
    return {}
