"""A wide button that explains itself in a second line."""

from kivy.metrics import dp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui.controls import Control
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION


class Option(Control):
    def __init__(self, icon: str, text: str, detail: str, action: Job) -> None:
        super().__init__(action, size_hint_y=None, height=dp(60))
        self.text, self._icon, self._detail = text, icon, detail

    def paint(self, painter: Painter, box: Box) -> None:
        off, (_, y), room = self.disabled, box.centre, box.width - 68
        painter.fill(box, "tint" if self.pressed or self.hovered else "surface", radius=12)
        painter.outline(box, "divider" if off else "outline", radius=12)
        painter.icon(self._icon, 28, y, "outline" if off else "primary")
        painter.text(self.text, 56, y - 10, BODY_BOLD, "outline" if off else "text", max_width=room)
        painter.text(self._detail, 56, y + 11, CAPTION, "muted", max_width=room)
        if self.focused:
            painter.focus_ring(box, 12)
