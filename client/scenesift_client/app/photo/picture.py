"""The picture itself, to zoom and pan."""

from collections.abc import Sequence
from dataclasses import replace

from kivy.uix.widget import Widget

from scenesift_client.api import Photo
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.framing import Framing
from scenesift_client.app.state.pictures import photo_source
from scenesift_client.app.ui.controls import zoom_buttons
from scenesift_client.app.ui.gestures import PanZoom
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY
from scenesift_client.app.ui.textures import Textures

# In a lower picture the zoom buttons lie side by side.
_TALL = 240


class Picture(PanZoom):
    tab_stop = False

    def __init__(self, pictures: Textures, corner: Widget | None = None) -> None:
        """`corner` is shown at the bottom left."""
        super().__init__()
        self._corner = corner
        self.framing = Framing(1, 1, 1)
        self._pictures = pictures
        self.photo: Photo | None = None
        self._presented: object = None
        self._buttons = zoom_buttons(self, "fit_to_screen_outline")
        self._buttons.bind(size=self._arrange)
        if corner:
            corner.bind(size=self._arrange)
        self.bind(pos=self._arrange, size=self._arrange)

    def present(self, photo: Photo | None, neighbours: Sequence[Photo]) -> None:
        """Show a photo, fitted, and fetch those that may be next."""
        if (photo, neighbours) == self._presented:
            return
        self._presented = photo, neighbours
        if photo != self.photo:
            self.photo = photo
            self.framing = replace(self.framing, aspect=photo.width / photo.height if photo else 1)
            self.fit()
        self.show(*((self._corner, self._buttons) if photo else ()))
        own = [photo_source(photo, "thumbnail"), photo_source(photo, "preview")] if photo else []
        previews = [photo_source(neighbour, "preview") for neighbour in neighbours]
        self._pictures.want(type(self).__name__, own + previews, self.repaint)

    def pan(self, right: float, down: float) -> None:
        self._frame(self.framing.panned(right, down))

    def zoom(self, levels: float, x: float, y: float) -> None:
        self._frame(self.framing.zoomed(levels, x, y))

    def fit(self) -> None:
        super().fit()
        self._frame(replace(self.framing, level=0, x=0.5, y=0.5))

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "backdrop")
        if self.photo is None:
            return
        preview = photo_source(self.photo, "preview")
        thumbnail = photo_source(self.photo, "thumbnail")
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
        self._buttons.orientation = "vertical" if box.height >= _TALL else "horizontal"
        self.align(self._buttons, box.inset(16), 1, 1)
        if self._corner:
            self.align(self._corner, box.inset(16), 0, 1 if box.height >= _TALL else 0)
