"""The rail at the left, which becomes a bar at the bottom of a narrow window."""

from collections.abc import Sequence

from kivy.metrics import dp
from kivy.properties import BooleanProperty
from kivy.uix.widget import Widget

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui import theme
from scenesift_client.app.ui.base import Column, Painted
from scenesift_client.app.ui.controls import Control
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD

_RAIL_WIDTH = 80
_ITEM_HEIGHT = 72


class Logo(Painted):
    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(Box.around(*box.centre, 48, 48), "brand", radius=12)
        painter.icon("image_filter_center_focus", *box.centre, "white", size=30)


class Destination(Control):
    current: bool = BooleanProperty(False)

    def __init__(self, icon: str, text: str, action: Job) -> None:
        super().__init__(action, size_hint_y=None, height=dp(_ITEM_HEIGHT))
        self.icon, self.text = icon, text
        self.fbind("current", self.repaint)

    def paint(self, painter: Painter, box: Box) -> None:
        x, _ = box.centre
        pill = Box.around(x, 26, 56, 32)
        if self.current or self.pressed or self.hovered:
            painter.fill(pill, "navigation_current", radius=16, opacity=1 if self.current else 0.3)
        painter.icon(self.icon, *pill.centre, "navigation" if self.current else "navigation_text")
        if self.current:
            painter.text(self.text, x, 54, CAPTION_BOLD, "white", align=0.5)
        else:
            painter.text(self.text, x, 54, CAPTION, "navigation_text", align=0.5)
        if self.focused:
            painter.outline(Box.around(*box.centre, 72, 68), "navigation_current", 12, width=3)


class Navigation(Column):
    def __init__(self, toggle_theme: Job) -> None:
        super().__init__(background="navigation", padding=(0, dp(2)))
        self._logo = Logo(size_hint_y=None, height=dp(76))
        self._gap = Widget()
        self._theme = Destination("", "", toggle_theme)

    def update(self, main: Sequence[Widget], foot: Sequence[Widget], *, narrow: bool) -> None:
        offer = ("white_balance_sunny", "Light") if theme.is_dark() else ("weather_night", "Dark")
        if offer != (self._theme.icon, self._theme.text):
            self._theme.icon, self._theme.text = offer
            self._theme.repaint()
        if narrow:
            self.orientation, self.size_hint = "horizontal", (1, None)
            self.height = dp(_ITEM_HEIGHT + 4)
            self.show(*main, self._theme, *foot)
        else:
            self.orientation, self.size_hint = "vertical", (None, 1)
            self.width = dp(_RAIL_WIDTH)
            self.show(self._logo, *main, self._gap, self._theme, *foot)
