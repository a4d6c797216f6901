"""Menus and dialogs, which float above the screen and take all input until they close."""

from collections.abc import Sequence
from functools import partial

from kivy.core.window import Window
from kivy.input import MotionEvent
from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui.base import Label, Painted, Panel, Row
from scenesift_client.app.ui.controls import CHOSEN, PLAIN, QUIET, TARGET, Button
from scenesift_client.app.ui.focus import Focusable, focus
from scenesift_client.app.ui.gestures import is_press
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import HEADING

_WIDE_MENU = 280


class Overlay(Painted):
    """Shows a panel under `anchor`, or else in the middle. Esc or a tap outside closes it."""

    closes_on_tap_outside = True

    def __init__(self, panel: Panel, anchor: Widget | None = None) -> None:
        super().__init__()
        self._panel, self._anchor = panel, anchor
        self._opener = focus.current
        self.show(panel)
        panel.bind(size=self._place_panel)
        self.bind(size=self._place_panel)

    def open(self, first: Focusable | None = None) -> None:
        """Show it. If the keyboard opened it, `first` takes the focus."""
        by_keyboard = focus.current and not focus.typing
        Window.add_widget(self)
        self.update()
        focus.set(first if by_keyboard else None)

    def update(self) -> None:
        """Show the state, after any change to it."""

    def close(self) -> None:
        Window.remove_widget(self)
        focus.set(self._opener)

    def handle_key(self, key: str) -> bool:
        if key == "escape":
            self.close()
        return key == "escape"

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "backdrop", opacity=0.12 if self._anchor else 0.55)

    def on_touch_down(self, touch: MotionEvent) -> bool:
        if self._panel.collide_point(*touch.pos):
            super().on_touch_down(touch)
        elif is_press(touch) and self.closes_on_tap_outside:
            self.close()
        return True

    def _place_panel(self, *_: object) -> None:
        panel, anchor = self._panel, self._anchor
        if anchor:
            below = anchor.y - dp(4) - panel.height
            panel.pos = anchor.right - panel.width, below if below >= 0 else anchor.top + dp(4)
        else:
            self.align(panel, self.box, 0.5, 0.5)


def overlays() -> list[Overlay]:
    return [child for child in Window.children if isinstance(child, Overlay)]


def top_overlay() -> Overlay | None:
    return next(iter(overlays()), None)


class Dialog(Overlay):
    def __init__(
        self, title: str, *content: Widget, width: float = 480, typing: Focusable | None = None
    ) -> None:
        """`typing` is a text box that takes the focus however the dialog is opened."""
        self._typing = typing
        close = Button("", self.close, icon="close", look=QUIET)
        panel = Panel(
            Row(Label(title, HEADING), close, fit="height"),
            *content,
            padding=[dp(24), dp(12), dp(16), dp(16)],
            spacing=dp(4),
            fit="height",
            size_hint_x=None,
            width=min(dp(width), Window.width - dp(32)),
        )
        super().__init__(panel)

    def open(self, first: Focusable | None = None) -> None:
        super().open(first)
        if self._typing:
            focus.set(self._typing)


def open_menu(anchor: Widget, choices: Sequence[tuple[str, bool, Job]]) -> None:
    """Offer choices, each a label, whether it is the current one, and what it does."""

    def choose(action: Job) -> None:
        overlay.close()
        action()

    buttons = [
        Button(
            label,
            partial(choose, action),
            look=CHOSEN if current else PLAIN,
            trailing="check" if current else "",
            size_hint=(1, None),
        )
        for label, current, action in choices
    ]
    width = max(
        min(anchor.width, dp(_WIDE_MENU)), *(button.width + dp(TARGET) for button in buttons)
    )
    panel = Panel(*buttons, padding=dp(4), fit="height", size_hint_x=None, width=width)
    overlay = Overlay(panel, anchor)
    overlay.open(next((button for button in buttons if button.trailing), None))
