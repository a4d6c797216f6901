"""The switch for OpenStreetMap's tiles, which says what it gives away."""

from kivy.metrics import dp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.map.mapping import MapState
from scenesift_client.app.ui.controls import Control
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION_BOLD, SMALL, text_width

_WARNING = ("Uses the internet and tells", "OpenStreetMap where you look")


class StreetSwitch(Control):
    text = "Street map"

    def __init__(self, state: MapState) -> None:
        width = max(text_width(line, SMALL) for line in _WARNING) + 62
        super().__init__(lambda: state.use_streets(not self._on), size=(dp(width), dp(60)))
        self._state = state
        self._on = False

    def update(self) -> None:
        on = self._state.base is not None and self._state.base.source == "openstreetmap"
        if on != self._on:
            self._on = on
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "tint" if self.pressed or self.hovered else "surface", radius=12)
        painter.outline(box, "outline", radius=12)
        if self._on:
            painter.icon("toggle_switch", 26, box.height / 2, "primary", size=34)
        else:
            painter.icon("toggle_switch_off_outline", 26, box.height / 2, "muted", size=34)
        painter.text(self.text, 50, 15, CAPTION_BOLD)
        for number, line in enumerate(_WARNING):
            painter.text(line, 50, 31 + 14 * number, SMALL, "muted")
        if self.focused:
            painter.focus_ring(box, 12)
