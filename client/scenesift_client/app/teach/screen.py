"""Lays out the question and the concepts, and gives them their keys."""

import time
from dataclasses import replace
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import capitalised
from scenesift_client.app.teach.concept_dialog import ConceptDialog
from scenesift_client.app.teach.concepts import ALL_CONCEPTS, ConceptList
from scenesift_client.app.teach.stage import Stage
from scenesift_client.app.ui.answers import ANSWER_KEYS
from scenesift_client.app.ui.base import Column, Label, Row, Rule
from scenesift_client.app.ui.controls import ACTION, Button
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.notices import Notice, ProgressLine, no_photos
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import CAPTION, HEADING
from scenesift_client.app.ui.textures import Textures

_SIDE_WIDTH = 375


class TeachScreen(Row):
    """In a narrow window the concepts move into a dialog, behind a button."""

    def __init__(self, state: AppState, pictures: Textures) -> None:
        super().__init__()
        self._state, self._teach = state, state.teach
        self.stage, self._progress = Stage(state.teach, pictures), ProgressLine()
        self.concepts = ConceptList(state, self._choose)
        self._dialog: Dialog | None = None
        new = partial(
            Button,
            "New concept",
            lambda: ConceptDialog(state.lessons, self._teach_new).open(),
            icon="plus",
            look=replace(ACTION, fill="surface", border="outline"),
        )
        self._chooser = Button("", self._open_concepts, trailing="menu_down")
        self._bar = Row(
            self._chooser,
            Widget(),
            new(),
            background="surface",
            padding=(dp(16), dp(8)),
            fit="height",
        )
        self._heading = Row(
            Label("Concepts", HEADING),
            Label("Estimated accuracy", CAPTION, "muted", snug=True),
            padding=(dp(20), 0),
            size_hint_y=None,
            height=dp(80),
        )
        wide_button = new(size_hint=(1, None), height=dp(56))
        self._foot = Row(wide_button, padding=[dp(20), dp(12), dp(20), dp(20)], fit="height")
        self._side = Column(background="surface", size_hint_x=None, width=dp(_SIDE_WIDTH))
        self._main, self._rule = Column(), Rule(upright=True)

    def update(self, *, narrow: bool) -> None:
        teach, notice = self._teach, self._notice()
        self._progress.active = not (teach.queue or notice)
        self._chooser.text = capitalised(teach.concept) or ALL_CONCEPTS
        self.stage.update(notice)
        self.concepts.update()
        self._main.show(self._bar if narrow else None, self._progress, self.stage)
        if not narrow:
            self._close_concepts()
            self.concepts.size_hint_y = 1
            self._side.show(self._heading, self.concepts, self._foot)
        self.show(self._main, *(() if narrow else (self._rule, self._side)))

    def enter(self) -> None:
        focus.set(None)

    def handle_key(self, key: str) -> bool:
        if key in ANSWER_KEYS:
            self._teach.answer(ANSWER_KEYS[key], time.monotonic())
        elif key == "z":
            self._teach.undo()
        elif key == "escape" and not focus.current:
            self._teach.leave()
        else:
            return self.stage.picture.handle_zoom_key(key)
        return True

    def _notice(self) -> Notice | None:
        teach, server = self._teach, self._state.server
        if teach.queue:
            return None
        if teach.request.error:
            return Notice("cloud_off_outline", "Questions could not be loaded")
        if not teach.exhausted:
            return None
        if server.working:
            return Notice("progress_upload", "Importing…", "Questions follow as photos are ready.")
        if server.status and not server.status.photos:
            return no_photos(self._state.start_adding)
        if teach.concept:
            others = [("Teach all concepts", partial(teach.limit_to, ""))]
            title = f"No more questions about {teach.concept}"
            return Notice("check_circle_outline", title, actions=others)
        return Notice("check_circle_outline", "No more questions", "New photos will bring more.")

    def _choose(self, concept: str) -> None:
        self._close_concepts()
        if concept != self._teach.concept:
            self._teach.limit_to(concept)

    def _teach_new(self, concept: str) -> None:
        self.concepts.jump_to(0)
        self._choose(concept)

    def _open_concepts(self) -> None:
        self.concepts.size_hint_y, self.concepts.height = None, Window.height - dp(160)
        self._dialog = Dialog("Concepts and their estimated accuracy", self.concepts)
        self._dialog.open(self.concepts.rows.get(self._teach.concept))

    def _close_concepts(self) -> None:
        if self._dialog and self._dialog.parent:
            self._dialog.close()
