"""The three answers to a question, and the line that recalls the last."""

import time
from collections.abc import Callable
from functools import partial

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.teach.answers import Answer
from scenesift_client.app.state.wording import answer_text
from scenesift_client.app.ui.controls import Button
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD, text_width

ANSWER_KEYS = {"y": True, "n": False, "s": None}
_ICONS = {True: "check_bold", False: "close_thick", None: "help"}


def answer_buttons(answer: Callable[[bool | None, float], object]) -> dict[bool | None, Button]:
    def tap(present: bool | None) -> None:
        answer(present, time.monotonic())

    return {
        present: Button(answer_text(present), partial(tap, present), icon=icon, size_hint=(1, 1))
        for present, icon in _ICONS.items()
    }


def paint_answer(painter: Painter, line: Box, answer: Answer) -> None:
    """Write the question, shortened if need be, and its answer."""
    word, (_, middle) = answer.said, line.centre
    room = line.width - text_width(word, CAPTION_BOLD) - 5
    width = painter.text(answer.asked, line.x, middle, CAPTION, max_width=room)
    painter.text(word, line.x + width + 5, middle, CAPTION_BOLD)
