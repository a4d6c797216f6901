"""Phrases that commands, exports and the report share."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def read_as(terms: Iterable[Mapping[str, Any]]) -> str:
    """Say how a query was read, from the `terms` of a search's reply."""

    def phrase(term: Mapping[str, Any]) -> str:
        readings = map(_reading, term["alternatives"])
        return ("without " if term["excluded"] else "") + " or ".join(readings)

    return "; ".join(map(phrase, terms))


def _reading(reading: Mapping[str, Any]) -> str:
    if reading.get("is_square"):
        return f"grid square {reading['text']}"
    return " and ".join(reading["concepts"]) or f'"{reading["text"]}"'


def moment(when: date | datetime) -> str:
    """Such as "14 May 2024" or "14 May 2024, 23:30 UTC-05:00"."""
    day = f"{when.day} {when:%b} {when.year}"
    if not isinstance(when, datetime):
        return day
    return f"{day}, {when:%H:%M} {when.tzname() or ''}".rstrip()


def time_taken(when: datetime) -> str:
    """A catalogue's day with no time is kept as midnight, which must not pass for a fact."""
    return moment(when.date() if when.time() == time() else when)


def listed(parts: Iterable[str | None]) -> str:
    """Join those that there are as sentences, without the last full stop."""
    return ". ".join(filter(None, parts))


def compass_point(degrees: float) -> str:
    return ("N", "NE", "E", "SE", "S", "SW", "W", "NW")[round(degrees / 45) % 8]


def file_or_frame(filename: str, offset_seconds: float | None) -> str:
    if offset_seconds is None:
        return filename
    return f"{filename} at {timedelta(seconds=int(offset_seconds))}"
