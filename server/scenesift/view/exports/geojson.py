"""GeoJSON (RFC 7946), with a feature on each line."""

from collections.abc import Iterator

from pydantic_core import to_json

from scenesift.model.retrieval.search.results import Record, Results
from scenesift.view.exports.about import describe


def write_geojson(results: Results) -> Iterator[bytes]:
    head = {
        "type": "FeatureCollection",
        "description": "\n".join(describe(results)),
        "total": len(results),
        "unlocated": results.unlocated,
    }
    yield to_json(head).removesuffix(b"}") + b',"features":['
    separator = b"\n"
    for records in results.chunks():
        yield separator + b",\n".join(map(_feature, records))
        separator = b",\n"
    yield b"\n]}\n"


def _feature(record: Record) -> bytes:
    point = {"type": "Point", "coordinates": (record.longitude, record.latitude)}
    geometry = None if record.latitude is None else point
    return to_json(
        {"type": "Feature", "id": record.id, "geometry": geometry, "properties": record._asdict()}
    )
