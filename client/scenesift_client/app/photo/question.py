"""The card that asks about the open photo."""

from dataclasses import replace

from kivy.metrics import dp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo.keywords import QUESTIONS_PER_ROUND, KeywordsState
from scenesift_client.app.state.teach.answers import Answer
from scenesift_client.app.ui.answers import answer_buttons, paint_answer
from scenesift_client.app.ui.base import Column, Painted, Row
from scenesift_client.app.ui.controls import ACTION, OUTLINED, TARGET, Button
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.question import QuestionText
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD
from scenesift_client.app.ui.theme import Role

_BUTTON = replace(OUTLINED, centred=True, padding=8)
_INKS: dict[bool | None, Role] = {True: "yes", False: "no", None: "muted"}


class Steps(Painted):
    def __init__(self) -> None:
        super().__init__(size_hint_y=None, height=dp(20))
        self.text, self._reached, self._total = "", 0, 0

    def present(self, text: str, reached: int, total: int) -> None:
        if (text, reached, total) != (self.text, self._reached, self._total):
            self.text, self._reached, self._total = text, reached, total
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        painter.text(self.text, 0, box.height / 2, CAPTION_BOLD, "primary")
        for step in range(self._total):
            pill = Box(box.right - 32 * (self._total - step) + 4, box.height / 2 - 4, 28, 8)
            painter.fill(pill, "primary" if step < self._reached else "surface", radius=4)
            painter.outline(pill, "primary", radius=4)


class LastAnswer(Painted):
    def __init__(self) -> None:
        super().__init__()
        self._answer: Answer | None = None

    def present(self, answer: Answer | None) -> None:
        if answer is not self._answer:
            self._answer = answer
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        if self._answer:
            painter.icon("check_circle", 9, box.height / 2, "yes", size=18)
            paint_answer(painter, box._replace(x=26, width=box.width - 26), self._answer)
        else:
            hint = "Your answers improve everyone’s searches."
            painter.text(hint, 0, box.height / 2, CAPTION, "muted", max_width=box.width)


class QuestionCard(Column):
    """It has one height whatever it says, so the keywords below never move."""

    def __init__(self, keywords: KeywordsState) -> None:
        self._keywords = keywords
        self._steps, self._text, self._last = Steps(), QuestionText(), LastAnswer()
        self._waiting = ProgressLine()
        self._answers = answer_buttons(keywords.answer)
        for present, button in self._answers.items():
            button.look = replace(_BUTTON, icon_ink=_INKS[present])
        self._more = Button("Ask me more", keywords.ask_more, look=_BUTTON, size_hint=(1, 1))
        self._undo = Button("Undo", keywords.undo, icon="undo", look=replace(ACTION, padding=4))
        self._buttons = Row(spacing=dp(8), size_hint_y=None, height=dp(64))
        self._footer = Row(spacing=dp(8), size_hint_y=None, height=dp(TARGET))
        super().__init__(
            self._steps,
            Column(self._text, self._waiting, fit="height"),
            self._buttons,
            self._footer,
            padding=[dp(16), dp(14), dp(16), dp(6)],
            spacing=dp(4),
            fit="height",
        )

    def update(self) -> None:
        keywords = self._keywords
        answered, question = keywords.answered_in_round, keywords.question
        change = keywords.last_change
        self._last.present(change)
        self._footer.show(self._last, self._undo if change else None)
        self._waiting.active = keywords.request.busy
        if keywords.request.busy and self._text.text:
            return
        finished = answered >= QUESTIONS_PER_ROUND
        if question:
            total = answered + len(keywords.questions)
            self._steps.present(f"Question {answered + 1} of {total}", answered + 1, total)
            self._text.text = question.text
        else:
            self._steps.present(
                f"{answered} answered" if answered else "Questions", *[answered] * 2
            )
            if keywords.scores and not keywords.request.error:
                self._text.text = "Thank you" if finished else "Nothing more to ask"
        for button in self._answers.values():
            button.disabled = question is None
        self._buttons.show(*([self._more] if finished else self._answers.values()))

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "tint", radius=12)
