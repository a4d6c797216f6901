"""References of the US National Grid, which on WGS 84 are those of MGRS with spaces."""

import re
import warnings
from dataclasses import dataclass
from typing import Self

from mgrs import MGRS
from mgrs.core import MGRSError

# The middle of a square that two latitude bands share lies in only one of them.
warnings.filterwarnings("ignore", ".*Latitude Warning", RuntimeWarning)

_GRID = MGRS()
_DIGITS = 5
_PARTS = re.compile(r"(\d{0,2})([A-Z])([A-Z]{2})(\d*)", re.ASCII)


def reference(latitude: float | None, longitude: float | None) -> str | None:
    """Name the square metre that holds a position, such as "15R TN 71234 94567"."""
    if latitude is None or longitude is None:
        return None
    text = _GRID.toMGRS(latitude, longitude).lstrip("0")
    return f"{text[:-12]} {text[-12:-10]} {text[-10:-5]} {text[-5:]}"


@dataclass(frozen=True)
class Square:
    """`letters` name 100 km, with their zone, and each further pair of digits a tenth as much."""

    letters: str
    easting: str
    northing: str
    # Near its middle.
    latitude: float
    longitude: float

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Read a reference in any letter case and spacing, if there is such a square."""
        parts = _PARTS.fullmatch(re.sub(r"[\s-]", "", text).upper())
        if parts is None:
            return None
        zone, band, pair, digits = parts.groups()
        half, odd = divmod(len(digits), 2)
        if odd or half > _DIGITS or not all(len(run) in (half, 2 * half) for run in _runs(text)):
            return None
        letters = f"{zone and zone.zfill(2)}{band}{pair}"
        try:
            return cls(letters, digits[:half], digits[half:], *_GRID.toLatLon(letters + digits))
        except MGRSError:
            return None

    @property
    def side_metres(self) -> int:
        return int(10 ** (_DIGITS - len(self.easting)))

    def same_size_at(self, latitude: float, longitude: float) -> tuple[str, str, str]:
        """Give the letters and digits of a position, cut to this square's length."""
        text, count = _GRID.toMGRS(latitude, longitude), len(self.easting)
        return text[:-10], text[-10:][:count], text[-5:][:count]


def _runs(text: str) -> list[str]:
    """Give the groups of digits after the letters."""
    return re.findall(r"\d+(?=[\d\s-]*$)", text)
