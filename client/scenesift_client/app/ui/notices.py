"""Ways to say that something is wrong, missing or under way."""

from collections.abc import Sequence
from dataclasses import dataclass

from kivy.clock import Clock
from kivy.metrics import dp
from kivy.properties import BooleanProperty, StringProperty
from kivy.uix.anchorlayout import AnchorLayout

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.ui.base import Column, Painted, Paragraph, Row
from scenesift_client.app.ui.controls import FILLED, OUTLINED, Button, Look
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD, HEADING

PATIENCE_SECONDS = 0.2
_SWEEP_SECONDS = 1.2


class Banner(Row):
    text: str = StringProperty()

    def __init__(self, button_text: str, action: Job) -> None:
        message = Paragraph("", BODY_BOLD, "warning", max_lines=2)
        button = Button(button_text, action, look=Look(ink="warning"))
        padding = [dp(56), 0, dp(8), 0]
        super().__init__(message, button, background="warning_fill", fit="height", padding=padding)
        self.bind(text=message.setter("text"))

    def paint(self, painter: Painter, box: Box) -> None:
        super().paint(painter, box)
        painter.icon("alert_circle_outline", 30, box.height / 2, "warning")


class ProgressLine(Painted):
    """A thin moving line. Waits too short to notice do not show it."""

    active: bool = BooleanProperty(False)

    def __init__(self) -> None:
        super().__init__(size_hint_y=None, height=dp(3))
        self._seconds = 0.0
        self._moving = Clock.create_trigger(self._advance, 1 / 20, interval=True)

    def on_active(self, *_: object) -> None:
        self._seconds = 0
        self._moving() if self.active else self._moving.cancel()
        self.repaint()

    def _advance(self, elapsed_seconds: float) -> None:
        self._seconds += elapsed_seconds
        if not self.get_root_window():
            self.active = False
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        if self._seconds > PATIENCE_SECONDS:
            head = (self._seconds - PATIENCE_SECONDS) / _SWEEP_SECONDS % 1 * 1.4
            start, end = max(head - 0.4, 0) * box.width, min(head, 1) * box.width
            painter.fill(box, "tint")
            painter.fill(box._replace(x=start, width=end - start), "primary")


@dataclass(frozen=True)
class Notice:
    icon: str
    title: str
    detail: str = ""
    actions: Sequence[tuple[str, Job]] = ()


def no_photos(add: Job | None) -> Notice:
    """`add` is None for someone who may not add any."""
    actions = [("Add photos", add)] if add else []
    detail = "Drop a folder on this window, or choose one." if add else "Your team has added none."
    return Notice("image_multiple_outline", "No photos yet", detail, actions)


class Emblem(Painted):
    def __init__(self, icon: str) -> None:
        super().__init__(size_hint_y=None, height=dp(80))
        self._icon = icon

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(Box.around(*box.centre, 72, 72), "tint", radius=36)
        painter.icon(self._icon, *box.centre, "primary", size=36)


class EmptyState(Painted, AnchorLayout):
    """An icon, a sentence and the way onward, in the middle of an empty space."""

    def __init__(self) -> None:
        super().__init__(padding=dp(24))
        self.notice: Notice | None = None

    def tell(self, notice: Notice) -> None:
        if notice == self.notice:
            return
        self.notice = notice
        buttons = [
            Button(text, action, look=OUTLINED if number else FILLED)
            for number, (text, action) in enumerate(notice.actions)
        ]
        centred = {"center_x": 0.5}
        self.show(
            Column(
                Emblem(notice.icon),
                Paragraph(notice.title, HEADING, align=0.5),
                Paragraph(notice.detail, BODY, "muted", align=0.5),
                Row(*buttons, spacing=dp(8), padding=dp(8), fit="width height", pos_hint=centred),
                spacing=dp(8),
                fit="height",
            )
        )
