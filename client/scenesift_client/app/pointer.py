"""Shows what the mouse is over: the control lights up, and the cursor changes shape."""

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.uix.widget import Widget

from scenesift_client.app.ui.base import Painted
from scenesift_client.app.ui.controls import Control


class Pointer:
    def __init__(self) -> None:
        self._hovered: Control | None = None
        self._cursor = "arrow"
        self._inside = False
        self._looking = Clock.create_trigger(self.look)
        self._handlers = {"mouse_pos": self._on_move, "on_cursor_leave": self._on_leave}
        Window.bind(**self._handlers)

    def close(self) -> None:
        Window.unbind(**self._handlers)

    def look(self, *_: object) -> None:
        """Check again. Widgets also move under a mouse that is lying still."""
        x, y = Window.mouse_pos
        widget = _topmost(Window.children, x, y) if self._inside else None
        control = widget if isinstance(widget, Control) and not widget.disabled else None
        if control is not self._hovered:
            for changed in filter(None, (self._hovered, control)):
                changed.hovered = changed is control
            self._hovered = control
        if control:
            control.hover_at(x, y)
        cursor = widget.cursor_at(x, y) if widget else "arrow"
        if cursor != self._cursor:
            self._cursor = cursor
            Window.set_system_cursor(cursor)

    def _on_move(self, *_: object) -> None:
        self._inside = True
        self._looking()

    def _on_leave(self, *_: object) -> None:
        self._inside = False
        self._looking()


def _topmost(widgets: list[Widget], x: float, y: float) -> Painted | None:
    for widget in widgets:
        if isinstance(widget, Painted) and widget.collide_point(x, y):
            return _topmost(widget.children, x, y) or widget
    return None
