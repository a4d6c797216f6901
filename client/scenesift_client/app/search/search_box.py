"""The field that the query is typed into."""

import time

from kivy.input import MotionEvent
from kivy.metrics import dp, sp
from kivy.uix.textinput import TextInput

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.search import SearchState
from scenesift_client.app.ui import theme
from scenesift_client.app.ui.controls import QUIET, TARGET, Button
from scenesift_client.app.ui.focus import Focusable, focus
from scenesift_client.app.ui.fonts import one_font_for
from scenesift_client.app.ui.gestures import is_press
from scenesift_client.app.ui.painter import Painter

HEIGHT = 56


class SearchBox(Focusable):
    takes_text = True

    def __init__(self, search: SearchState) -> None:
        super().__init__(size_hint_y=None, height=dp(HEIGHT))
        self._search = search
        self.field = TextInput(
            hint_text="Search for anything in the photos",
            font_size=sp(20),
            multiline=False,
            text_validate_unfocus=False,
            background_color=(0, 0, 0, 0),
            cursor_width=dp(2),
            padding=0,
        )
        self._clear = Button("", self._start_over, icon="close", look=QUIET)
        self.field.bind(
            text=self._on_typed,
            focus=self._on_field_focus,
            line_height=self._arrange,
            on_text_validate=lambda _: search.submit(self.field.text),
        )
        self.bind(pos=self._arrange, size=self._arrange)

    def update(self) -> None:
        self.field.text = self._search.text
        self.show(self.field, self._clear if self.field.text else None)

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "surface", radius=12)
        painter.outline(box, "primary" if self.focused else "outline", 12, 2 if self.focused else 1)
        painter.icon("magnify", 29, box.height / 2, "primary", size=26)
        self.field.foreground_color = theme.rgba("text")
        self.field.hint_text_color = theme.rgba("muted")
        self.field.cursor_color = theme.rgba("primary")
        self.field.selection_color = theme.rgba("primary", 0.3)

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
        self.field.font_name = one_font_for(text)
        self._search.type(text, time.monotonic())

    def _start_over(self) -> None:
        self._search.submit("")
        focus.set(self)

    def _arrange(self, *_: object) -> None:
        box = self.box
        self.place(self.field, Box(52, 0, max(box.width - 108, 1), box.height))
        self.place(self._clear, Box(box.right - 52, 4, TARGET, TARGET))
        self.field.padding = [0, round((self.height - self.field.line_height) / 2), 0, 0]
