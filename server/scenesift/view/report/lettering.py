"""Drawing one line of text in any script.

Text that Roboto covers goes into the PDF as text. ReportLab can neither join nor reorder letters,
so any other line is laid out by Matplotlib, from this machine's fonts, and drawn as outlines.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from anyascii import anyascii
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from scenesift.view.tiles.labels import roboto_file

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

_FONTS = {bold: TTFont(f"Roboto-{bold:d}", roboto_file(bold=bold)) for bold in (False, True)}
for _font in _FONTS.values():
    pdfmetrics.registerFont(_font)
# No more than this fits on a line, and measuring a 20,000-character caption would be slow.
_MAX_LINE_CHARACTERS = 200
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Style:
    size: float
    colour: str
    bold: bool = False

    def width(self, text: str) -> float:
        if self._is_covered(text):
            return float(_FONTS[self.bold].stringWidth(text, self.size))
        return _width_ems(text) * self.size

    def wrap(self, text: str, width: float, max_lines: int) -> list[str]:
        """Break at spaces where possible, and end in an ellipsis if the lines run out."""
        rest = _BLANKS.sub(" ", unicodedata.normalize("NFC", text)).strip()
        lines: list[str] = []
        while rest and len(lines) < max_lines:
            end = self._fitting(rest, width)
            if end < len(rest) and len(lines) == max_lines - 1:
                return [*lines, rest[: self._fitting(rest, width - self.size)].rstrip() + "…"]
            if end < len(rest) and " " in rest[: end + 1]:
                end = rest.rindex(" ", 0, end + 1)
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
        return lines

    def draw(self, canvas: Canvas, x: float, y: float, text: str) -> None:
        canvas.setFillColor(self.colour)
        if self._is_covered(text):
            canvas.setFont(_FONTS[self.bold].fontName, self.size)
            canvas.drawString(x, y, text)
            return
        path = canvas.beginPath()
        for polygon in _outlines_ems(text):
            first, *others = (polygon * self.size + (x, y)).tolist()
            path.moveTo(*first)
            for point in others:
                path.lineTo(*point)
        canvas.drawPath(path, stroke=0, fill=1, fillMode=FILL_NON_ZERO)

    def _is_covered(self, text: str) -> bool:
        return all(ord(each) in _FONTS[self.bold].face.charToGlyph for each in text)

    def _fitting(self, text: str, width: float) -> int:
        """Count the characters that fit, and at least one."""
        end = min(len(text), _MAX_LINE_CHARACTERS)
        while end > 1 and (needed := self.width(text[:end])) > width:
            end = max(1, int(end * width / needed))
        while end < min(len(text), _MAX_LINE_CHARACTERS) and self.width(text[: end + 1]) <= width:
            end += 1
        return end


def _with_fonts(text: str) -> tuple[str, "FontProperties"]:
    """Choose fonts for a line, and spell in Latin letters whatever none of them has."""
    from matplotlib.font_manager import FontProperties

    text = "".join(each if _family_with(each) else anyascii(each) for each in text)
    families = dict.fromkeys(filter(None, map(_family_with, text + " ")))
    return text, FontProperties(family=list(families), size=1)


@lru_cache(maxsize=256)
def _width_ems(text: str) -> float:
    from matplotlib.textpath import text_to_path

    return text_to_path.get_text_width_height_descent(*_with_fonts(text), ismath=False)[0]


def _outlines_ems(text: str) -> list[np.ndarray]:
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    text, font = _with_fonts(text)
    vertices, codes = text_to_path.get_text_path(font, text, ismath=False)
    polygons = Path(vertices, codes).to_polygons()
    return [np.divide(polygon, text_to_path.FONT_SCALE) for polygon in polygons]


@cache
def _family_with(character: str) -> str | None:
    """Name an installed font that has the character, by choice the one that Matplotlib brings."""
    from matplotlib.font_manager import fontManager, get_font

    upright = [
        entry
        for entry in fontManager.ttflist
        if (entry.style, entry.weight) == ("normal", 400) and "Last" not in entry.name
    ]
    upright.sort(key=lambda entry: (entry.name != "DejaVu Sans", "Sans" not in entry.name))
    found = (e.name for e in upright if get_font(e.fname).get_char_index(ord(character)))
    return next(found, None)
