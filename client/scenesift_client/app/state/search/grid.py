"""Where each card sits. It is all arithmetic, so the cost never grows with the list."""

from dataclasses import dataclass
from functools import cached_property

from scenesift_client.app.state.box import Box

MARGIN = 16
GAP = 12
MIN_CARD_WIDTH = 240
CAPTION_HEIGHT = 56
ACTIONS_HEIGHT = 56
DIVIDER_HEIGHT = 72
_PICTURE_ASPECT = 1.62


@dataclass(frozen=True)
class Grid:
    """Rows of matches, then room for a divider, then rows of less likely matches."""

    width: float
    count: int
    matches: int
    divided: bool = False

    @cached_property
    def columns(self) -> int:
        return max(int((self.width - 2 * MARGIN + GAP) // (MIN_CARD_WIDTH + GAP)), 1)

    @cached_property
    def card_width(self) -> float:
        return max((self.width - 2 * MARGIN + GAP) / self.columns - GAP, 1)

    @cached_property
    def row_height(self) -> int:
        return round(self.card_width / _PICTURE_ASPECT) + CAPTION_HEIGHT + ACTIONS_HEIGHT + GAP

    @property
    def divider(self) -> Box:
        top = self._rows(self.matches) * self.row_height
        return Box(MARGIN, top, self.width - 2 * MARGIN, DIVIDER_HEIGHT * self.divided)

    @property
    def height(self) -> float:
        return self.divider.bottom + self._rows(self.count - self.matches) * self.row_height

    def box(self, index: int) -> Box:
        top, first = (0, 0) if index < self.matches else (self.divider.bottom, self.matches)
        row, column = divmod(index - first, self.columns)
        x = MARGIN + column * (self.card_width + GAP)
        return Box(x, top + row * self.row_height, self.card_width, self.row_height - GAP)

    def between(self, top: float, bottom: float) -> range:
        """Return the cards in the rows that reach into that stretch."""
        return range(self._row_at(top).start, self._row_at(bottom).stop)

    def above_or_below(self, index: int, direction: int) -> int:
        """Return the nearest card in the next row up (-1) or down (1), if there is one."""
        row = self._row_at(self.box(index).y)
        beyond = row.stop if direction > 0 else row.start - 1
        if not 0 <= beyond < self.count:
            return index
        target = self._row_at(self.box(beyond).y)
        return target[min(index - row.start, len(target) - 1)]

    def _rows(self, cards: int) -> int:
        return -(-cards // self.columns)

    def _row_at(self, y: float) -> range:
        first, end = 0, self.matches
        if y >= self.divider.bottom:
            first, end, y = self.matches, self.count, y - self.divider.bottom
        start = first + int(max(y, 0) // self.row_height) * self.columns
        return range(min(start, end), min(start + self.columns, end))
