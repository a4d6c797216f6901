"""The dialog that corrects a photo's position: a map under a fixed crosshair."""

from contextlib import suppress
from dataclasses import replace

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.api import Photo
from scenesift_client.app.map import tiles
from scenesift_client.app.map.panel import PAN_KEYS
from scenesift_client.app.photo.corrections import Correct, Correction
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.map.mapping import MapState
from scenesift_client.app.state.map.viewport import Viewport, project, unproject
from scenesift_client.app.state.photo import corrections
from scenesift_client.app.ui.base import Paragraph
from scenesift_client.app.ui.controls import zoom_buttons
from scenesift_client.app.ui.form import Field, form, side_by_side
from scenesift_client.app.ui.gestures import PanZoom
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION
from scenesift_client.app.ui.textures import Textures


class Crosshair(PanZoom):
    def __init__(self, state: MapState, pictures: Textures, view: Viewport, moved: Job) -> None:
        super().__init__(size_hint_y=None, height=min(dp(400), Window.height - dp(320)))
        self.view = self._start = view
        self._state, self._pictures, self._moved = state, pictures, moved
        self._buttons = zoom_buttons(self, "crosshairs_gps")
        self.show(self._buttons)
        self._buttons.bind(size=self._arrange)
        self.bind(pos=self._arrange, size=self._arrange)

    def look(self, view: Viewport) -> None:
        self.view = view.resized(self.box.width, self.box.height)
        self.repaint()

    def pan(self, right: float, down: float) -> None:
        self.look(self.view.panned(right, down))
        self._moved()

    def zoom(self, levels: float, x: float, y: float) -> None:
        # Zooming about the middle leaves the chosen spot where it is.
        self.look(self.view.zoomed(levels, *self.box.centre))

    def fit(self) -> None:
        super().fit()
        self.look(self._start)
        self._moved()

    def handle_key(self, key: str) -> bool:
        if key in PAN_KEYS:
            self.pan(*PAN_KEYS[key])
        return key in PAN_KEYS or self.handle_zoom_key(key)

    def paint(self, painter: Painter, box: Box) -> None:
        needed = tiles.paint_tiles(painter, box, self._state, self._pictures, self.view)
        self._pictures.want("position", needed, self.repaint)
        for width, height in ((48, 2), (2, 48)):
            painter.fill(Box.around(*box.centre, width + 2, height + 2), "surface")
        for width, height in ((48, 2), (2, 48)):
            painter.fill(Box.around(*box.centre, width, height), "no")
        painter.outline(Box.around(*box.centre, 28, 28), "no", radius=14, width=2)
        painter.round_off(box, "surface", 12)
        if self.focused:
            painter.focus_ring(box, 12)

    def _arrange(self, *_: object) -> None:
        self.look(self.view)
        self.align(self._buttons, self.box.inset(12), 1, 1)


class PositionDialog(Correction):
    def __init__(self, photo: Photo, correct: Correct, state: MapState, pictures: Textures) -> None:
        self.correct, self._following = correct, False
        self.latitude = Field("Latitude", self.save, hint="Such as 30.4712")
        self.longitude = Field("Longitude", self.save, hint="Such as −91.0268")
        view, clearable = state.view, []
        if photo.latitude is not None and photo.longitude is not None:
            x, y = project(photo.latitude, photo.longitude)
            view = replace(view, x=x, y=y, zoom=state.close_zoom)
            clearable = ["latitude", "longitude"]
            self._fill(photo.latitude, photo.longitude)
        self.map = Crosshair(state, pictures, view, self._follow_map)
        for field in (self.latitude, self.longitude):
            field.entry.field.bind(text=self._follow_fields)
        credit = state.base.attribution if state.base else ""
        rows = form(
            self.map,
            Paragraph(f"Drag the map under the cross. {credit}", CAPTION, "muted", max_lines=2),
            side_by_side(self.latitude, self.longitude),
            side_by_side(*self.buttons(*clearable)),
        )
        super().__init__("Where was it taken?", rows, width=720)

    def changes(self) -> dict[str, object]:
        north = self.latitude.read(corrections.latitude)
        east = self.longitude.read(corrections.longitude)
        return {"latitude": north, "longitude": east}

    def _follow_map(self) -> None:
        self._fill(*unproject(self.map.view.x, self.map.view.y))

    def _fill(self, north: float, east: float) -> None:
        self._following = True
        self.latitude.value, self.longitude.value = f"{north:.6f}", f"{east:.6f}"
        self._following = False

    def _follow_fields(self, *_: object) -> None:
        if not self._following:
            with suppress(ValueError):
                north = corrections.latitude(self.latitude.value)
                x, y = project(north, corrections.longitude(self.longitude.value))
                self.map.look(replace(self.map.view, x=x, y=y))
