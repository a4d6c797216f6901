"""The panel of concepts that the photo most likely shows."""

from kivy.metrics import dp

from scenesift_client.api import ConceptScore
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo import PhotoState
from scenesift_client.app.state.wording import capitalised
from scenesift_client.app.ui.base import Label, Painted, Panel, Row
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION, HEADING
from scenesift_client.app.ui.theme import Role

_SHOWN = 10
_BAR_WIDTH = 140


class KeywordRow(Painted):
    def __init__(self, score: ConceptScore) -> None:
        super().__init__(size_hint_y=None, height=dp(58))
        self.score, self.text = score, capitalised(score.concept)

    def paint(self, painter: Painter, box: Box) -> None:
        score, middle, right = self.score, box.height / 2, box.right - 16
        bar = Box(right - 48 - _BAR_WIDTH, middle - 4, _BAR_WIDTH, 8)
        painter.fill(box._replace(height=1), "divider")
        painter.text(self.text, 16, middle - 9, BODY, max_width=bar.x - 24)
        if score.confirmed:
            present = score.probability >= 0.5
            colour: Role = "yes" if present else "no"
            answer, icon = ("Yes", "account_check") if present else ("No", "account_remove")
            painter.text("Confirmed by a person", 16, middle + 11, CAPTION, colour)
            width = painter.text(answer, right, middle, BODY_BOLD, colour, align=1)
            painter.icon(icon, right - width - 18, middle, colour)
        else:
            painter.text("Estimated", 16, middle + 11, CAPTION, "muted")
            painter.bar(bar, score.probability)
            # Only a person's answer is certain, so an estimate never rounds up to 100%.
            painter.text(f"{min(score.probability, 0.99):.0%}", right, middle, BODY_BOLD, align=1)


class Keywords(Panel):
    def __init__(self, viewer: PhotoState) -> None:
        super().__init__(fit="height")
        self._viewer = viewer
        self._note = Label("", CAPTION, "muted", snug=True)
        title = Label("Keywords", HEADING)
        self._header = Row(title, self._note, padding=(dp(16), 0), size_hint_y=None, height=dp(53))
        self._shown: list[ConceptScore] | None = None
        self.show(self._header)

    def update(self) -> None:
        concepts = self._viewer.concepts
        self._note.text = "Not analysed yet" if concepts == [] else ""
        if concepts != self._shown:
            self._shown = concepts
            self.show(self._header, *map(KeywordRow, (concepts or [])[:_SHOWN]))
