"""CSV that spreadsheets and GIS programs open as it is."""

import csv
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO

from scenesift.model.retrieval.search.results import Record, Results

_FORMULA_STARTS = frozenset("=+-@\t\r\n")


def write_csv(results: Results) -> Iterator[bytes]:
    yield csv_header(Record._fields)
    yield from map(csv_rows, results.chunks())


def csv_header(names: Sequence[str]) -> bytes:
    # Without the mark, Excel reads the file in the machine's own code page.
    return BOM_UTF8 + csv_rows([names])


def csv_rows(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if type(cell) is str and cell[:1] in _FORMULA_STARTS else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()
