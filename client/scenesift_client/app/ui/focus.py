"""Which widget the keyboard talks to."""

from typing import Any

from kivy.properties import BooleanProperty
from kivy.uix.widget import Widget

from scenesift_client.app.ui.base import Painted


class Focusable(Painted):
    focused: bool = BooleanProperty(False)
    tab_stop = True
    takes_text = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fbind("focused", self.repaint)

    def handle_key(self, key: str) -> bool:
        """Act on a key, given by name or as its character, and say whether it was used."""
        return False


class Focus:
    def __init__(self) -> None:
        self._widget: Focusable | None = None

    @property
    def current(self) -> Focusable | None:
        widget = self._widget
        return widget if widget and widget.get_root_window() else None

    @property
    def typing(self) -> bool:
        return bool(self.current and self.current.takes_text)

    def set(self, widget: Focusable | None) -> None:
        previous, self._widget = self._widget, widget
        if previous and previous is not widget:
            previous.focused = False
        if widget:
            widget.focused = True
            holder = widget.parent
            while isinstance(holder, Painted):
                if reveal := getattr(holder, "reveal_child", None):
                    reveal(widget)
                holder = holder.parent

    def stop_typing(self) -> None:
        if self._widget and self._widget.takes_text:
            self.set(None)

    def step(self, scope: Widget, by: int) -> None:
        """Move to the next (1) or previous (-1) control within `scope`, going round."""
        stops = [
            widget
            for widget in scope.walk(restrict=True)
            if isinstance(widget, Focusable) and widget.tab_stop and not widget.disabled
        ][::by]
        if stops:
            following = stops.index(self._widget) + 1 if self._widget in stops else 0
            self.set(stops[following % len(stops)])


focus = Focus()
