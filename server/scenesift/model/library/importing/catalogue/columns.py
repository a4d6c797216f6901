"""What a catalogue's headings mean."""

import re
from collections.abc import Sequence

# Each column's usual headings, without case, spaces or punctuation. The earliest present wins.
_HEADINGS = {
    "file": "file filepath relativepath sourcefile filename path imagefile imagepath imagename "
    "photofile photoname image photo picture name",
    "subject": "subject title headline",
    "description": "description caption imagedescription desc",
    "tags": "tags keywords tag",
    "taken_at": "takenat datetimeoriginal datetime dateandtime timestamp datetaken capturedat "
    "capturedate date",
    "time": "time timetaken capturetime timeofday",
    "latitude": "latitude lat gpslatitude gpslat",
    "longitude": "longitude lon long lng gpslongitude gpslon gpslong",
    "latitude_side": "gpslatituderef latituderef latref",
    "longitude_side": "gpslongituderef longituderef lonref longref",
    "source_url": "sourceurl url link",
    "credit": "credit credits photographer author creator artist",
    "concepts": "concepts concept labels",
}
# An export has these, and they may well hold nothing but true and false, or 0 and 1.
NEVER_LABELS = {"priority", "priority_note", "batch", "offset_seconds"} | {
    *("altitude_metres", "height_metres", "heading_degrees", "pitch_degrees")
}
_UTC = re.compile(r"[\s_(\[](utc|gmt)[)\]]?$", re.IGNORECASE)
# Any other remark, such as "(W)" or "(EST)", may change the meaning, so leaves the column unused.
_UNITS = re.compile(r"[\s_(\[](dd|deg|(decimal )?degrees|wgs ?84|local)[)\]]?$", re.IGNORECASE)


def concept_name(text: str) -> str:
    """Read a column's or a folder's name as words."""
    return " ".join(text.replace("_", " ").split())


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", _UNITS.sub("", _UTC.sub("", heading)).casefold())


def is_utc(heading: str) -> bool:
    return _UTC.search(heading) is not None


def find_columns(headings: Sequence[str]) -> dict[str, int]:
    """Give the position of each known column."""
    keys, columns = [heading_key(heading) for heading in headings], {}
    for name, usual in _HEADINGS.items():
        if present := [key for key in usual.split() if key in keys]:
            columns[name] = keys.index(present[0])
    if "time" in columns and "taken_at" not in columns:
        columns["taken_at"] = columns.pop("time")
    return columns
