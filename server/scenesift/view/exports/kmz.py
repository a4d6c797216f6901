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
from scenesift.view.wording import file_or_frame

# The default balloon would show the name and the data as HTML.
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>SceneSift photos</name>
<description><![CDATA[{about}]]></description>
<Style id="photo"><BalloonStyle><text>$[description]</text></BalloonStyle></Style>
<ExtendedData><Data name="total"><value>{total}</value></Data>
<Data name="unlocated"><value>{unlocated}</value></Data></ExtendedData>
"""
# KML has a description of its own, which holds the balloon.
_DATA_NAMES = ["caption" if name == "description" else name for name in Record._fields]
_BALLOON_LINES = {
    "subject": "",
    "description": "",
    "taken_at": "Taken: ",
    "place": "Place: ",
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
        head = _HEAD.format(about=about, total=len(results), unlocated=results.unlocated)
        document.write(head.encode())
        for records in results.chunks():
            document.write("".join(map(_placemark, records)).encode())
            pictures.writelines(
                f"{each.id} {picture_key(each.sha256, each.offset_seconds)}\n" for each in records
            )
        document.write(b"</Document></kml>\n")
        yield spooled("doc.kml", document)
        pictures.seek(0)
        for photo_id, key in map(str.split, pictures):
            # A placemark is still of use without its picture.
            with suppress(NotFoundError):
                thumbnail = results.library.store.read("thumbnails", key)
                yield Member(f"thumbnails/{photo_id}.jpg", thumbnail, len(thumbnail))


def _escape(text: str) -> str:
    """Suit both XML and HTML. XML has no way to hold most control characters."""
    return _SPECIAL.sub(_entity, text)


def _entity(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0], "\ufffd")


def _placemark(record: Record) -> str:
    safe = Record._make([_escape(cell) if type(cell) is str else cell for cell in record])
    name = file_or_frame(safe.filename, safe.offset_seconds)
    lines = [
        f"<br>{heading}{line}"
        for field, heading in _BALLOON_LINES.items()
        if (line := getattr(safe, field))
    ]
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
        f"]]></description>{time}<styleUrl>#photo</styleUrl>"
        f"<ExtendedData>{''.join(data)}</ExtendedData>{point}</Placemark>\n"
    )
