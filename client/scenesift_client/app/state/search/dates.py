"""The periods a search can be limited to, and picking one from a calendar."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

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


@dataclass(frozen=True)
class Between:
    """Any other ends, such as those of a "24 h" that was saved. One may be open."""

    start: date | None
    end: date | None

    @property
    def label(self) -> str:
        start, end = (_moment_text(bound) if bound else "" for bound in (self.start, self.end))
        return (
            f"{start} – {end}" if start and end else f"Since {start}" if start else f"Until {end}"
        )

    def bounds(self, now: datetime) -> tuple[date | None, date | None]:
        return self.start, self.end


Period = Recent | Days | Between

ANY_TIME = Recent("Any time", None)
PRESETS = (ANY_TIME, Recent("24 h", timedelta(hours=24)), Recent("7 days", timedelta(days=7)))


def _moment_text(bound: date) -> str:
    if not isinstance(bound, datetime):
        return day_text(bound)
    local = bound.astimezone() if bound.tzinfo else bound
    return f"{day_text(local, year=False)}, {local:%H:%M}"


def _read(bound: date | str | None) -> date | None:
    if not isinstance(bound, str):
        return bound
    return (datetime if ":" in bound else date).fromisoformat(bound)


def period_between(start: date | str | None, end: date | str | None) -> Period:
    first, last = _read(start), _read(end)
    if type(first) is date and type(last) is date:
        return Days(first, last)
    return Between(first, last) if first or last else ANY_TIME


def instants(period: Period, now: datetime) -> tuple[date | None, date | None]:
    """Give the bounds with whole days read on this device's clock, not on each photo's."""
    if not isinstance(period, Days):
        return period.bounds(now)
    start, end = datetime.combine(period.first, time.min), datetime.combine(period.last, time.max)
    return start.astimezone(), end.astimezone()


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
