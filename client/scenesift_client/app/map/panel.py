"""The map as the user handles it, with its buttons, scale and credits."""

import math

from scenesift_client.api import Pin
from scenesift_client.app.map import pins, tiles
from scenesift_client.app.map.direction import paint_direction
from scenesift_client.app.map.dots import DotLayer
from scenesift_client.app.map.layers import LayersDialog
from scenesift_client.app.map.streets import StreetSwitch
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.root import AppState
from scenesift_client.app.ui.base import to_dp
from scenesift_client.app.ui.controls import PILL, TARGET, Button, zoom_buttons
from scenesift_client.app.ui.gestures import PanZoom
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, SMALL, shortened, text_width
from scenesift_client.app.ui.textures import Textures

_CREDIT_HEIGHT = 18
_PIN_REACH = 31
# With less, the zoom buttons lie in a row, and Layers loses its word.
_MIN_HEIGHT_FOR_COLUMN, _MIN_WIDTH_FOR_WORD = 260, 360
_DIRECTION_REACH = 64
PAN_KEYS = {"left": (80, 0), "right": (-80, 0), "up": (0, 80), "down": (0, -80)}


class MapPanel(PanZoom):
    def __init__(self, state: AppState, pictures: Textures) -> None:
        super().__init__()
        self.placed_pins: list[tuple[Pin, Box]] = []
        self._state, self._map, self._pictures = state, state.map, pictures
        self._narrow = self._folded = False
        self._shown: tuple[object, ...] = ()
        self._fold = Button("", state.map.toggle, look=PILL)
        self._area = Button("Search this area", state.search_this_area, icon="magnify", look=PILL)
        self._layers = Button(
            "", lambda: LayersDialog(state).open(), icon="layers_triple_outline", look=PILL
        )
        self._dots = DotLayer()
        self._streets = StreetSwitch(state.map)
        self._zoom_buttons = zoom_buttons(self, "crosshairs_gps")
        self._zoom_buttons.bind(size=self._arrange)
        self.bind(pos=self._arrange, size=self._arrange)

    def update(self, *, narrow: bool, folded: bool) -> None:
        state = self._map
        self._narrow, self._folded = narrow, folded
        self.tab_stop = not self._folded
        self._fold.text = "Show map" if self._folded else "Hide map"
        self._fold.icon = "chevron_down" if self._folded else "chevron_up"
        self._streets.update()
        if self._folded:
            self.show(self._fold)
        else:
            has_layers = self._state.layers.listed or self._state.account.may_edit
            self.show(
                self._fold if narrow else None,
                self._layers if has_layers else None,
                self._area if state.offers_area else None,
                self._streets if state.base and state.base.can_switch else None,
                self._zoom_buttons,
            )
        self._arrange()
        marks = state.pins, state.coverage.dots, state.facing, self._state.search.pin
        shown = (state.view, state.base, *marks, self._notice())
        if shown != self._shown:
            self._shown = shown
            self.repaint()

    def pan(self, right: float, down: float) -> None:
        self._map.move(self._map.view.panned(right, down))
        self.repaint()

    def zoom(self, levels: float, x: float, y: float) -> None:
        if not self._folded:
            self._map.move(self._map.view.zoomed(levels, x, y))
            self.repaint()

    def fit(self) -> None:
        super().fit()
        self._map.fit()

    def tap(self, x: float, y: float) -> bool:
        return self._choose(self._pin_near((x, y), _PIN_REACH))

    def cursor_at(self, x: float, y: float) -> str:
        return "hand" if self._pin_near(self.point_at(x, y), _PIN_REACH) else "arrow"

    def handle_key(self, key: str) -> bool:
        if key in PAN_KEYS:
            self.pan(*PAN_KEYS[key])
            return True
        return key == "enter" and self._choose(self._pin_near(self.box.centre, math.inf))

    def paint(self, painter: Painter, box: Box) -> None:
        if self._folded:
            self.placed_pins = []
            self._pictures.want("map", [], self.repaint)
            return
        needed = tiles.paint_tiles(painter, box, self._map, self._pictures, self._map.view)
        self._pictures.want("map", needed, self.repaint)
        self._dots.paint(painter, self._map.coverage.dots, self._map.view)
        self._paint_directions(painter)
        self.placed_pins = pins.lay_out(self._map.pins, self._map.view)
        pins.paint_pins(painter, self.placed_pins, self._state.search.pin)
        if self._map.base:
            self._paint_scale(painter, box)
            self._paint_credit(painter, box, self._map.base.attribution)
        if notice := self._notice():
            plate = Box.around(*box.centre, text_width(notice, BODY_BOLD) + 64, TARGET)
            painter.fill(plate, "warning_fill", radius=12)
            painter.icon("map_marker_off_outline", plate.x + 26, plate.centre[1], "warning")
            painter.text(notice, plate.x + 46, plate.centre[1], BODY_BOLD, "warning")
        if self.focused:
            painter.focus_ring(box, radius=8)

    def _pin_near(self, point: tuple[float, float], reach: float) -> Pin | None:
        distances = [(math.dist(box.centre, point), pin) for pin, box in self.placed_pins]
        distance, pin = min(distances, key=lambda pair: pair[0], default=(0, None))
        return pin if distance <= reach else None

    def _choose(self, pin: Pin | None) -> bool:
        """List the pin's photos, or everything again if it was the chosen one."""
        if pin:
            chosen = self._state.search.pin
            self._state.search.set_pin(None if chosen and chosen.id == pin.id else pin)
        return pin is not None

    def _notice(self) -> str:
        results = self._state.search.results
        if results and 0 < results.first_page.total == results.first_page.unlocated:
            return "No result has a position"
        return ""

    def _paint_directions(self, painter: Painter) -> None:
        for photo in self._map.facing:
            if photo.latitude is not None and photo.longitude is not None:
                for x, y in self._map.view.points(
                    photo.latitude, photo.longitude, _DIRECTION_REACH
                ):
                    paint_direction(painter, photo, x, y, _DIRECTION_REACH)

    def _paint_scale(self, painter: Painter, box: Box) -> None:
        length, label = self._map.view.scale_bar(80)
        top = box.bottom - _CREDIT_HEIGHT - 30
        plate = Box(12, top, length + text_width(label, CAPTION) + 24, 24)
        painter.fill(plate, "surface", radius=8)
        bar = Box(plate.x + 8, top + 13, length, 2)
        for part in (bar, Box(bar.x, top + 8, 2, 6), Box(bar.right - 2, top + 8, 2, 6)):
            painter.fill(part, "muted")
        painter.text(label, bar.right + 8, plate.centre[1], CAPTION, "muted")

    def _paint_credit(self, painter: Painter, box: Box, credit: str) -> None:
        if credit := shortened(credit, SMALL, box.width - 12):
            width = text_width(credit, SMALL) + 12
            plate = Box(box.right - width, box.bottom - _CREDIT_HEIGHT, width, _CREDIT_HEIGHT)
            painter.fill(plate, "surface", opacity=0.8)
            painter.text(credit, *plate.centre, SMALL, "muted", align=0.5)

    def _clear_of_buttons(self, box: Box) -> Box:
        if self._narrow:
            left = min(box.width / 2, 330)
            return Box(left, 40, box.width - left - 104, box.height - 104)
        return Box(32, 96, box.width - 64, box.height - 304)

    def _arrange(self, *_: object) -> None:
        box = self.box
        if not self._folded:
            self._map.resize(box.width, box.height, self._clear_of_buttons(box))
        room = Box(16, 8 if self._folded else 16, box.width - 32, box.height - _CREDIT_HEIGHT - 22)
        short = box.height < _MIN_HEIGHT_FOR_COLUMN
        self._zoom_buttons.orientation = "horizontal" if short else "vertical"
        self.align(self._fold, room, 0, 0)
        self._layers.text = "Layers" if box.width >= _MIN_WIDTH_FOR_WORD else ""
        beside = to_dp(self._fold.width) + 8 if self._narrow else 0
        self.align(self._layers, room._replace(x=room.x + beside), 0, 0)
        self.align(self._area, room, 1, 0)
        self.align(self._streets, room._replace(x=12, height=room.height - 32), 0, 1)
        self.align(self._zoom_buttons, room, 1, 1)
