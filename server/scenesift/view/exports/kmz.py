"""KMZ: a placemark for each photo, with its thumbnail in the balloon."""

import re
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile

from scenesift.errors import NotFoundError
from scenesift.model.library.schema import picture_key
from scenesift.model.retrieval.search.results import Record, Results
from scenesift.view.exports.about import describe
from scenesift.view.exports.archive import Member, spooled, write_archive
from scenesift.view.exports.arrow import arrow_png
from scenesift.view.wording import file_or_frame

# The default balloon would show the name and the data as HTML.
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>SceneSift photos</name>
<description><![CDATA[{about}]]></description>
{styles}
<ExtendedData><Data name="total"><value>{total}</value></Data>
<Data name="unlocated"><value>{unlocated}</value></Data></ExtendedData>
"""
_BALLOON = "<BalloonStyle><text>$[description]</text></BalloonStyle>"
_ARROW = "arrow.png"
# KML writes a colour as opacity, blue, green and red.
_YELLOW, _RED = "ff00d7ff", "ff2020e0"
_TURN_DEGREES = 5
# KML has a description of its own, which holds the balloon.
_DATA_NAMES = ["caption" if name == "description" else name for name in Record._fields]
_BALLOON_LINES = {
    "priority_note": "Note: ",
    "damage": "Damage, graded by a person: ",
    "subject": "",
    "description": "",
    "taken_at": "Taken: ",
    "place": "Place: ",
    "usng": "Camera at: ",
    "position_source": "Position from: ",
    "heading_degrees": "Heading in degrees: ",
    "pitch_degrees": "Pitch in degrees: ",
    "confirmed_keywords": "Confirmed by a person: ",
    "estimated_keywords": "Estimated: ",
    "credit": "Credit: ",
}
_SPECIAL = re.compile("[&<>\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def write_kmz(results: Results) -> Iterator[bytes]:
    return write_archive(_members(results))


def _members(results: Results) -> Iterator[Member]:
    with TemporaryFile() as document, TemporaryFile("w+") as pictures:
        about = "<br>".join(map(_escape, describe(results)))
        counts = {"total": len(results), "unlocated": results.unlocated}
        document.write(_HEAD.format(about=about, styles="\n".join(_styles()), **counts).encode())
        has_arrows = False
        for records in results.chunks():
            has_arrows |= any(each.facing is not None for each in records)
            document.write("".join(map(_placemark, records)).encode())
            pictures.writelines(
                f"{each.id} {picture_key(each.sha256, each.offset_seconds)}\n" for each in records
            )
        document.write(b"</Document></kml>\n")
        yield spooled("doc.kml", document)
        if has_arrows:
            yield Member(_ARROW, arrow_png(), len(arrow_png()))
        pictures.seek(0)
        for photo_id, key in map(str.split, pictures):
            # A placemark is still of use without its picture.
            with suppress(NotFoundError):
                thumbnail = results.library.store.read("thumbnails", key)
                yield Member(f"thumbnails/{photo_id}.jpg", thumbnail, len(thumbnail))


def _styles() -> Iterator[str]:
    """Give a pin and an arrow for each direction, plain and for priority."""
    for name, colour in (("photo", _YELLOW), ("priority", _RED)):
        start = f"<IconStyle><color>{colour}</color>"
        yield f'<Style id="{name}">{start}</IconStyle>{_BALLOON}</Style>'
        for heading in range(0, 360, _TURN_DEGREES):
            # Google Earth takes a heading of 0 for none, and keeps that icon upright on screen.
            icon = f"<heading>{heading or 360}</heading><Icon><href>{_ARROW}</href></Icon>"
            yield f'<Style id="{name}-{heading}">{start}{icon}</IconStyle>{_BALLOON}</Style>'


def _style_of(record: Record) -> str:
    name = "priority" if record.priority else "photo"
    if record.facing is None:
        return name
    return f"{name}-{round(record.facing / _TURN_DEGREES) * _TURN_DEGREES % 360}"


def _escape(text: str) -> str:
    """Suit both XML and HTML. XML has no way to hold most control characters."""
    return _SPECIAL.sub(_entity, text)


def _entity(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0], "\ufffd")


def _placemark(record: Record) -> str:
    safe = Record._make([_escape(cell) if type(cell) is str else cell for cell in record])
    name = file_or_frame(safe.filename, safe.offset_seconds)
    # A note outlives its mark, and must not still call for help.
    shown = safe if safe.priority else safe._replace(priority_note=None)
    lines = [
        f"<br>{heading}{line}"
        for field, heading in _BALLOON_LINES.items()
        if (line := getattr(shown, field)) is not None
    ]
    if safe.priority:
        lines.insert(0, "<br><b>Priority</b>")
    data = [
        f'<Data name="{field}"><value>{cell}</value></Data>'
        for field, cell in zip(_DATA_NAMES, safe, strict=True)
        if cell is not None
    ]
    time = f"<TimeStamp><when>{safe.taken_at}</when></TimeStamp>" if safe.taken_at else ""
    point = ""
    if safe.latitude is not None:
        point = (
            f"<Point><coordinates>{safe.longitude:.8f},{safe.latitude:.8f}</coordinates></Point>"
        )
    return (
        f"<Placemark><name>{name}</name><description><![CDATA["
        f'<img src="thumbnails/{safe.id}.jpg" width="400"><br><b>{name}</b>{"".join(lines)}'
        f"]]></description>{time}<styleUrl>#{_style_of(record)}</styleUrl>"
        f"<ExtendedData>{''.join(data)}</ExtendedData>{point}</Placemark>\n"
    )
