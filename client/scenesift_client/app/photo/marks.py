"""The team's marks on the open photo: Priority, with a note, and the damage grade."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kivy.metrics import dp

from scenesift_client.api import Photo
from scenesift_client.app.state.photo.viewer import PhotoState
from scenesift_client.app.state.wording import DAMAGE
from scenesift_client.app.ui.base import Panel, Paragraph, Row
from scenesift_client.app.ui.controls import ACTION, FILLED, OUTLINED, Button, Look
from scenesift_client.app.ui.form import Field, form, side_by_side
from scenesift_client.app.ui.marks import PRIORITY_ICON
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION_BOLD

_MAX_NOTE = 2000
_PRIORITY = Look("warning_fill", "warning", "warning")


def _note(text: str) -> str | None:
    if len(text := text.strip()) > _MAX_NOTE:
        raise ValueError(f"Type at most {_MAX_NOTE:,} characters")
    return text or None


class NoteDialog(Dialog):
    closes_on_tap_outside = False

    def __init__(self, note: str | None, changed: Callable[[str | None], object]) -> None:
        self._before, self._changed = note, changed
        self.note = Field("Everyone on the team sees it", self._save, note or "", lines=3)
        save = Button("Save", self._save, look=FILLED)
        rows = form(self.note, side_by_side(None, Button("Cancel", self.close), save))
        super().__init__("Why is it a priority?", rows, width=560, typing=self.note.entry)

    def _save(self) -> None:
        with suppress(ValueError):
            note = self.note.read(_note)
            self.close()
            if note != self._before:
                self._changed(note)


class Marks(Panel):
    """Tapping a lit button takes its mark off. Those who may not edit see the marks as words."""

    def __init__(self, viewer: PhotoState) -> None:
        super().__init__(padding=(dp(16), dp(12)), spacing=dp(8), fit="height")
        self._viewer = viewer
        self._priority = Button("", lambda: None)
        self._pencil = Button("", self._edit_note, icon="pencil_outline", look=ACTION)
        self._top = side_by_side()
        self._note = Paragraph("", BODY, max_lines=12)
        self._grades = {
            grade: Button(grade.capitalize(), lambda: None, size_hint_x=1) for grade in DAMAGE
        }
        self._scale = Row(*self._grades.values(), spacing=dp(4), fit="height")
        self._heading = Paragraph("", CAPTION_BOLD, "muted")
        self._unsent = Paragraph("Not sent to the team yet", CAPTION_BOLD, "warning")
        self._words = Paragraph("", BODY_BOLD, "warning")

    def present(self, photo: Photo, *, editable: bool) -> None:
        """It has no children when there is nothing to show."""
        self._note.text = photo.priority_note or ""
        note = self._note if photo.priority_note else None
        if not editable:
            words = ("Priority" if photo.priority else "", photo.damage and DAMAGE[photo.damage])
            self._words.text = " · ".join(filter(None, words))
            self.show(self._words if self._words.text else None, note)
            return
        self._priority.text = "Priority" if photo.priority else "Mark as priority"
        self._priority.icon = PRIORITY_ICON if photo.priority else f"{PRIORITY_ICON}_outline"
        self._priority.look = _PRIORITY if photo.priority else OUTLINED
        self._priority.action = partial(self._viewer.mark, priority=not photo.priority)
        self._pencil.text = "Edit the note" if note else "Add a note"
        self._top.show(self._priority, self._pencil if photo.priority or note else None)
        self._heading.text = f"Damage: {photo.damage or 'not graded'}"
        for grade, button in self._grades.items():
            chosen = grade == photo.damage
            button.look = replace(FILLED if chosen else OUTLINED, padding=6, centred=True)
            button.action = partial(self._viewer.mark, damage=None if chosen else grade)
        unsent = self._unsent if self._viewer.marks_held_up else None
        self.show(self._top, note, self._heading, self._scale, unsent)

    def _edit_note(self) -> None:
        if photo := self._viewer.photo:
            NoteDialog(
                photo.priority_note, lambda note: self._viewer.mark(priority_note=note)
            ).open()
