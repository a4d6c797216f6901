"""Reading a latitude or a longitude as people type it."""

import re

_NUMBER = r"(\d+(?:\.\d+)?)"
_ANGLE = re.compile(
    rf"([-NSEW]?)\s*{_NUMBER}\s*(?:°|º|DEG)?"
    rf"(?:(?<![\d.])\s*{_NUMBER}\s*['′’]?(?:(?<![\d.])\s*{_NUMBER}\s*(?:[\"″”]|'')?)?)?\s*([NSEW]?)"
)
_SIDES = {"latitude": {"N": 1, "S": -1}, "longitude": {"E": 1, "W": -1}}
_LONGEST = 40


def decimal_degrees(cell: str, axis: str, side: str = "") -> str:
    """Respell the cell. One that fits no known spelling is left for the caller to refuse.

    `side` is from a column of its own, such as "S" or "South", and serves where the cell has none.
    """
    # Degrees never reach a thousand, so a comma can only be a decimal one.
    text = cell.replace(",", ".").replace("−", "-").replace("–", "-")
    match = _ANGLE.fullmatch(text.upper()) if len(text) <= _LONGEST else None
    if match is None:
        return text
    before, degrees, minutes, seconds, after = match.groups("0")
    sign = ({"": 1, "-": -1} | _SIDES[axis]).get(before + after or side[:1].upper())
    has_early_fraction = ("." in degrees and match[3]) or ("." in minutes and match[4])
    if sign is None or has_early_fraction or max(float(minutes), float(seconds)) >= 60:
        return f"{text} {side}".strip()
    return str(sign * (float(degrees) + float(minutes) / 60 + float(seconds) / 3600))
