"""The dialog in which an admin restores or deletes flagged photos."""

from datetime import datetime
from functools import partial

from kivy.core.image import ImageData
from kivy.core.window import Window
from kivy.graphics.texture import Texture
from kivy.metrics import dp

from scenesift_client.api import Flag
from scenesift_client.app.state.account.flags import FlagReview
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Backend, Job, Latest
from scenesift_client.app.state.photo.framing import Framing
from scenesift_client.app.state.wording import time_text
from scenesift_client.app.ui import textures
from scenesift_client.app.ui.base import Label, Paragraph
from scenesift_client.app.ui.controls import FILLED, Button, Control
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.listing import confirm
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD


class Veiled(Control):
    """A picture that may be distressing, so it is fetched only on request, and never stored."""

    def __init__(self, reveal: Job) -> None:
        super().__init__(reveal, size_hint_y=None, height=min(dp(420), Window.height - dp(300)))
        self.texture: Texture | None = None

    def present(self, texture: Texture | None) -> None:
        self.texture = texture
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "backdrop" if self.texture else "divider")
        if texture := self.texture:
            aspect = texture.width / texture.height
            painter.picture(texture, Framing(box.width, box.height, aspect).box)
        else:
            painter.badge("eye_outline", "Tap to show the photo", *box.centre, "text")
        painter.round_off(box, "surface", 12)
        if self.focused:
            painter.focus_ring(box, 12)


class FlagsDialog(Dialog):
    def __init__(self, backend: Backend) -> None:
        self._review, self._client = FlagReview(backend), backend.client
        self._loading = Latest(backend)
        self._shown: Flag | None = None
        self.picture = Veiled(self._reveal)
        self._name, self._note = Paragraph("", BODY_BOLD, max_lines=1), Paragraph("", BODY, "muted")
        self._error = Paragraph("", BODY, "no")
        self._position = Label("", BODY, "muted")
        self._steps = [
            Button("", partial(self._step, by), icon=f"chevron_{side}")
            for by, side in ((-1, "left"), (1, "right"))
        ]
        self._delete = Button("Delete", self._confirm, icon="delete_outline")
        self._restore = Button("Restore", self._review.restore, icon="undo", look=FILLED)
        self._buttons = side_by_side(*self._steps, self._position, self._delete, self._restore)
        self._form = form()
        super().__init__("Flagged photos", self._form, width=680)

    def update(self) -> None:
        review, flag = self._review, self._review.flag
        if flag != self._shown:
            self._shown = flag
            self._loading.cancel()
            self.picture.present(None)
        self._error.text = str(review.request.error or self._loading.error or "")
        if not (flag and review.flags):
            self._note.text = "Nothing is flagged." if review.flags == [] else ""
            self._form.show(self._note, self._error)
            return
        when = time_text(flag.flagged_at.astimezone(), datetime.now().astimezone())
        self._name.text = flag.photo.filename
        self._note.text = f"Flagged by {flag.flagged_by or 'someone'} · {when}"
        self._position.text = f"{review.index + 1:,} of {len(review.flags):,}"
        self._steps[0].disabled = review.index == 0
        self._steps[1].disabled = review.index == len(review.flags) - 1
        self._delete.disabled = self._restore.disabled = review.request.busy
        error = self._error if self._error.text else None
        self._form.show(self.picture, self._name, self._note, error, self._buttons)

    def _step(self, by: int) -> None:
        self._review.step(by)
        self.update()

    def _reveal(self) -> None:
        def show(pixels: ImageData) -> None:
            self.picture.present(textures.upload(pixels)[0])

        if flag := self._shown:
            fetch = partial(self._client.flagged_preview, flag.photo.id)
            self._loading.call(lambda: textures.decode(fetch()), show)

    def _confirm(self) -> None:
        warning = f"{self._name.text} will be deleted for everyone. There is no undo."
        confirm("Delete this photo?", warning, "Delete for good", self._review.delete)
