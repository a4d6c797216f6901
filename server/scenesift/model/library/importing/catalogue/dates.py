"""Reading a column of dates and times as spreadsheets spell them."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache

# Python's own reader is laxer, and takes "21.30" for a fraction past 21:00.
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d([T _]\d\d:?\d\d(:?\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?")
_CLOCK = re.compile(
    r"(?:^|[\s,T]+(?:at )?)(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?|(?=\s*[ap]))"
    r"\s*(?:([ap])\.?m\.?)?\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?$",
    re.IGNORECASE,
)
# With dashes, two digits at the end could as well be the day.
_YEAR_LAST = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)\.?")
_YEAR_FIRST = re.compile(r"\d{4}-(\d\d)-(\d\d)")
_ORNAMENTS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b")
_SPELLINGS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d")


class AmbiguousDateError(ValueError):
    """A date that could have the day or the month first."""


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    clock = None if _YEAR_LAST.fullmatch(cell) else _CLOCK.search(cell)
    return cell[: clock.start()] if clock else cell, clock


def has_clock(cell: str) -> bool:
    return _split(cell)[1] is not None


def is_clock_alone(cell: str) -> bool:
    return not _split(cell)[0]


class DateColumn:
    """Any cell past the 12th of its month settles whether the whole column puts the day first."""

    def __init__(self, cells: Collection[str], *, day_first: bool | None = None) -> None:
        found = [match for cell in cells if (match := _YEAR_LAST.search(cell.split(":")[0]))]
        found = [match for match in found if not match.string[: match.start()][-1:].isdigit()]
        orders = {int(m[1]) > 12 for m in found if max(int(m[1]), int(m[3])) > 12}
        # Dates with dots put the day first, unless the column shows otherwise.
        if not orders and all(match[2] == "." for match in found):
            orders = {True}
        self._day_first = orders.pop() if day_first is None and len(orders) == 1 else day_first
        self.warnings = list(_doubts(cells, found))

    def read(self, cell: str) -> date | datetime:
        """Raise ValueError if the cell fits no known spelling."""
        if match := _ISO.fullmatch(cell):
            return (datetime if match[1] else date).fromisoformat(cell)
        day_text, clock = _split(cell)
        day = _read_day(day_text, self._day_first)
        return datetime.combine(day, _read_clock(clock)) if clock else day


def _doubts(cells: Collection[str], year_last: Sequence[re.Match[str]]) -> Iterator[str]:
    """Name what was read in the usual way, but may have been meant in another."""
    if not year_last:
        return
    if all(len(match[4]) == 2 and int(match[3]) <= 12 for match in year_last):
        yield (
            f'The last number of dates such as "{year_last[0][0]}" was taken for the year. '
            "If the year comes first, write it with four digits."
        )
    # Excel converts the dates that fit its own order, wrongly, and leaves the others as text.
    converted = [match for cell in cells if (match := _YEAR_FIRST.match(cell))]
    swappable = [match[0] for match in converted if match[1] != match[2]]
    fit = all(int(match[2]) <= 12 for match in converted)
    if swappable and fit and all(max(int(m[1]), int(m[3])) > 12 for m in year_last):
        yield (
            f'Check dates such as "{swappable[0]}": beside text such as "{year_last[0][0]}", '
            "a spreadsheet may have swapped their day and month."
        )


@lru_cache(maxsize=4096)
def _read_day(text: str, day_first: bool | None) -> date:
    text = _ORNAMENTS.sub("", text.lower()).strip(" ,")
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), match[4]
        if day_first is None and first != second and max(first, second) <= 12:
            raise AmbiguousDateError(text)
        day, month = (first, second) if day_first or first > 12 else (second, first)
        spelling = "%d %m %Y" if len(year) == 4 else "%d %m %y"
        return datetime.strptime(f"{day} {month} {year}", spelling).date()
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(" ".join(re.findall(r"\w+", text)), spelling).date()
    raise ValueError(text)


def _read_clock(clock: re.Match[str]) -> time:
    hour, minute, second, half, utc, sign, zone_hours, zone_minutes = clock.groups("")
    if half:
        if int(hour) > 12:
            raise ValueError(clock[0])
        hour = str(int(hour) % 12 + 12 * (half.lower() == "p"))
    zone = f"{sign}{zone_hours:0>2}:{zone_minutes:0>2}" if sign else "Z" if utc else ""
    return time.fromisoformat(f"{hour:0>2}:{minute:0>2}:{second:0>2}{zone}")
