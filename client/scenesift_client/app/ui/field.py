"""A field for text."""

from collections.abc import Callable
from functools import cache

from kivy.config import Config
from kivy.core.window import Keyboard, Window
from kivy.graphics.texture import Texture
from kivy.input import MotionEvent
from kivy.metrics import dp, sp
from kivy.uix.textinput import TextInput

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui import theme
from scenesift_client.app.ui.controls import TARGET
from scenesift_client.app.ui.focus import Focusable, focus
from scenesift_client.app.ui.fonts import one_script_for, shapeable
from scenesift_client.app.ui.gestures import is_press
from scenesift_client.app.ui.painter import Painter


@cache
def _lasting_keyboard() -> Keyboard:
    """Give one keyboard that is never released.

    Releasing one turns text events off: shortcuts would stop, and letters typed just after Tab
    would be lost. A tablet does release it, to put the keys on screen away.
    """
    return Window.request_keyboard(None, None)


class ShapedInput(TextInput):
    """Joins Arabic letters and sets them from the right, which Kivy does only for labels."""

    def _create_line_label(self, text: str, hint: bool = False) -> Texture:
        script = one_script_for(text)
        self._get_line_options().update(
            font_script_name=script.code, font_direction=script.direction
        )
        return super()._create_line_label(shapeable(text, script), hint)


class TextBox(Focusable):
    takes_text = True
    # The room left for other things at either end, in dp.
    margin = 14

    def __init__(
        self,
        hint: str,
        submit: Job,
        typed: Callable[[str], object] = lambda _: None,
        lines: int = 1,
    ) -> None:
        super().__init__(size_hint_y=None, height=dp(TARGET + 20 * (lines - 1)))
        self._typed = typed
        self.field = ShapedInput(
            hint_text=hint,
            font_size=sp(16),
            multiline=lines > 1,
            text_validate_unfocus=False,
            background_color=(0, 0, 0, 0),
            cursor_width=dp(2),
            padding=0,
        )
        if Config.getboolean("kivy", "desktop"):
            self.field.keyboard = _lasting_keyboard()
        self.field.bind(
            text=self._on_typed,
            focus=self._on_field_focus,
            line_height=self.arrange,
            on_text_validate=lambda _: submit(),
        )
        self.bind(pos=self.arrange, size=self.arrange)
        self.show(self.field)

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "surface", radius=12)
        painter.outline(box, "primary" if self.focused else "outline", 12, 2 if self.focused else 1)
        self.field.foreground_color = theme.rgba("text")
        self.field.hint_text_color = theme.rgba("muted")
        self.field.cursor_color = theme.rgba("primary")
        self.field.selection_color = theme.rgba("primary", 0.3)

    def arrange(self, *_: object) -> None:
        box = self.box
        self.place(self.field, Box(self.margin, 0, max(box.width - 2 * self.margin, 1), box.height))
        if self.field.multiline:
            self.field.padding = [0, dp(12)]
        else:
            self.field.padding = [0, round((self.height - self.field.line_height) / 2), 0, 0]

    def cursor_at(self, x: float, y: float) -> str:
        return "ibeam"

    def on_focused(self, *_: object) -> None:
        self.field.focus = self.focused

    def on_touch_down(self, touch: MotionEvent) -> bool:
        if not (self.collide_point(*touch.pos) and is_press(touch)):
            return False
        if not self.field.collide_point(*touch.pos):
            # Otherwise Kivy takes the focus from the field when this touch ends.
            TextInput.ignored_touch.append(touch)
        focus.set(self)
        super().on_touch_down(touch)
        return True

    def _on_field_focus(self, _: object, has_focus: bool) -> None:
        if not has_focus and self.focused:
            focus.set(None)

    def _on_typed(self, _: object, text: str) -> None:
        self.field.font_name = one_script_for(text).font
        self._typed(text)
