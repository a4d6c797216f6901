"""The question being asked: its photo, the answers, and what came before and comes next."""

from dataclasses import replace
from datetime import datetime

from kivy.metrics import dp

from scenesift_client.api import Photo
from scenesift_client.app.photo.picture import Picture
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.pictures.loading import photo_source
from scenesift_client.app.state.teach.teaching import ROUND, UP_NEXT, TeachState
from scenesift_client.app.state.wording import where_and_when
from scenesift_client.app.ui.answers import ANSWER_KEYS, answer_buttons, paint_answer
from scenesift_client.app.ui.base import Column, Painted, Paragraph, Row
from scenesift_client.app.ui.controls import OUTLINED, Button, Look
from scenesift_client.app.ui.notices import EmptyState, Notice
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.question import QuestionText
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD, HEADING, QUESTION, text_width
from scenesift_client.app.ui.textures import Textures

_REASONS = {
    "likely": "Chosen because it looks like a match",
    "unsure": "Chosen because SceneSift is unsure about this one",
    "different": "Chosen because it is unlike those answered so far",
}
_LOOKS = {True: Look("yes", ink="surface"), False: Look("no", ink="surface"), None: OUTLINED}
_THUMBNAIL_WIDTH, _THUMBNAIL_GAP = 84, 8
_LAST_ANSWER_ROOM = 250
# In a smaller space the buttons shrink, to leave the picture room.
_ROOMY_WIDTH, _ROOMY_HEIGHT = 760, 640


class RoundProgress(Painted):
    def __init__(self) -> None:
        super().__init__(size_hint_x=None)
        self.text, self._done = "", -1

    def present(self, done: int) -> None:
        if done != self._done:
            self.text, self._done = f"{done} of {ROUND}", done
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        y, finished = box.height / 2, self._done == ROUND
        painter.text(self.text, 0, y - 10, CAPTION_BOLD)
        note = "round done" if finished else "this round"
        painter.text(note, box.right, y - 10, CAPTION, "yes" if finished else "muted", align=1)
        painter.bar(Box(0, y + 7, box.width, 8), self._done / ROUND)


class FramedPicture(Picture):
    def paint(self, painter: Painter, box: Box) -> None:
        super().paint(painter, box)
        if self.photo and (text := where_and_when(self.photo, datetime.now().astimezone())):
            width = min(text_width(text, CAPTION_BOLD), box.width / 2)
            badge = Box(16, box.bottom - 44, width + 40, 28)
            icon = "clock_outline" if self.photo.latitude is None else "map_marker_outline"
            painter.fill(badge, "navigation", radius=8)
            painter.icon(icon, badge.x + 16, badge.centre[1], "white", size=18)
            painter.text(
                text, badge.x + 30, badge.centre[1], CAPTION_BOLD, "white", max_width=width
            )
        painter.round_off(box, "background", 12)


class Trail(Painted):
    """The last answer, and as many of the coming photos as fit."""

    def __init__(self, teach: TeachState, pictures: Textures) -> None:
        super().__init__()
        self._teach, self._pictures = teach, pictures
        self._shown: object = None
        self._coming: list[Photo] = []

    def update(self) -> None:
        self._coming = [prompt.photo for prompt in self._teach.queue[1:]]
        if (shown := (self._coming, self._teach.answers[-1:])) != self._shown:
            self._shown = shown
            sources = [photo_source(photo, "thumbnail") for photo in self._coming]
            self._pictures.want("up next", sources, self.repaint)
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        step, middle = _THUMBNAIL_WIDTH + _THUMBNAIL_GAP, box.height / 2
        slots = min(int((box.width - _LAST_ANSWER_ROOM) // step), UP_NEXT)
        left = box.right - max(slots, 0) * step + _THUMBNAIL_GAP
        for slot, photo in enumerate(self._coming[: max(slots, 0)]):
            frame = Box(left + slot * step, 0, _THUMBNAIL_WIDTH, box.height)
            if texture := self._pictures.get(photo_source(photo, "thumbnail")):
                painter.cover(texture, frame)
            else:
                painter.fill(frame, "divider")
            painter.round_off(frame, "background", 8)
        if slots > 0 and self._coming:
            left -= painter.text("Up next", left - 12, middle, CAPTION, "muted", align=1) + 12
        if answers := self._teach.answers:
            painter.text("Last answer", 0, middle - 9, CAPTION, "muted")
            paint_answer(painter, Box(0, middle, left - 16, 18), answers[-1])


class Stage(Column):
    def __init__(self, teach: TeachState, pictures: Textures) -> None:
        self._teach = teach
        self._reason = Paragraph("", CAPTION_BOLD, "primary", max_lines=1)
        self._question, self._progress = QuestionText(), RoundProgress()
        words = Column(self._reason, self._question)
        self._header = Row(words, self._progress, spacing=dp(16), size_hint_y=None, height=dp(67))
        self.picture, self._empty = FramedPicture(pictures), EmptyState()
        self._answers = answer_buttons(teach.answer)
        self._buttons = Row(*self._answers.values(), spacing=dp(12), size_hint_y=None)
        self._undo = Button("Undo", teach.undo, icon="undo", key="Z", size_hint=(None, 1))
        self._trail = Trail(teach, pictures)
        self._footer = Row(self._undo, self._trail, spacing=dp(12), size_hint_y=None)
        super().__init__()
        self.bind(size=self._fit)
        self._fit()

    def update(self, notice: Notice | None) -> None:
        teach = self._teach
        self._progress.present(teach.done_in_round)
        self._trail.update()
        self._undo.disabled = not teach.answers
        if notice:
            self._empty.tell(notice)
            self.show(self._empty, self._footer if teach.answers else None)
            return
        prompt = teach.queue[0] if teach.queue else None
        self._reason.text = _REASONS[prompt.question.reason] if prompt else "Choosing a photo…"
        self._question.text = prompt.question.text if prompt else ""
        coming = [queued.photo for queued in teach.queue[1:3]]
        self.picture.present(prompt.photo if prompt else None, coming)
        for button in self._answers.values():
            button.disabled = prompt is None
        self.show(self._header, self.picture, self._buttons, self._footer)

    def _fit(self, *_: object) -> None:
        wide, tall = self.width >= dp(_ROOMY_WIDTH), self.height >= dp(_ROOMY_HEIGHT)
        side = dp(24 if wide else 16)
        self.padding = [side, dp(13 if tall else 4), side, dp(20 if tall else 8)]
        self.spacing = dp(16 if tall else 8)
        self._buttons.height, self._footer.height = (dp(88), dp(56)) if tall else (dp(56), dp(48))
        self._progress.width = dp(180 if wide else 140)
        for key, present in ANSWER_KEYS.items():
            style, icon_size = (QUESTION, 32) if wide else (HEADING, 24)
            look = replace(_LOOKS[present], centred=True, padding=4)
            self._answers[present].look = replace(look, style=style, icon_size=icon_size)
            self._answers[present].key = key.upper()
