"""Reading a catalogue: a CSV file with a row of text, facts and labels for each photo."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scenesift.errors import InvalidInputError
from scenesift.model.library.dates import DateColumn

FIELDS = (
    "subject",
    "description",
    "tags",
    "taken_at",
    "latitude",
    "longitude",
    "source_url",
    "credit",
)
_ANSWERS = dict.fromkeys(["1", "1.0", "1,0", "yes", "y", "true"], True) | dict.fromkeys(
    ["0", "0.0", "0,0", "no", "n", "false"], False
)
_SEPARATORS = ",;\t|"
# A title and notes may stand above the header.
_HEADER_WITHIN_ROWS = 20


@dataclass(frozen=True)
class Row:
    """`fields` are as typed. A concept missing from `labels` is unknown, not absent."""

    line: int
    file: str
    fields: dict[str, str]
    labels: dict[str, bool]


@dataclass(frozen=True)
class Catalogue:
    rows: list[Row]
    concepts: list[str]
    unused_columns: list[str]
    warnings: list[str]


def split_list(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,;]", text) if part.strip()]


def concept_name(text: str) -> str:
    """Read a column's or a folder's name as words."""
    return " ".join(text.replace("_", " ").split())


def _key(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.lower())


def _records(lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield reader.line_num, [cell.strip() for cell in cells]


def _table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Find the header, and with it the separator."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = file.readlines()
    for separator in _SEPARATORS:
        for line, cells in _records(lines[:_HEADER_WITHIN_ROWS], separator):
            if "file" in map(_key, cells):
                return cells, [record for record in _records(lines, separator) if record[0] > line]
    raise InvalidInputError(f'{path} has no header row with a column called "file".')


def read_catalogue(path: Path) -> Catalogue:
    try:
        headings, records = _table(path)
    except UnicodeDecodeError as error:
        raise InvalidInputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except (OSError, csv.Error) as error:
        raise InvalidInputError(f"Cannot read {path}: {error}") from error
    keys = [_key(heading) for heading in headings]
    if repeated := [
        heading for heading, key in zip(headings, keys, strict=True) if key and keys.count(key) > 1
    ]:
        raise InvalidInputError(f'{path} has more than one column called "{repeated[0]}".')
    for line, cells in records:
        if any(cells[len(keys) :]):
            raise InvalidInputError(
                f"{path}, line {line}, has more cells than the header. "
                "Put quotation marks around text that holds the separator."
            )
    table = [(line, dict(zip(keys, cells, strict=False))) for line, cells in records]
    # A row of sums would make every column of labels look like one of numbers.
    if table and table[-1][1].get("file", "").lower().rstrip(":") in ("total", "totals", "sum"):
        table.pop()
    concepts, unused, warnings = {}, [], []
    for heading, key in zip(headings, keys, strict=True):
        if key in ("", "file", "concepts", *FIELDS):
            continue
        values = {cells.get(key, "").lower() for _, cells in table} - {""}
        if values and values <= _ANSWERS.keys():
            concepts[key] = concept_name(heading)
        else:
            unused.append(heading)
            if len(values & _ANSWERS.keys()) >= len(values) / 2 > 0:
                odd = values - _ANSWERS.keys()
                line, stray = next(row for row in table if row[1].get(key, "").lower() in odd)
                warnings.append(
                    f'"{heading}" is not used as labels, because line {line} has "{stray[key]}". '
                    "Leave a cell empty where the answer is unknown."
                )
    dates = DateColumn(cells.get("taken_at", "") for _, cells in table)
    rows = [_row(path, line, cells, concepts, dates) for line, cells in table]
    named = dict.fromkeys([*concepts.values(), *(name for row in rows for name in row.labels)])
    return Catalogue(rows, list(named), unused, warnings)


def _row(
    path: Path, line: int, cells: dict[str, str], concepts: dict[str, str], dates: DateColumn
) -> Row:
    if not cells.get("file"):
        raise InvalidInputError(f"{path}, line {line}, names no file.")
    fields = {name: cells[name] for name in FIELDS if cells.get(name)}
    if "taken_at" in fields:
        try:
            fields["taken_at"] = dates.to_iso(fields["taken_at"])
        except InvalidInputError as error:
            raise InvalidInputError(f"{path}, line {line}: {error}") from error
    for name in fields.keys() & {"latitude", "longitude"}:
        # Degrees never reach a thousand, so a comma can only be a decimal one.
        fields[name] = fields[name].replace(",", ".").replace("−", "-")
    labels = {
        name: _ANSWERS[cells[key].lower()] for key, name in concepts.items() if cells.get(key)
    }
    absent = {name.lower() for name, present in labels.items() if not present}
    for name in split_list(cells.get("concepts", "")):
        if name.lower() in absent:
            raise InvalidInputError(
                f'{path}, line {line}, has "{name}" as both present and absent.'
            )
        labels[name] = True
    return Row(line, cells["file"].replace("\\", "/"), fields, labels)
