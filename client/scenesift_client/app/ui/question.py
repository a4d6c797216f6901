"""A question in large type."""

from kivy.metrics import dp
from kivy.properties import StringProperty

from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.base import Painted
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, HEADING, QUESTION, text_width, wrapped


class QuestionText(Painted):
    """A long question gets smaller type, not more room, so the buttons stay where they are."""

    text: str = StringProperty()

    def __init__(self) -> None:
        super().__init__(size_hint_y=None, height=dp(48))
        self.fbind("text", self.repaint)

    def paint(self, painter: Painter, box: Box) -> None:
        width = text_width(self.text, QUESTION)
        style = (
            QUESTION if width <= box.width else HEADING if width < 2.5 * box.width else BODY_BOLD
        )
        lines = wrapped(self.text, style, box.width, max_lines=2)
        for number, line in enumerate(lines):
            middle = box.height / 2 + (number - (len(lines) - 1) / 2) * (style.size + 3)
            painter.text(line, 0, middle, style)
