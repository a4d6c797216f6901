"""The picture itself, to zoom and pan."""

from collections.abc import Sequence
from dataclasses import replace

from scenesift_client.api import Photo
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.framing import Framing
from scenesift_client.app.state.pictures import photo_source
from scenesift_client.app.ui.controls import zoom_buttons
from scenesift_client.app.ui.gestures import PanZoom
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY
from scenesift_client.app.ui.textures import Textures


class Picture(PanZoom):
    tab_stop = False

    def __init__(self, pictures: Textures) -> None:
        super().__init__()
        self.framing = Framing(1, 1, 1)
        self._pictures = pictures
        self._photo: Photo | None = None
        self._buttons = zoom_buttons(self, "fit_to_screen_outline")
        self._buttons.bind(size=self._arrange)
        self.bind(pos=self._arrange, size=self._arrange)
        self.show(self._buttons)

    def present(self, photo: Photo, neighbours: Sequence[Photo]) -> None:
        """Show a photo, fitted, and fetch those that may be next."""
        self._photo = photo
        self.framing = replace(self.framing, aspect=photo.width / photo.height)
        self.fit()
        previews = [photo_source(wanted, "preview") for wanted in (photo, *neighbours)]
        self._pictures.want("photo", [photo_source(photo, "thumbnail"), *previews], self.repaint)

    def pan(self, right: float, down: float) -> None:
        self._frame(self.framing.panned(right, down))

    def zoom(self, levels: float, x: float, y: float) -> None:
        self._frame(self.framing.zoomed(levels, x, y))

    def fit(self) -> None:
        super().fit()
        self._frame(replace(self.framing, level=0, x=0.5, y=0.5))

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "backdrop")
        if self._photo is None:
            return
        preview = photo_source(self._photo, "preview")
        thumbnail = photo_source(self._photo, "thumbnail")
        if texture := self._pictures.get(preview) or self._pictures.get(thumbnail):
            painter.picture(texture, self.framing.box)
        elif self._pictures.has_failed(preview):
            message = "The picture could not be loaded"
            painter.text(message, *box.centre, BODY, "navigation_text", align=0.5)

    def _frame(self, framing: Framing) -> None:
        self.framing = framing
        self.repaint()

    def _arrange(self, *_: object) -> None:
        box = self.box
        self.framing = replace(self.framing, width=max(box.width, 1), height=max(box.height, 1))
        self.pan(0, 0)
        self.align(self._buttons, box.inset(16), 1, 1)
