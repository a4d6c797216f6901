"""Reading what people type to correct a photo. Each ValueError says how to put it right."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import time, timedelta, timezone

_CLOCK = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?")
_OFFSET = re.compile(r"(?:UTC)?(?:([+-]?)(\d{1,2})(?::?([0-5]\d))?)?", re.IGNORECASE)


def whole_number(text: str) -> int:
    """Blank is none."""
    if re.fullmatch(r"[0-9]{0,6}", text := text.strip()):
        return int(text or 0)
    raise ValueError("Type a whole number")


def clock_time(text: str) -> time:
    if match := _CLOCK.fullmatch(text.strip()):
        with suppress(ValueError):
            return time(int(match[1]), int(match[2]), int(match[3] or 0))
    raise ValueError("Type a time such as 14:30")


def utc_offset(text: str) -> timezone | None:
    """Blank is unknown, which leaves the server to go by the photo's position."""
    if not (text := text.replace("−", "-").replace(" ", "")):
        return None
    if (match := _OFFSET.fullmatch(text)) and int(match[2] or 0) <= 14:
        span = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
        return timezone(-span if match[1] == "-" else span)
    raise ValueError("Type an offset such as -5 or +5:30")


def _degrees(limit: int, hemispheres: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        text, sign = text.replace("−", "-").replace(",", ".").replace("°", "").strip().upper(), 1
        if text and text[-1] in hemispheres and text[0] != "-":
            text, sign = text[:-1], 1 - 2 * hemispheres.index(text[-1])
        with suppress(ValueError):
            if abs(value := float(text)) <= limit:
                return sign * value
        raise ValueError(f"Type degrees from −{limit} to {limit}")

    return read


latitude, longitude = _degrees(90, "NS"), _degrees(180, "EW")


def tag_list(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,，、،]", text)))))
