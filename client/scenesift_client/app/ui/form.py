"""The parts of a form: labelled fields with their errors, and the buttons that end it."""

from collections.abc import Callable
from typing import TypeVar

from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui.base import Column, Paragraph, Row
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD

T = TypeVar("T")


class Field(Column):
    def __init__(
        self, label: str, submit: Job, value: str = "", hint: str = "", lines: int = 1
    ) -> None:
        self.entry = TextBox(hint, submit, lambda _: self.complain(""), lines)
        self._error = Paragraph("", CAPTION, "no")
        heading = Paragraph(label, CAPTION_BOLD, "muted", max_lines=1)
        super().__init__(
            heading, self.entry, self._error, spacing=dp(4), fit="height", pos_hint={"top": 1}
        )
        self.value = value

    @property
    def value(self) -> str:
        return str(self.entry.field.text)

    @value.setter
    def value(self, text: str) -> None:
        self.entry.field.text = text

    def complain(self, message: str) -> None:
        self._error.text = message

    def read(self, parse: Callable[[str], T]) -> T:
        """Parse the text. A ValueError is shown under the field, and passed on."""
        try:
            return parse(self.value)
        except ValueError as error:
            self.complain(str(error))
            raise


def form(*rows: Widget) -> Column:
    return Column(*rows, spacing=dp(12), padding=[0, 0, dp(8), dp(4)], fit="height")


def side_by_side(*widgets: Widget | None) -> Row:
    """None is a gap that takes the spare room."""
    return Row(*(widget or Widget() for widget in widgets), spacing=dp(8), fit="height")
