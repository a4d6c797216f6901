"""The report's pages, measured in points from the top left, and its colours and type."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Literal

from reportlab.lib.colors import Color
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from scenesift.view.report.lettering import Style

PAGE_WIDTH, PAGE_HEIGHT = A4
LEFT = _TOP = 42
WIDTH = PAGE_WIDTH - 2 * LEFT
RIGHT, _BOTTOM = LEFT + WIDTH, PAGE_HEIGHT - 52

INK, MUTED, RULE, TINT, WHITE = "#101B2B", "#475569", "#D9DFE7", "#F2F4F7", "#FFFFFF"
# One is dark and one light, so that they differ on a black-and-white printer too.
CONFIRMED, ESTIMATED, ESTIMATED_EDGE = "#0B3F8C", "#F2A93B", "#8A5300"
TAKEN, PRIORITY = "#7D8794", "#B3261E"

HEADING = Style(12.5, INK, bold=True)
BODY, STRONG = Style(9.5, INK), Style(9.5, INK, bold=True)
SMALL, SMALL_STRONG = Style(8, MUTED), Style(8, INK, bold=True)
LINE_SPACING = 1.35

Align = Literal["left", "centre", "right"]
_SHIFTS = {"left": 0, "centre": 0.5, "right": 1}


class Sheet:
    """`y` is where the next block starts."""

    def __init__(self, title: str, footer: str) -> None:
        self._canvas = Canvas(BytesIO(), pagesize=A4, lang="en")
        self._canvas.setTitle(title)
        self._canvas.setAuthor("")
        self._canvas.setSubject("")
        self._canvas.setCreator("SceneSift")
        self._footer = footer
        self.y: float = _TOP

    def finish(self) -> bytes:
        self._end_page()
        return bytes(self._canvas.getpdfdata())

    def need(self, height: float) -> bool:
        """Turn the page unless this much more fits on it, and say whether it was turned."""
        if is_full := self.y + height > _BOTTOM:
            self._end_page()
        return bool(is_full)

    def heading(self, title: str, note: str, *, above: float) -> None:
        """Start a section, on the same page as the first `above` points of it."""
        self.need(above + 44)
        self.y += 26 if self.y > _TOP else 10
        self.text(LEFT, self.y, title, HEADING, width=WIDTH - SMALL.width(note) - 12)
        self.text(RIGHT, self.y, note, SMALL, align="right")
        self.line(LEFT, self.y + 6, RIGHT, self.y + 6, INK)
        self.y += 14

    def paragraph(self, text: str, style: Style, *, left: float = LEFT, lines: int = 6) -> None:
        for line in style.wrap(text, RIGHT - left, lines):
            self.need(style.size * LINE_SPACING)
            self.text(left, self.y + style.size, line, style)
            self.y += style.size * LINE_SPACING

    def text(
        self,
        x: float,
        y: float,
        text: str,
        style: Style,
        *,
        align: Align = "left",
        width: float = WIDTH,
    ) -> None:
        """Write on the baseline `y`, shortened to `width`."""
        for line in style.wrap(text, width, 1):
            style.draw(self._canvas, x - style.width(line) * _SHIFTS[align], PAGE_HEIGHT - y, line)

    def line(self, x0: float, y0: float, x1: float, y1: float, colour: str | Color) -> None:
        self._paint(None, colour)
        self._canvas.line(x0, PAGE_HEIGHT - y0, x1, PAGE_HEIGHT - y1)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str | None, edge: str = ""
    ) -> None:
        self._canvas.rect(x, PAGE_HEIGHT - y - height, width, height, **self._paint(fill, edge))

    def disc(self, x: float, y: float, radius: float, fill: str, edge: str = "") -> None:
        self._canvas.circle(x, PAGE_HEIGHT - y, radius, **self._paint(fill, edge))

    def haze(self, spots: Iterable[Sequence[float]], radius: float, fill: str) -> None:
        """Draw dots as one see-through shape, so that the map shows under any number of them."""
        path = self._canvas.beginPath()
        for x, y in spots:
            path.circle(x, PAGE_HEIGHT - y, radius)
        self._canvas.saveState()
        self._canvas.setFillColor(fill, alpha=0.5)
        self._canvas.drawPath(path, stroke=0, fill=1, fillMode=FILL_NON_ZERO)
        self._canvas.restoreState()

    def wedge(self, x: float, y: float, radius: float, heading: float, fill: Color) -> None:
        """Draw a fan that opens towards a compass direction."""
        corners = x - radius, PAGE_HEIGHT - y - radius, x + radius, PAGE_HEIGHT - y + radius
        self._canvas.saveState()
        self._canvas.setFillColor(fill)
        self._canvas.wedge(*corners, 90 - heading - 22, 44, stroke=0, fill=1)
        self._canvas.restoreState()

    def picture(self, x: float, y: float, width: float, height: float, jpeg: bytes) -> None:
        """Fit the whole picture into the box."""
        corner = (x, PAGE_HEIGHT - y - height)
        image = ImageReader(BytesIO(jpeg))
        self._canvas.drawImage(image, *corner, width, height, preserveAspectRatio=True)

    def badge(self, x: float, y: float, number: int, *, is_priority: bool) -> None:
        """Mark a photo, and its spot on the map, with the same number."""
        fill, ink = (PRIORITY, WHITE) if is_priority else (WHITE, INK)
        self.box(x - 5.5, y - 5.5, 11, 11, fill, INK)
        self.text(x, y + 2.5, str(number), Style(7, ink, bold=True), align="centre")

    def legend(self, *more: tuple[str, str]) -> None:
        entries = [("Confirmed", CONFIRMED), ("Estimated", ESTIMATED), *more]
        for column, (name, colour) in enumerate(entries):
            x = LEFT + 62 * column
            self.box(x, self.y + 1.5, 7, 7, colour)
            self.text(x + 11, self.y + SMALL.size, name, SMALL)

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        self._canvas.saveState()
        frame = self._canvas.beginPath()
        frame.rect(x, PAGE_HEIGHT - y - height, width, height)
        self._canvas.clipPath(frame, stroke=0)
        yield
        self._canvas.restoreState()

    def _paint(self, fill: str | None, edge: str | Color) -> dict[str, bool]:
        self._canvas.setLineWidth(0.5)
        if fill:
            self._canvas.setFillColor(fill)
        if edge:
            self._canvas.setStrokeColor(edge)
        return {"fill": bool(fill), "stroke": bool(edge)}

    def _end_page(self) -> None:
        y = PAGE_HEIGHT - 30
        self.line(LEFT, y - 11, RIGHT, y - 11, RULE)
        self.text(LEFT, y, self._footer, SMALL)
        self.text(RIGHT, y, f"Page {self._canvas.getPageNumber()}", SMALL, align="right")
        self._canvas.showPage()
        self.y = _TOP
