"""Lists in dialogs, whose entries have a name, a line of detail and perhaps buttons."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job, Latest
from scenesift_client.app.ui.base import Column, Paragraph
from scenesift_client.app.ui.controls import Button, Look
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.rows import Rows
from scenesift_client.app.ui.scroller import ScrollPane
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION, CAPTION_BOLD

_MAX_HEIGHT = 448
_ROOM_AROUND = 300


def _fitting(height: float) -> float:
    return float(min(height, dp(_MAX_HEIGHT), Window.height - dp(_ROOM_AROUND)))


class ShortList(ScrollPane):
    """Rows of widgets. It is as tall as they are, until it must scroll."""

    def __init__(self) -> None:
        self.rows = Column(spacing=dp(8), fit="height")
        super().__init__(self.rows, size_hint_y=None, height=0)
        self.rows.bind(height=self._measure)

    def _measure(self, *_: object) -> None:
        self.height = _fitting(self.rows.height)
        self.rows.padding = [0, 0, dp(20) * (self.height < self.rows.height), 0]


class Choice(NamedTuple):
    name: str
    detail: str
    action: Job
    current: bool = False
    warns: bool = False


class _Choices(Rows):
    def __init__(self, chosen: Callable[[Choice], object]) -> None:
        super().__init__(size_hint_y=None, height=0)
        self.choices: Sequence[Choice] = ()
        self._chosen = chosen

    def choose(self, row: int) -> None:
        self._chosen(self.choices[row])

    def paint_row(self, painter: Painter, box: Box, row: int) -> None:
        choice, (_, y), room = self.choices[row], box.centre, box.width - 52
        if choice.current:
            painter.fill(box.inset(2), "tint", radius=8)
            painter.icon("check", box.right - 22, y, "primary")
        painter.text(choice.name, 12, y - 10, BODY_BOLD, max_width=room)
        if choice.warns:
            painter.text(choice.detail, 12, y + 11, CAPTION_BOLD, "warning", max_width=room)
        else:
            painter.text(choice.detail, 12, y + 11, CAPTION, "muted", max_width=room)


class Chooser(Dialog):
    """Picks one of what may be thousands. Call `offer` when `request` has brought them."""

    def __init__(self, title: str, request: Latest, if_none: str) -> None:
        self._request, self._if_none = request, if_none
        self._all: Sequence[Choice] = ()
        self.list = _Choices(self._choose)
        self._find = TextBox("Find by name", lambda: None, lambda _: self._sift())
        self._progress, self._note = ProgressLine(), Paragraph("", BODY, "muted")
        self._form = form()
        super().__init__(title, self._progress, self._form, width=520)

    def offer(self, choices: Sequence[Choice]) -> None:
        self._all = choices
        self.list.height = _fitting(dp(len(choices) * self.list.row_height))
        self._sift()

    def update(self) -> None:
        request = self._request
        self._progress.active = request.busy
        self._note.text = str(request.error or ("Loading…" if request.busy else self._if_none))
        long = dp(len(self._all) * self.list.row_height) > self.list.height
        self._form.show(self._find if long else None, self.list if self._all else self._note)

    def _sift(self) -> None:
        wanted = self._find.field.text.strip().casefold()
        self.list.choices = [choice for choice in self._all if wanted in choice.name.casefold()]
        self.list.cursor = 0
        self.list.recount(len(self.list.choices))

    def _choose(self, choice: Choice) -> None:
        self.close()
        choice.action()


def confirm(title: str, warning: str, verb: str, action: Job) -> None:
    """Ask before something that cannot be undone."""

    def go_on() -> None:
        dialog.close()
        action()

    buttons: Widget = side_by_side(
        None,
        Button("Cancel", lambda: dialog.close()),
        Button(verb, go_on, look=Look("no", ink="surface")),
    )
    dialog: Dialog = Dialog(title, form(Paragraph(warning), buttons))
    dialog.open()
