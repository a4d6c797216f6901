"""The field that the query is typed into."""

import time

from kivy.metrics import dp, sp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.search.searching import SearchState
from scenesift_client.app.ui.controls import QUIET, TARGET, Button
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.painter import Painter

HEIGHT = 56


class SearchBox(TextBox):
    margin = 52

    def __init__(self, search: SearchState) -> None:
        super().__init__(
            "Search for anything in the photos",
            submit=lambda: search.submit(self.field.text),
            typed=lambda text: search.type(text, time.monotonic()),
        )
        self._search = search
        # The key that leads here is not text when the box already has the focus.
        self.field.input_filter = lambda text, _: (
            "" if text == "/" and not self.field.text else text
        )
        self._clear = Button("", self._start_over, icon="close", look=QUIET)
        self.height, self.field.font_size = dp(HEIGHT), sp(20)

    def update(self) -> None:
        self.field.text = self._search.text
        self.show(self.field, self._clear if self.field.text else None)

    def paint(self, painter: Painter, box: Box) -> None:
        super().paint(painter, box)
        painter.icon("magnify", 29, box.height / 2, "primary", size=26)

    def arrange(self, *_: object) -> None:
        super().arrange()
        self.place(self._clear, Box(self.box.right - self.margin, 4, TARGET, TARGET))

    def _start_over(self) -> None:
        self._search.submit("")
        focus.set(self)
