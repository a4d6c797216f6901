"""The picture itself, to zoom and pan, with the part that matched and the original's detail."""

from collections.abc import Sequence
from dataclasses import replace

from kivy.clock import Clock
from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.api import Photo, Region
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.photo.detail import detail_source, framed, needed_region, place_of
from scenesift_client.app.state.photo.framing import Framing
from scenesift_client.app.state.pictures.loading import photo_source
from scenesift_client.app.ui.base import Row
from scenesift_client.app.ui.controls import Button, zoom_buttons
from scenesift_client.app.ui.gestures import PanZoom
from scenesift_client.app.ui.marks import paint_badge, paint_region
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY
from scenesift_client.app.ui.textures import Textures

# In a lower picture the zoom buttons lie side by side.
_TALL = 240
# Detail is fetched once the picture has been still for this long.
_STILL_SECONDS = 0.25


class Picture(PanZoom):
    tab_stop = False

    def __init__(self, pictures: Textures, corner: Widget | None = None) -> None:
        """`corner` is shown at the bottom left."""
        super().__init__()
        self._corner = corner
        self.framing = Framing(1, 1, 1)
        self._pictures = pictures
        self.photo: Photo | None = None
        self.offline = False
        # The parts of the original to draw over the preview: the last that came, then the next.
        self.details: list[Region] = []
        self._still = Clock.create_trigger(self._fetch_detail, _STILL_SECONDS)
        self._match = Row(
            Button("Zoom to match", self.zoom_to_match, icon="selection_search"), fit="width height"
        )
        self._presented: object = None
        self._buttons = zoom_buttons(self, "fit_to_screen_outline")
        self._buttons.bind(size=self._arrange)
        self._match.bind(size=self._arrange)
        if corner:
            corner.bind(size=self._arrange)
        self.bind(pos=self._arrange, size=self._arrange)

    def present(self, photo: Photo | None, neighbours: Sequence[Photo]) -> None:
        """Show a photo, fitted, and fetch those that may be next."""
        if (photo, neighbours) == self._presented:
            return
        self._presented = photo, neighbours
        is_another = (photo and photo.id) != (self.photo and self.photo.id)
        self.photo = photo
        if is_another:
            self.details = []
            self.framing = replace(self.framing, aspect=photo.width / photo.height if photo else 1)
            self.fit()
        match = self._match if photo and photo.region else None
        self.show(*((self._corner, match, self._buttons) if photo else ()))
        self.repaint()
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

    def zoom_to_match(self) -> None:
        if self.photo and self.photo.region:
            self.fit()
            self._frame(framed(self.framing, self.photo.region))

    @property
    def note(self) -> str:
        """Say why the picture is not as sharp as the original, if it is not."""
        if not (self.photo and self.details):
            return ""
        source = detail_source(self.photo, self.details[-1])
        if self._pictures.get(source):
            return ""
        if self.offline:
            return "Full detail needs a connection"
        failed = self._pictures.has_failed(source)
        return "Full detail could not be loaded" if failed else "Loading full detail…"

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "backdrop")
        if self.photo is None:
            return
        preview = photo_source(self.photo, "preview")
        thumbnail = photo_source(self.photo, "thumbnail")
        if texture := self._pictures.get(preview) or self._pictures.get(thumbnail):
            painter.picture(texture, self.framing.box)
            self._paint_over(painter, box, self.photo)
        elif self._pictures.has_failed(preview):
            message = "The picture could not be loaded"
            painter.text(message, *box.centre, BODY, "navigation_text", align=0.5)

    def _paint_over(self, painter: Painter, box: Box, photo: Photo) -> None:
        for region in self.details:
            if texture := self._pictures.get(detail_source(photo, region)):
                painter.picture(texture, place_of(region, self.framing.box))
        if photo.region:
            paint_region(painter, photo.region, self.framing.box, box.inset(-8))
        if note := self.note:
            paint_badge(painter, "image_filter_center_focus", note, (box.right - 16, 16), 1)

    def _frame(self, framing: Framing) -> None:
        self.framing = framing
        self._still.cancel()
        self._still()
        self.repaint()

    def _fetch_detail(self, _: float) -> None:
        photo, sources = self.photo, []
        if photo and (region := needed_region(photo, self.framing, dp(1))):
            loaded = [old for old in self.details if self._pictures.get(detail_source(photo, old))]
            self.details, sources = [*loaded[-1:], region], [detail_source(photo, region)]
        else:
            self.details = []
        self._pictures.want("detail", sources, self.repaint)
        self.repaint()

    def _arrange(self, *_: object) -> None:
        box = self.box
        self.framing = replace(self.framing, width=max(box.width, 1), height=max(box.height, 1))
        self.pan(0, 0)
        self._buttons.orientation = "vertical" if box.height >= _TALL else "horizontal"
        self.align(self._buttons, box.inset(16), 1, 1)
        self.align(self._match, box.inset(16), 0, 0 if box.height >= _TALL else 1)
        if self._corner:
            self.align(self._corner, box.inset(16), 0, 1 if box.height >= _TALL else 0)
