"""Lays out one photo with what is known about it, and gives it its keys."""

import time
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.properties import BooleanProperty, NumericProperty

from scenesift_client.app.photo.details import Details
from scenesift_client.app.photo.frames import FrameButtons
from scenesift_client.app.photo.keywords import Keywords
from scenesift_client.app.photo.marks import Marks
from scenesift_client.app.photo.picture import Picture
from scenesift_client.app.photo.question import QuestionCard
from scenesift_client.app.photo.verdict_bar import VerdictBar
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo.keywords import KeywordsState
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import photo_title
from scenesift_client.app.ui.answers import ANSWER_KEYS
from scenesift_client.app.ui.base import Column, Label, Painted, Row, Rule
from scenesift_client.app.ui.controls import Button
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.scroller import ScrollPane
from scenesift_client.app.ui.text import BODY, HEADING, text_width
from scenesift_client.app.ui.textures import Textures
from scenesift_client.app.ui.verdicts import VERDICT_KEYS, paint_cover

_SIDE_WIDTH = 431
_TALL = 1000


class Cover(Painted):
    gone: bool = BooleanProperty(False)
    unsent: bool = BooleanProperty(False)
    frames: int = NumericProperty(1)

    def __init__(self) -> None:
        super().__init__()
        self.bind(gone=self.repaint, unsent=self.repaint, frames=self.repaint)

    def paint(self, painter: Painter, box: Box) -> None:
        paint_cover(painter, box, gone=self.gone, unsent=self.unsent, frames=self.frames)


class PhotoScreen(Column):
    def __init__(self, state: AppState, pictures: Textures) -> None:
        self._state, self._viewer = state, state.viewer
        self._title = Label("", HEADING)
        self._position = Label("", BODY, "muted", snug=True)
        self._previous = Button("", partial(state.viewer.step, -1), icon="chevron_left")
        self._next = Button("", partial(state.viewer.step, 1), icon="chevron_right")
        self._heading = Row(spacing=dp(12))
        header = Row(
            Button("Results", state.viewer.close, icon="arrow_left"),
            self._heading,
            self._position,
            Row(self._previous, self._next, spacing=dp(8), fit="width"),
            spacing=dp(16),
            background="surface",
            padding=(dp(16), dp(12)),
            fit="height",
        )
        self._frames = FrameButtons(state)
        self.picture, self._cover = Picture(pictures, self._frames), Cover()
        self.details, self._verdicts = Details(state, pictures), VerdictBar(state)
        self.marks = Marks(state.viewer)
        self._actions = Column(Rule(), self._verdicts, fit="height")
        self._asking: tuple[KeywordsState, bool] | None = None
        self._panels: list[QuestionCard | Keywords] = []
        self._cards = Column(padding=dp(16), spacing=dp(12), fit="height")
        self._scrolled = Column(fit="height")
        self._side = ScrollPane(self._scrolled)
        self._rules = {True: Rule(), False: Rule(upright=True)}
        self._main, self._body = Column(), Row()
        super().__init__(header, Rule(), self._body)

    def update(self, *, narrow: bool) -> None:
        viewer = self._viewer
        if not ((results := viewer.results) and (photo := viewer.photo) and viewer.keywords):
            return
        self._arrange(narrow=narrow)
        self._position.text = f"{results.number(viewer.index):,} of {results.total:,}"
        self._previous.disabled = not viewer.can_step(-1)
        self._next.disabled = not viewer.can_step(1)
        self._verdicts.update()
        self._cover.gone, self._cover.frames = results.verdicts.is_gone(photo), photo.stack_size
        self._cover.unsent = results.verdicts.is_unsent(photo)
        following = results.photos[viewer.index + 1 : viewer.index + 2]
        neighbours = [other for other in following if not results.verdicts.hides(other)]
        self.picture.offline = self._state.server.offline
        self.picture.present(None if viewer.hidden else photo, neighbours)
        may_edit = self._state.account.may_edit
        if (viewer.keywords, may_edit) != self._asking:
            self._asking = viewer.keywords, may_edit
            keywords = Keywords(viewer.keywords, editable=may_edit)
            self._panels = [QuestionCard(viewer.keywords), keywords] if may_edit else [keywords]
            self._side.jump_to(0)
        self._title.text = photo_title(photo)
        self._frames.present(photo)
        self.details.present(photo, editable=may_edit and not viewer.hidden)
        self._title.size_hint_max_x = dp(text_width(self._title.text, HEADING) + 2)
        self._heading.show(self._title, self.details.pencils.get("text"))
        for panel in self._panels:
            panel.update()
        self.marks.present(photo, editable=may_edit)
        marks = self.marks if self.marks.children else None
        self._cards.show(*(() if viewer.hidden else (marks, *self._panels)))

    def enter(self) -> None:
        self.picture.fit()
        focus.stop_typing()

    def handle_key(self, key: str) -> bool:
        viewer = self._viewer
        if key in ("left", "right"):
            viewer.step(1 if key == "right" else -1)
        elif key == "escape":
            viewer.close()
        elif key == "m":
            self._state.more_like_this()
        elif not self._state.account.may_edit:
            return self.picture.handle_zoom_key(key)
        elif key in VERDICT_KEYS:
            viewer.judge(VERDICT_KEYS[key])
        elif key in ANSWER_KEYS and viewer.keywords and not viewer.hidden:
            viewer.keywords.answer(ANSWER_KEYS[key], time.monotonic())
        elif key == "z":
            viewer.undo()
        else:
            return self.picture.handle_zoom_key(key)
        return True

    def _arrange(self, *, narrow: bool) -> None:
        rule, picture = self._rules[narrow], self._cover if self._viewer.hidden else self.picture
        # A small window has no room to keep the details in view.
        small = narrow and Window.height < dp(_TALL)
        self._scrolled.show(self._cards, self.details if small else None)
        if narrow:
            self._side.size_hint = 1, 0.9
            self._main.show(
                picture, None if small else self.details, rule, self._side, self._actions
            )
            self._body.show(self._main)
        else:
            self._side.size_hint, self._side.width = (None, 1), dp(_SIDE_WIDTH)
            self._main.show(picture, self.details, self._actions)
            self._body.show(self._main, rule, self._side)
