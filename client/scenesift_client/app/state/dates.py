"""The periods a search can be limited to, and picking one from a calendar."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from scenesift_client.app.state.wording import day_text


@dataclass(frozen=True)
class Recent:
    """The time up to now, compared as instants. No `span` means any time."""

    label: str
    span: timedelta | None

    def bounds(self, now: datetime) -> tuple[datetime | None, None]:
        # The end stays open: a camera's clock may run ahead of this one.
        return (now.replace(microsecond=0) - self.span if self.span else None), None


@dataclass(frozen=True)
class Days:
    """Each photo's own calendar days, both included."""

    first: date
    last: date

    @property
    def label(self) -> str:
        first, last = self.first, self.last
        if first == last:
            return day_text(last)
        if (first.year, first.month) == (last.year, last.month):
            return f"{first.day}–{day_text(last)}"
        return f"{day_text(first, year=first.year != last.year)} – {day_text(last)}"

    def bounds(self, now: datetime) -> tuple[date, date]:
        return self.first, self.last


Period = Recent | Days

ANY_TIME = Recent("Any time", None)
PRESETS = (ANY_TIME, Recent("24 h", timedelta(hours=24)), Recent("7 days", timedelta(days=7)))


@dataclass
class DayPicker:
    """One tap picks a day; a second stretches it to a range; a third starts again."""

    cursor: date
    days: Days | None = None
    single: bool = False
    _stretching: bool = False

    def pick(self, day: date) -> None:
        ends = sorted([self.days.first if self.days and self._stretching else day, day])
        self.days, self.cursor = Days(*ends), day
        self._stretching = not (self._stretching or self.single)

    def move_days(self, days: int) -> None:
        ordinal = min(max(self.cursor.toordinal() + days, 1), date.max.toordinal())
        self.cursor = date.fromordinal(ordinal)

    def move_months(self, months: int) -> None:
        year, month = divmod(self.cursor.year * 12 + self.cursor.month - 1 + months, 12)
        if date.min.year <= year <= date.max.year:
            self.cursor = date(year, month + 1, 1)

    def cells(self) -> dict[tuple[int, int], date]:
        """Lay the cursor's month out by week and weekday, Monday first."""
        offset, length = monthrange(self.cursor.year, self.cursor.month)
        return {divmod(offset + n, 7): self.cursor.replace(day=n + 1) for n in range(length)}
