"""Reading a column of dates and times as spreadsheets spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import product

from scenesift.errors import InvalidInputError

_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{4}\b")
_DATES = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y:%m:%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
)
_TIMES = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")


class DateColumn:
    """Any cell past the 12th of its month settles whether the whole column puts the day first."""

    def __init__(self, cells: Iterable[str]) -> None:
        matches = filter(None, map(_DAY_OR_MONTH_FIRST.match, cells))
        pairs = [(int(match[1]), int(match[2])) for match in matches]
        self._day_first = any(first > 12 for first, _ in pairs)
        self._is_settled = self._day_first != any(second > 12 for _, second in pairs)
        numeric = "%d/%m/%Y" if self._day_first else "%m/%d/%Y"
        dates = (numeric, numeric.replace("/", "-"), *_DATES)
        self._formats = [f"{d} {t}{z}" for d, t, z in product(dates, _TIMES, ("", "%z", " %z"))]

    def to_iso(self, cell: str) -> str:
        """Respell the cell. One that fits no known spelling is left for the caller to refuse."""
        with suppress(ValueError):
            datetime.fromisoformat(cell)
            return cell
        match = _DAY_OR_MONTH_FIRST.match(cell)
        if match and not self._is_settled and int(match[1]) != int(match[2]):
            raise InvalidInputError(
                f'"{cell}" could have the day or the month first. Write it year first: 2024-05-14.'
            )
        for spelling in self._formats:
            with suppress(ValueError):
                time = datetime.strptime(cell, spelling)
                # The next cell is most likely spelt the same way.
                self._formats.sort(key=spelling.__ne__)
                return time.isoformat()
        return cell
