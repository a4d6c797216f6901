"""What an XMP packet says, whether it is inside a picture or in a file beside it."""

import re
from math import nan
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from scenesift.errors import UnreadableFileError
from scenesift.model.library.media.values import (
    Fields,
    camera_fields,
    parse_time,
    position_fields,
    text_fields,
    time_field,
    to_degrees,
)

MAX_XMP_BYTES = 16 * 1024**2

_NOT_XMP = "It is neither whole XMP nor a drone's flight log."
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_DJI = "{http://www.dji.com/drone-dji/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# "53,21.5679N" and "53,21,34N" are the standard's forms. Some writers give signed degrees.
_COORDINATE = re.compile(r"([+-]?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2}) ?([NSEW]?)")


def read_xmp(packet: bytes, *, or_digitised: bool = False) -> Fields:
    """With `or_digitised`, the time that the file was made stands in for the time it was taken."""
    properties = _properties(packet)

    def texts(*names: str) -> list[str]:
        return [text for name in names for text in properties.get(name, [])]

    times = texts(_EXIF + "DateTimeOriginal", _PHOTOSHOP + "DateCreated")
    times += texts(_XMP + "CreateDate") if or_digitised else []
    return (
        text_fields(
            subjects=texts(_DC + "title", _PHOTOSHOP + "Headline"),
            captions=texts(_DC + "description"),
            credits=[*texts(_PHOTOSHOP + "Credit"), ", ".join(texts(_DC + "creator"))],
            keywords=texts(_DC + "subject"),
        )
        | time_field(*map(parse_time, times))
        | position_fields(
            _degrees(texts(_EXIF + "GPSLatitude")), _degrees(texts(_EXIF + "GPSLongitude"))
        )
        | _read_drone(properties)
    )


def _read_drone(properties: dict[str, list[str]]) -> Fields:
    def number(name: str) -> float:
        try:
            return float(properties[_DJI + name][0])
        except (LookupError, ValueError):
            return nan

    yaw, pitch, roll = (number(f"Gimbal{axis}Degree") for axis in ("Yaw", "Pitch", "Roll"))
    # Some models write zeros for their gimbal, whichever way they face.
    if yaw == 0 and abs(number("FlightYawDegree")) > 5:
        yaw, pitch = nan, pitch or nan
    # Looking straight down, a half roll is the same as a half turn, and some models say it so.
    if abs(roll) > 90 and pitch < -80:
        yaw = yaw % 360 - 180
    altitude, height = number("AbsoluteAltitude"), number("RelativeAltitude")
    return camera_fields(altitude=altitude, height=height, heading=yaw, pitch=pitch)


def _properties(packet: bytes) -> dict[str, list[str]]:
    """List the picture's own properties. Nested ones describe other things, such as its layers."""
    if len(packet) > MAX_XMP_BYTES:
        raise UnreadableFileError(f"The XMP is over the limit of {MAX_XMP_BYTES >> 20} MiB.")
    try:
        # Some writers pad a packet with NULs, which only in UTF-16 belong to it.
        root = fromstring(packet if b"\0" in packet[:4] else packet.strip(b"\0 \r\n\t"))
    except (SyntaxError, ValueError, LookupError) as error:
        raise UnreadableFileError(_NOT_XMP) from error
    if (graph := next(root.iter(_RDF + "RDF"), None)) is None:
        raise UnreadableFileError(_NOT_XMP)
    properties: dict[str, list[str]] = {}
    for description in graph:
        properties |= {name: [text] for name, text in description.attrib.items()}
        properties |= {element.tag: _items(element) for element in description}
    return properties


def _items(element: Element) -> list[str]:
    items = element.findall(f"*/{_RDF}li") or [element]
    items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
    return [item.text for item in items if item.text]


def _degrees(texts: list[str]) -> float:
    if not texts or not (match := _COORDINATE.fullmatch(texts[0].strip())):
        return nan
    return to_degrees([*map(float, match[1].split(","))], is_negative=match[2] in ("S", "W"))
