"""A search's results as files for GIS, spreadsheets and hand-over, each made as it is read."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from scenesift.model.retrieval.search.results import Results
from scenesift.view.exports.geojson import write_geojson
from scenesift.view.exports.kmz import write_kmz
from scenesift.view.exports.originals import write_originals
from scenesift.view.exports.table import write_csv


class Format(NamedTuple):
    media_type: str
    write: Callable[[Results], Iterable[bytes]]


FORMATS = {
    "geojson": Format("application/geo+json", write_geojson),
    "kmz": Format("application/vnd.google-earth.kmz", write_kmz),
    "csv": Format("text/csv; charset=utf-8", write_csv),
    "zip": Format("application/zip", write_originals),
}
_BLOCK_BYTES = 1024**2


def export(results: Results, extension: str) -> Iterator[bytes]:
    """Yield large blocks, because the server changes threads for each one."""
    block = bytearray()
    for piece in FORMATS[extension].write(results):
        block += piece
        if len(block) >= _BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
