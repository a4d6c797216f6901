"""The panel of concepts that the photo most likely shows."""

from functools import partial

from kivy.animation import Animation
from kivy.metrics import dp
from kivy.properties import NumericProperty

from scenesift_client.app.photo.keyword_dialog import KeywordDialog
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo.keywords import KeywordsState
from scenesift_client.app.state.wording import answer_text, capitalised, percent
from scenesift_client.app.ui.base import Label, Panel, Row, Rule
from scenesift_client.app.ui.controls import ACTION, Button, Control
from scenesift_client.app.ui.overlay import open_menu
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION, CAPTION_BOLD, HEADING
from scenesift_client.app.ui.theme import Role

_BAR_WIDTH = 140
_SLIDE_SECONDS = 0.25
_CORRECTIONS = {True: "Yes, it shows this", False: "No, it does not", None: "Use the estimate"}


class KeywordRow(Control):
    level: float = NumericProperty(0)

    def __init__(self, keywords: KeywordsState, concept: str) -> None:
        super().__init__(self._offer_corrections, size_hint_y=None, height=dp(58))
        self.text, self.note = capitalised(concept), ""
        self._keywords, self._concept = keywords, concept
        self._label: bool | None = None
        self._before: float | None = None
        self.level = self._target = keywords.score(concept).probability
        self.fbind("level", self.repaint)

    def update(self) -> None:
        keywords, concept = self._keywords, self._concept
        label, now = keywords.label(concept), keywords.score(concept).probability
        before = keywords.before.get(concept)
        if label is not None:
            note = f"Confirmed by {'you' if keywords.is_mine(concept) else 'a person'}"
        elif before is None or percent(before) == percent(now):
            note, before = "Estimated", None
        else:
            note = f"{'Up' if now > before else 'Down'} from {percent(before)}"
        if (note, label) != (self.note, self._label):
            self.note, self._label, self._before = note, label, before
            self.repaint()
        if now != self._target:
            self._target = now
            Animation.cancel_all(self)
            Animation(level=now, duration=_SLIDE_SECONDS, transition="out_quad").start(self)

    def paint(self, painter: Painter, box: Box) -> None:
        middle, right = box.height / 2, box.right - 16
        bar = Box(right - 48 - _BAR_WIDTH, middle - 4, _BAR_WIDTH, 8)
        if self.pressed or self.hovered:
            painter.fill(box, "text", opacity=0.1 if self.pressed else 0.05)
        painter.fill(box._replace(height=1), "divider")
        painter.text(self.text, 16, middle - 9, BODY, max_width=bar.x - 24)
        if self._label is None:
            self._paint_estimate(painter, bar)
            painter.text(percent(self._target), right, middle, BODY_BOLD, align=1)
        else:
            colour: Role = "yes" if self._label else "no"
            icon = "account_check" if self._label else "account_remove"
            painter.text(self.note, 16, middle + 11, CAPTION, colour)
            width = painter.text(
                answer_text(self._label), right, middle, BODY_BOLD, colour, align=1
            )
            painter.icon(icon, right - width - 18, middle, colour)
        if self.focused:
            painter.focus_ring(box, 8)

    def _paint_estimate(self, painter: Painter, bar: Box) -> None:
        _, middle = bar.centre
        painter.bar(bar, self.level)
        if self._before is None:
            painter.text(self.note, 16, middle + 11, CAPTION, "muted")
            return
        arrow = "arrow_up_bold" if self._target > self._before else "arrow_down_bold"
        painter.icon(arrow, 23, middle + 11, "primary", size=14)
        painter.text(self.note, 34, middle + 11, CAPTION_BOLD, "primary")
        x = bar.x + bar.width * self._before
        painter.fill(Box.around(x, middle, 4, 16), "surface")
        painter.fill(Box.around(x, middle, 2, 16), "text")

    def _offer_corrections(self) -> None:
        correct = partial(self._keywords.correct, self._concept)
        choices = [
            (text, present is self._label, partial(correct, present))
            for present, text in _CORRECTIONS.items()
        ]
        open_menu(self, choices)


class Keywords(Panel):
    def __init__(self, keywords: KeywordsState, *, editable: bool) -> None:
        super().__init__(fit="height")
        self._keywords, self._editable = keywords, editable
        self._note = Label("", CAPTION, "muted", snug=True)
        title = Label("Keywords", HEADING)
        self._header = Row(title, self._note, padding=(dp(16), 0), size_hint_y=None, height=dp(53))
        self._rows: dict[str, KeywordRow] = {}
        add = Button(
            "Add a keyword",
            lambda: KeywordDialog(keywords).open(),
            icon="plus",
            look=ACTION,
            size_hint=(1, None),
        )
        self._footer = (Rule(), add)

    def update(self) -> None:
        keywords = self._keywords
        waiting = "" if keywords.scores is None else "Not analysed yet"
        self._note.text = "Tap one to correct it" * self._editable if keywords.scores else waiting
        self._rows = {
            concept: self._rows.get(concept) or KeywordRow(keywords, concept)
            for concept in keywords.listed
        }
        for row in self._rows.values():
            row.disabled = not self._editable
            row.update()
        footer = self._footer if keywords.unlisted and self._editable else ()
        self.show(self._header, *self._rows.values(), *footer)
