"""Picks a concept that the photo shows, among those that its panel does not list."""

from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.app.state.photo.keywords import KeywordsState
from scenesift_client.app.state.wording import capitalised
from scenesift_client.app.ui.base import Column, Paragraph
from scenesift_client.app.ui.controls import PLAIN, Button
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.scroller import ScrollPane
from scenesift_client.app.ui.text import BODY


class KeywordDialog(Dialog):
    def __init__(self, keywords: KeywordsState) -> None:
        self._keywords = keywords
        self._buttons = {
            concept: Button(
                capitalised(concept), partial(self._add, concept), look=PLAIN, size_hint=(1, None)
            )
            for concept in keywords.unlisted
        }
        self._matching: list[str] = []
        self._box = TextBox("Type to narrow the list", self._add_first, self._narrow)
        self._list = Column(padding=[0, dp(8), dp(16), 0], fit="height")
        self._none = Paragraph("No other concept has that name. Add one in Teach.", BODY, "muted")
        height = min(dp(344), Window.height - dp(200))
        pane = ScrollPane(self._list, size_hint_y=None, height=height)
        super().__init__("What else does it show?", self._box, pane, typing=self._box)
        self._narrow("")

    def _narrow(self, text: str) -> None:
        wanted = text.strip().casefold()
        self._matching = [concept for concept in self._buttons if wanted in concept.casefold()]
        self._matching.sort(key=lambda concept: not concept.casefold().startswith(wanted))
        self._list.show(*[self._buttons[concept] for concept in self._matching] or [self._none])

    def _add_first(self) -> None:
        if self._matching and self._box.field.text.strip():
            self._add(self._matching[0])

    def _add(self, concept: str) -> None:
        self.close()
        self._keywords.correct(concept, present=True)
