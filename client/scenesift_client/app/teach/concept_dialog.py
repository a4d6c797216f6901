"""The form for a new concept."""

from collections.abc import Callable

from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.api import ClientError, Concept
from scenesift_client.app.state.teach.lessons import LessonsState
from scenesift_client.app.ui.base import Column, Paragraph, Row
from scenesift_client.app.ui.controls import FILLED, Button
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import BODY, CAPTION_BOLD

_FIELDS = {
    "Name": "downed power line",
    "Question (optional)": "Is a power line down?",
    "Synonyms, with commas between (optional)": "fallen cable, broken pole",
}


class ConceptDialog(Dialog):
    def __init__(self, lessons: LessonsState, added: Callable[[str], object]) -> None:
        self._lessons, self._added = lessons, added
        self.boxes = [TextBox(f"Such as: {hint}", self._submit) for hint in _FIELDS.values()]
        self._error = Paragraph("", BODY, "no")
        self._add = Button("Add and teach", self._submit, look=FILLED)
        fields = [
            Column(Paragraph(label, CAPTION_BOLD, "muted"), box, spacing=dp(4), fit="height")
            for label, box in zip(_FIELDS, self.boxes, strict=True)
        ]
        buttons = Row(
            Widget(), Button("Cancel", self.close), self._add, spacing=dp(8), fit="height"
        )
        padding = [0, 0, dp(8), dp(4)]
        form = Column(*fields, self._error, buttons, spacing=dp(12), padding=padding, fit="height")
        super().__init__("New concept", form, typing=self.boxes[0])

    def _submit(self) -> None:
        name, question, synonyms = (box.field.text for box in self.boxes)
        self._error.text, self._add.disabled = "", True
        self._lessons.add_concept(name, question, synonyms, self._finish, self._explain)

    def _finish(self, concept: Concept) -> None:
        if self.parent:
            self.close()
            self._added(concept.name)

    def _explain(self, error: ClientError) -> None:
        self._error.text, self._add.disabled = str(error), False
        if self.parent:
            focus.set(self.boxes[0])
