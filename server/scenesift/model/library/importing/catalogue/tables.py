"""Getting a header and rows of text out of a CSV file or a workbook."""

import csv
from codecs import BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from scenesift.errors import InvalidInputError, UnreadableFileError
from scenesift.model.library.importing.catalogue.columns import find_columns
from scenesift.model.library.importing.folders import absolute
from scenesift.model.library.importing.sources import read_whole

MAX_CATALOGUE_BYTES = 512 * 1024**2
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_SEPARATORS = ",;\t|"
# A title and notes may stand above the header.
_HEADER_WITHIN_ROWS = 20

# A line's number, and its cells.
Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    headings: list[str]
    records: list[Record]
    warnings: list[str]


def read_table(path: Path) -> Table:
    try:
        content = read_whole(absolute(path), MAX_CATALOGUE_BYTES)
        if (suffix := path.suffix.lower()) in _WORKBOOK_SUFFIXES:
            # Calamine refuses to look for merged cells in OpenDocument.
            table = _from_workbook(content, merged=suffix != ".ods")
        else:
            table = _from_text(content)
    except UnicodeDecodeError as error:
        raise InvalidInputError(
            f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.'
        ) from error
    except (UnreadableFileError, csv.Error, CalamineError) as error:
        raise InvalidInputError(f"Cannot use the catalogue {path}. {error}") from error
    if table is None:
        raise InvalidInputError(f'{path} has no header row with a column called "file".')
    return table


def _find_header(records: Iterator[Record]) -> tuple[int, int, int] | None:
    """Find the row most like a header. Give its known columns, its cells and minus its line."""
    found = []
    # The wrong separator can make nonsense of quotation marks.
    with suppress(csv.Error):
        for line, cells in islice(records, _HEADER_WITHIN_ROWS):
            if "file" in (columns := find_columns(cells)):
                found.append((len(columns), sum(map(bool, cells)), -line))
    return max(found, default=None)


def _tables(readings: Sequence[Callable[[], Iterator[Record]]]) -> Iterator[tuple[int, Table]]:
    """Yield each reading that has a header, by its position, the likeliest first."""
    headers = {n: found for n, read in enumerate(readings) if (found := _find_header(read()))}
    for n in sorted(headers, key=lambda n: headers[n][:2], reverse=True):
        (_, headings), *records = (each for each in readings[n]() if each[0] >= -headers[n][2])
        yield n, Table(headings, [each for each in records if each[1] != headings], [])


def _from_text(content: bytes) -> Table | None:
    # Excel's "Unicode Text" and Windows PowerShell write UTF-16, with its mark.
    text = content.decode("utf-16" if content.startswith(BOM_UTF16_LE) else "utf-8-sig")
    readings = [partial(_lines, text, separator) for separator in _SEPARATORS]
    return next((table for _, table in _tables(readings)), None)


def _lines(text: str, separator: str) -> Iterator[Record]:
    # Unless strict, one unclosed quotation mark would swallow the rows below it.
    reader = csv.reader(
        StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            if any(stripped := [_tidy(cell) for cell in cells]):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"Check the quotation marks on line {line}: {error}.") from error


def _from_workbook(content: bytes, *, merged: bool) -> Table | None:
    with CalamineWorkbook.from_filelike(BytesIO(content)) as book:
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=merged)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    found = list(_tables([partial(_sheet_rows, sheet, merged) for sheet in sheets]))
    if not found:
        return None
    (used, table), *others = found
    table.warnings.extend(
        f'The sheet "{sheets[n].name}" was not read, only "{sheets[used].name}".' for n, _ in others
    )
    return table


def _sheet_rows(sheet: CalamineSheet, merged: bool) -> Iterator[Record]:
    """A cell that is merged down over several rows speaks for each of them."""
    first_column = sheet.start[1] if sheet.start else 0
    merges = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merged else ():
        if 0 <= left - first_column < sheet.width:
            merges[top].append((left - first_column, bottom))
    carried: list[tuple[int, int, str]] = []
    for row, cells in enumerate(sheet.iter_rows() if sheet.height else ()):
        texts = [_as_text(cell) for cell in cells]
        carried = [each for each in carried if each[1] >= row]
        carried += [(column, bottom, texts[column]) for column, bottom in merges.get(row, ())]
        if any(texts):
            for column, _, text in carried:
                texts[column] = text
            yield row + 1, texts


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime):
        # Excel keeps a fraction of a day, which can fall just short of the second that it shows.
        return str((cell + timedelta(seconds=0.5)).replace(microsecond=0))
    return _tidy(str(cell))


def _tidy(text: str) -> str:
    """Make plain the no-break spaces of pasted text, and the thin one before "AM"."""
    return text.replace("\xa0", " ").replace("\u202f", " ").replace("\r\n", "\n").strip()
