"""Things to press: buttons, chips and links."""

from dataclasses import dataclass, replace
from typing import Any

from kivy.input import MotionEvent
from kivy.metrics import dp
from kivy.properties import BooleanProperty, ObjectProperty, StringProperty

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui.base import Column, to_dp
from scenesift_client.app.ui.focus import Focusable
from scenesift_client.app.ui.gestures import PanZoom, has_dragged, is_press
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION_BOLD, Style, shortened, text_width
from scenesift_client.app.ui.theme import Role

TARGET = 48
_ICON_ROOM = 28
_KEY_ROOM = 40
_MAX_TEXT_WIDTH = 220


@dataclass(frozen=True)
class Look:
    fill: Role | None = None
    border: Role | None = None
    ink: Role = "text"
    icon_ink: Role | None = None
    style: Style = BODY_BOLD
    radius: int = 12
    padding: int = 16
    underlined: bool = False
    centred: bool = False
    icon_size: int = 22


OUTLINED = Look("surface", "outline")
PILL = replace(OUTLINED, radius=24)
FILLED = Look("primary", ink="surface")
FILLED_PILL = replace(FILLED, radius=24)
PLAIN = Look(style=BODY, padding=14)
CHOSEN = Look("tint", ink="primary", radius=8, padding=14)
QUIET = Look(ink="muted")
ACTION = Look(ink="primary", padding=12, centred=True)
LINK = Look(ink="primary", padding=4, radius=8, underlined=True)
SUGGESTION = Look("background", icon_ink="primary", style=BODY, radius=24, padding=14)
UNCHOSEN = replace(PILL, style=BODY)
FILTER = Look("tint", "primary", "primary", radius=24, padding=14)


class Control(Focusable):
    """Runs `action` on a tap, Enter or the space bar."""

    pressed: bool = BooleanProperty(False)
    hovered: bool = BooleanProperty(False)

    def __init__(self, action: Job, **options: Any) -> None:
        super().__init__(**options)
        self.action = action
        for name in ("pressed", "hovered", "disabled"):
            self.fbind(name, self.repaint)

    def cursor_at(self, x: float, y: float) -> str:
        return "arrow" if self.disabled else "hand"

    def hover_at(self, x: float, y: float) -> None:
        """Hear where in the window the mouse is, while it is over the control."""

    def handle_key(self, key: str) -> bool:
        if key not in ("enter", "spacebar") or self.disabled:
            return False
        self.action()
        return True

    def on_touch_down(self, touch: MotionEvent) -> bool:
        if not (self.collide_point(*touch.pos) and is_press(touch)):
            return False
        if not self.disabled:
            touch.grab(self)
            self.pressed = True
        return True

    def on_touch_move(self, touch: MotionEvent) -> None:
        if touch.grab_current is self and "scrolling" in touch.ud and has_dragged(touch):
            self.pressed = False

    def on_touch_up(self, touch: MotionEvent) -> None:
        if touch.grab_current is self:
            touch.ungrab(self)
            tapped, self.pressed = self.pressed and self.collide_point(*touch.pos), False
            if tapped:
                self.action()


class Button(Control):
    """An icon, a text, a count, a key and a trailing icon, each optional. It is as wide as they."""

    text: str = StringProperty()
    icon: str = StringProperty()
    count: str = StringProperty()
    key: str = StringProperty()
    trailing: str = StringProperty()
    look: Look = ObjectProperty(OUTLINED)

    def __init__(self, text: str, action: Job, **options: Any) -> None:
        sizing = {"size_hint": (None, None), "height": dp(TARGET), "pos_hint": {"center_y": 0.5}}
        super().__init__(action, text=text, **(sizing | options))
        for name in ("text", "icon", "count", "key", "trailing", "look"):
            self.fbind(name, self._measure)
        self._measure()

    def _measure(self, *_: object) -> None:
        self._line = shortened(self.text, self.look.style, _MAX_TEXT_WIDTH)
        width = text_width(self._line, self.look.style) + 2 * self.look.padding
        width += (self.look.icon_size + 6) * bool(self.icon) + _ICON_ROOM * bool(self.trailing)
        width += _KEY_ROOM * bool(self.key)
        width += text_width(self.count, CAPTION_BOLD) + 8 * bool(self.count)
        self.size_hint_min_x = self.width = dp(round(width) if self.text else TARGET)
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        look = self.look
        if self.disabled:
            fill: Role | None = "surface" if look.fill else None
            border: Role | None = "divider" if look.fill else None
            look = replace(look, fill=fill, border=border, ink="outline", icon_ink=None)
        if look.fill:
            painter.fill(box, look.fill, look.radius)
        if self.pressed or self.hovered:
            painter.fill(box, look.ink, look.radius, opacity=0.16 if self.pressed else 0.07)
        if look.border:
            painter.outline(box, look.border, look.radius)
        if self.text:
            self._paint_parts(painter, box, look)
        elif self.icon:
            painter.icon(self.icon, *box.centre, look.ink)
        if self.focused:
            painter.focus_ring(box, look.radius)

    def _paint_parts(self, painter: Painter, box: Box, look: Look) -> None:
        x, middle = float(look.padding), box.height / 2
        if look.centred:
            x += (box.width - to_dp(self.size_hint_min_x)) / 2
        if self.icon:
            size = look.icon_size
            painter.icon(self.icon, x + size / 2 - 1, middle, look.icon_ink or look.ink, size)
            x += size + 6
        width = painter.text(self._line, x, middle, look.style, look.ink)
        if look.underlined:
            painter.fill(Box(x, middle + 8, width, 1), look.ink)
        painter.text(self.count, x + width + 8, middle, CAPTION_BOLD, "muted")
        if self.key:
            painter.key_cap(self.key, x + width + 12, middle, look.ink)
        if self.trailing:
            painter.icon(self.trailing, box.right - look.padding - 9, middle, look.ink, size=22)


def filter_chip(icon: str, text: str, remove: Job) -> Button:
    return Button(text, remove, icon=icon, trailing="close", look=FILTER)


def zoom_buttons(surface: PanZoom, fit_icon: str) -> Column:
    return Column(
        Button("", lambda: surface.zoom_smoothly(1), icon="plus"),
        Button("", lambda: surface.zoom_smoothly(-1), icon="minus"),
        Button("", surface.fit, icon=fit_icon),
        spacing=dp(8),
        fit="width height",
    )
