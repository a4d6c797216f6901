"""Lays out one photo with what is known about it, and gives it its keys."""

from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.api import Photo
from scenesift_client.app.photo.details import Details
from scenesift_client.app.photo.keywords import Keywords
from scenesift_client.app.photo.picture import Picture
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import photo_title
from scenesift_client.app.ui.base import Column, Label, Row, Rule
from scenesift_client.app.ui.controls import FILLED, Button
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.scroller import ScrollPane
from scenesift_client.app.ui.text import BODY, HEADING
from scenesift_client.app.ui.textures import Textures

_SIDE_WIDTH = 431


class PhotoScreen(Column):
    def __init__(self, state: AppState, pictures: Textures) -> None:
        self._state, self._viewer = state, state.viewer
        self._photo: Photo | None = None
        self._title = Label("", HEADING)
        self._position = Label("", BODY, "muted", snug=True)
        self._previous = Button("", partial(state.viewer.step, -1), icon="chevron_left")
        self._next = Button("", partial(state.viewer.step, 1), icon="chevron_right")
        bar = partial(Row, background="surface", padding=(dp(16), dp(12)), fit="height")
        header = bar(
            Button("Results", state.viewer.close, icon="arrow_left"),
            self._title,
            self._position,
            Row(self._previous, self._next, spacing=dp(8), fit="width"),
            spacing=dp(16),
        )
        self.picture = Picture(pictures)
        self._details = Details()
        similar = Button(
            "More like this",
            state.more_like_this,
            icon="image_search_outline",
            look=FILLED,
            height=dp(56),
        )
        self._actions = Column(Rule(), bar(Widget(), similar), fit="height")
        self._keywords = Keywords(state.viewer)
        self._side = ScrollPane(Column(self._keywords, padding=dp(16), fit="height"))
        self._rules = {True: Rule(), False: Rule(upright=True)}
        self._main, self._body = Column(), Row()
        super().__init__(header, Rule(), self._body)

    def update(self, *, narrow: bool) -> None:
        viewer, rule = self._viewer, self._rules[narrow]
        if narrow:
            self._side.size_hint = 1, 0.7
            self._main.show(self.picture, self._details, rule, self._side, self._actions)
            self._body.show(self._main)
        else:
            self._side.size_hint, self._side.width = (None, 1), dp(_SIDE_WIDTH)
            self._main.show(self.picture, self._details, self._actions)
            self._body.show(self._main, rule, self._side)
        if not (viewer.results and (photo := viewer.photo)):
            return
        self._position.text = f"{viewer.index + 1:,} of {viewer.results.total:,}"
        self._previous.disabled = not viewer.can_step(-1)
        self._next.disabled = not viewer.can_step(1)
        self._keywords.update()
        if photo != self._photo:
            self._photo = photo
            self._title.text = photo_title(photo)
            self._details.present(photo)
            self.picture.present(photo, viewer.results.photos[viewer.index + 1 : viewer.index + 2])

    def enter(self) -> None:
        self.picture.fit()
        focus.stop_typing()

    def handle_key(self, key: str) -> bool:
        if key in ("left", "right"):
            self._viewer.step(1 if key == "right" else -1)
        elif key == "escape":
            self._viewer.close()
        elif key == "m":
            self._state.more_like_this()
        else:
            return self.picture.handle_zoom_key(key)
        return True
