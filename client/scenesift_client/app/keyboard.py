"""Sends each key to the focused widget, then to the screen or the open dialog."""

from kivy.core.window import Keyboard as KivyKeyboard
from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.app.account.connect import ConnectScreen
from scenesift_client.app.shell import Shell
from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.base import Painted
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.overlay import Dialog, top_overlay
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY

SHORTCUTS = (
    (("/",), "Go to the search box"),
    (("Tab",), "Next control; with Shift, the previous"),
    (("Arrows",), "Move among photos, or pan the map"),
    (("Enter",), "Open, or choose the map’s middle pin"),
    (("Esc",), "Go back"),
    (("1", "2", "3", "F"), "Higher, Lower, Not this, Flag: hide"),
    (("Y", "N", "S"), "Yes, No, Not sure"),
    (("Z",), "Undo"),
    (("R",), "Re-rank"),
    (("M",), "More like this"),
    (("+", "−", "0"), "Zoom in, zoom out, fit"),
    (("?",), "Show this list"),
)

_NAMED = ("tab", "enter", "escape", "spacebar", "left", "right", "up", "down")
_PAGING = ("pageup", "pagedown", "home", "end")
_KEY_NAMES = {KivyKeyboard.keycodes[name]: name for name in _NAMED + _PAGING} | {
    KivyKeyboard.keycodes["numpadenter"]: "enter"
}
_FOCUS_STEPS = {"left": -1, "up": -1, "right": 1, "down": 1}
_ROW_HEIGHT = 38


class ShortcutList(Painted):
    def paint(self, painter: Painter, box: Box) -> None:
        for row, (keys, meaning) in enumerate(SHORTCUTS):
            x, y = 0.0, (row + 0.5) * _ROW_HEIGHT
            for key in keys:
                x += painter.key_cap(key, x, y, "muted") + 4
            painter.text(meaning, 144, y, BODY)


class Keyboard:
    def __init__(self, shell: Shell | ConnectScreen) -> None:
        self._shell = shell
        self._handlers = {
            "on_key_down": self._on_key,
            # Symbols arrive as text, so that they work on every keyboard layout.
            "on_textinput": self._on_text,
            "on_touch_down": self._on_touch,
        }
        Window.bind(**self._handlers)

    def close(self) -> None:
        focus.set(None)
        Window.unbind(**self._handlers)

    def _on_touch(self, *_: object) -> None:
        if not focus.typing:
            focus.set(None)

    def _on_text(self, _: object, text: str) -> bool:
        if focus.typing:
            return False
        self._press(text.lower())
        return True

    def _on_key(self, _: object, code: int, _scan: int, _text: str, modifiers: list[str]) -> bool:
        key = _KEY_NAMES.get(code)
        if key is None or (focus.typing and key not in ("tab", "escape", "down")):
            return False
        if key == "tab":
            focus.step(top_overlay() or self._shell, -1 if "shift" in modifiers else 1)
        else:
            self._press(key)
        return True

    def _press(self, key: str) -> None:
        overlay = top_overlay()
        for receiver in (focus.current, overlay or self._shell.screen):
            if receiver and receiver.handle_key(key):
                return
        if key == "/" and not overlay and isinstance(self._shell, Shell):
            self._shell.go_to_search_box()
        elif key in _FOCUS_STEPS:
            focus.step(overlay or self._shell, _FOCUS_STEPS[key])
        elif key == "escape":
            focus.set(None)
        elif key == "?" and not overlay:
            height = dp(len(SHORTCUTS) * _ROW_HEIGHT)
            Dialog("Keyboard shortcuts", ShortcutList(size_hint_y=None, height=height)).open()
