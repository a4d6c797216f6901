"""A list that paints only the rows in view, since a folder can hold thousands of files."""

from typing import Any

from kivy.input import MotionEvent

from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.focus import Focusable
from scenesift_client.app.ui.gestures import has_dragged
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.scroller import Scroller

_BAR_ROOM = 20


class Rows(Scroller, Focusable):
    row_height = 56

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.count = self.cursor = 0

    def recount(self, count: int) -> None:
        self.count, self.extent = count, count * self.row_height
        self.repaint()

    def paint_row(self, painter: Painter, box: Box, row: int) -> None:
        raise NotImplementedError

    def choose(self, row: int) -> None:
        """Act on a tap or Enter."""

    def arrange(self) -> None:
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        height = self.row_height
        first = int(self.offset // height)
        for row in range(first, min(first + int(box.height // height) + 2, self.count)):
            place = Box(0, row * height - self.offset, box.width - _BAR_ROOM, height)
            painter.fill(place._replace(height=1), "divider")
            self.paint_row(painter, place, row)
            if self.focused and row == self.cursor:
                painter.focus_ring(place, 8)

    def handle_key(self, key: str) -> bool:
        page = int(self.length // self.row_height)
        steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page}
        if key in steps:
            self.cursor = max(min(self.cursor + steps[key], self.count - 1), 0)
            self.reveal(self.cursor * self.row_height, (self.cursor + 1) * self.row_height)
            self.repaint()
        elif key in ("enter", "spacebar") and self.cursor < self.count:
            self.choose(self.cursor)
        else:
            return False
        return True

    def on_touch_up(self, touch: MotionEvent) -> None:
        if touch.grab_current is self and "grip" not in touch.ud and not has_dragged(touch):
            row = int((self.point_at(*touch.pos)[1] + self.offset) // self.row_height)
            if 0 <= row < self.count:
                self.choose(row)
        super().on_touch_up(touch)
