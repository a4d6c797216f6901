"""Turning a catalogue's cells into each file's fields and labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from scenesift.errors import InvalidInputError
from scenesift.model.library.fields import split_list
from scenesift.model.library.importing.catalogue.columns import (
    NEVER_LABELS,
    concept_name,
    find_columns,
    heading_key,
    is_utc,
)
from scenesift.model.library.importing.catalogue.dates import (
    AmbiguousDateError,
    DateColumn,
    has_clock,
    is_clock_alone,
)
from scenesift.model.library.importing.catalogue.degrees import decimal_degrees
from scenesift.model.library.importing.catalogue.tables import Record, Table, read_table

_TEXTS = ("subject", "description", "tags", "source_url", "credit")
_YES = ["1", "1.0", "1,0", "1.00", "1,00", "yes", "y", "true"]
_NO = ["0", "0.0", "0,0", "0.00", "0,00", "no", "n", "false"]
# Excel saves TRUE and FALSE in its own language.
_YES += ("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "igaz", "prawda", "истина")
_NO += ("falsch", "faux", "falso", "onwaar", "hamis", "fałsz", "ложь")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
# What people and programs write for an unknown time, position or label.
_UNKNOWN = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"}
_UNKNOWN |= {"0000:00:00 00:00:00", "0000-00-00 00:00:00", "0000-00-00"}
# Excel shows these for a formula that points at an empty date.
_UNKNOWN |= {"00/01/1900", "00.01.1900", "1/0/1900"}
_TOTALS = ("total", "totals", "grand total", "sum")
_LINES_NAMED = 10


@dataclass(frozen=True)
class Row:
    """`fields` are text, not yet checked. A concept missing from `labels` is unknown."""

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


def read_catalogue(path: Path, *, day_first: bool | None = None) -> Catalogue:
    """`day_first` says how to read 3/5/2024, where otherwise the rest of its column must."""
    return _Reader(path, read_table(path)).read(day_first)


def _known(cell: str) -> str:
    return "" if cell.lower() in _UNKNOWN else cell


def _name_lines(lines: Sequence[int]) -> str:
    named = ", ".join(map(str, lines[:_LINES_NAMED]))
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"line{'s' * (len(lines) > 1)} {named}{more}"


class _Reader:
    def __init__(self, path: Path, table: Table) -> None:
        self._path, self._headings, self._warnings = path, table.headings, table.warnings
        self._columns = find_columns(table.headings)
        self._check_headings()
        self._records = self._rows_of_files(table.records)

    def read(self, day_first: bool | None) -> Catalogue:
        times = self._times(day_first) if "taken_at" in self._columns else {}
        concepts, unused = {}, []
        for column, heading in enumerate(self._headings):
            if column in self._columns.values():
                continue
            if heading and heading.lower() not in NEVER_LABELS and self._holds_labels(column):
                concepts[column] = concept_name(heading)
            elif heading or any(cells[column] for _, cells in self._records):
                unused.append(heading or f"column {column + 1}")
        rows = [
            Row(
                line,
                cells[self._columns["file"]].strip('"').replace("\\", "/"),
                self._fields(cells, times.get(line)),
                self._labels(line, cells, concepts),
            )
            for line, cells in self._records
        ]
        named = dict.fromkeys([*concepts.values(), *(name for row in rows for name in row.labels)])
        return Catalogue(rows, list(named), unused, self._warnings)

    def _refuse(self, line: int, fault: str) -> InvalidInputError:
        return InvalidInputError(f"{self._path}, line {line}, {fault}")

    def _check_headings(self) -> None:
        counts = Counter(concept_name(heading).casefold() for heading in self._headings)
        for heading in self._headings:
            if heading_key(heading) and counts[concept_name(heading).casefold()] > 1:
                raise InvalidInputError(
                    f'{self._path} has more than one column called "{heading}".'
                )

    def _rows_of_files(self, records: list[Record]) -> list[Record]:
        width, file = len(self._headings), self._columns["file"]
        for line, cells in records:
            if any(cells[width:]):
                raise self._refuse(
                    line,
                    "has more cells than the header. "
                    "Put quotation marks around text that holds the separator.",
                )
            cells += [""] * (width - len(cells))
        if nameless := [line for line, cells in records if not cells[file]]:
            self._warnings.append(f"Rows that name no file were left out: {_name_lines(nameless)}.")
        # A row of sums would make every column of labels look like one of numbers.
        return [each for each in records if each[1][file].lower().rstrip(":") not in ("", *_TOTALS)]

    def _holds_labels(self, column: int) -> bool:
        values = {cells[column].lower() for _, cells in self._records} - _UNKNOWN
        odd = values - _ANSWERS.keys()
        if odd and len(odd) <= len(values) / 2:
            line, cells = next(each for each in self._records if each[1][column].lower() in odd)
            self._warnings.append(
                f'"{self._headings[column]}" is not used as labels, because line {line} has '
                f'"{cells[column]}". Leave a cell empty where the answer is unknown.'
            )
        return bool(values) and not odd

    def _time_cells(self) -> dict[int, str]:
        """Give each line's date, with its time of day if that has a column of its own."""
        day = self._columns["taken_at"]
        texts = {line: cells[day] for line, cells in self._records if _known(cells[day])}
        if texts and all(map(is_clock_alone, texts.values())):
            del self._columns["taken_at"]
            return {}
        if "time" in self._columns:
            # A spreadsheet may write midnight after each bare date.
            days = {line: text.removesuffix(" 00:00:00") for line, text in texts.items()}
            if any(map(has_clock, set(days.values()))):
                del self._columns["time"]
                return texts
            for line, cells in self._records:
                if line in days:
                    texts[line] = f"{days[line]} {_known(cells[self._columns['time']])}".strip()
        return texts

    def _times(self, day_first: bool | None) -> dict[int, str]:
        cells = self._time_cells()
        used = [self._columns[name] for name in ("taken_at", "time") if name in self._columns]
        zone = UTC if any(is_utc(self._headings[column]) for column in used) else None
        dates = DateColumn(cells.values(), day_first=day_first)
        self._warnings += dates.warnings
        times, ambiguous, days_only = {}, [], []
        for line, cell in cells.items():
            try:
                time = dates.read(cell)
            except AmbiguousDateError:
                ambiguous.append(line)
            except ValueError as error:
                fault = f'has "{cell[:40]}" for a date. Write it like 2024-05-14 09:42.'
                raise self._refuse(line, fault) from error
            else:
                if isinstance(time, datetime):
                    times[line] = time.replace(tzinfo=time.tzinfo or zone).isoformat()
                else:
                    times[line] = f"{time}T00:00:00"
                    days_only.append(line)
        if ambiguous:
            self._warnings.append(
                f'Ambiguous dates such as "{cells[ambiguous[0]]}" were not used: '
                f"{_name_lines(ambiguous)}. Import again with --day-first or --month-first."
            )
        if days_only:
            self._warnings.append(
                f"Dates with no time of day count as 00:00, unless the photo has its own time "
                f"on that day: {_name_lines(days_only)}."
            )
        return times

    def _fields(self, cells: list[str], taken_at: str | None) -> dict[str, str]:
        fields = {"taken_at": taken_at} if taken_at else {}
        for name, column in self._columns.items():
            if name in _TEXTS and cells[column]:
                fields[name] = cells[column]
            elif name in ("latitude", "longitude") and _known(cells[column]):
                side = self._columns.get(f"{name}_side")
                fields[name] = decimal_degrees(
                    cells[column], name, "" if side is None else _known(cells[side])
                )
        return fields

    def _labels(self, line: int, cells: list[str], concepts: dict[int, str]) -> dict[str, bool]:
        labels = {
            name: _ANSWERS[cells[n].lower()] for n, name in concepts.items() if _known(cells[n])
        }
        if "concepts" in self._columns:
            absent = {name.lower() for name, present in labels.items() if not present}
            for name in split_list(_known(cells[self._columns["concepts"]])):
                if name.lower() in absent:
                    raise self._refuse(line, f'has "{name}" as both present and absent.')
                labels[name] = True
        return labels
