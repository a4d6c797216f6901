"""Phrases that commands, exports and the report share."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def read_as(terms: Iterable[Mapping[str, Any]]) -> str:
    """Say how a query was read, from the `terms` of a search's reply."""

    def phrase(term: Mapping[str, Any]) -> str:
        readings = (" and ".join(r["concepts"]) or f'"{r["text"]}"' for r in term["alternatives"])
        return ("without " if term["excluded"] else "") + " or ".join(readings)

    return "; ".join(map(phrase, terms))


def moment(when: date | datetime) -> str:
    """Such as "14 May 2024" or "14 May 2024, 23:30 UTC-05:00"."""
    day = f"{when.day} {when:%b} {when.year}"
    if not isinstance(when, datetime):
        return day
    return f"{day}, {when:%H:%M} {when.tzname() or ''}".rstrip()


def file_or_frame(filename: str, offset_seconds: float | None) -> str:
    if offset_seconds is None:
        return filename
    return f"{filename} at {timedelta(seconds=int(offset_seconds))}"
