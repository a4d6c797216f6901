"""The map, over the strip that says how to read it."""

from datetime import datetime

from kivy.metrics import dp

from scenesift_client.api import Tally
from scenesift_client.app.map.panel import MapPanel
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import is_unreachable
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import latest_text, tally_text
from scenesift_client.app.ui.base import Column, Painted, to_dp
from scenesift_client.app.ui.controls import TARGET
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD, SMALL
from scenesift_client.app.ui.textures import Textures
from scenesift_client.app.ui.theme import Role

_FOLDED_HEIGHT = TARGET + 16
# The least that holds the map's buttons.
_MIN_MAP_HEIGHT = 190
_PADDING = 12
_ONE_ROW_FROM = 600
_KEY: dict[str, Role] = {"match": "primary", "no match": "outline"}


class Legend(Painted):
    """Its height follows its width alone, so that new words never move the map."""

    def __init__(self, state: AppState) -> None:
        super().__init__(size_hint_y=None)
        self.text = self.detail = self.blank = ""
        self._state = state
        self.bind(width=self._measure)

    def update(self) -> None:
        # Filters narrow the dots too, and what they leave out may well have been photographed.
        filtered = self._state.search.narrows_coverage
        blank = "Blank: none fit the filters" if filtered else "Blank: not photographed"
        words = (*self._words(), blank if self._state.map.coverage.dots else "")
        if words != (self.text, self.detail, self.blank):
            self.text, self.detail, self.blank = words
            self.repaint()

    def _words(self) -> tuple[str, str]:
        coverage, search = self._state.map.coverage, self._state.search
        if error := coverage.error:
            why = "Coverage needs a connection" if is_unreachable(error) else "No coverage to show"
            return why, "Blank areas may have been photographed."
        where, tally = "In view", coverage.tally
        if chosen := search.pin:
            # The same pin in a later reply has the later counts.
            pin = next((pin for pin in self._state.map.pins if pin.id == chosen.id), chosen)
            where = f"Pin at {pin.place}" if pin.place else "This pin"
            tally = Tally(pin.count, pin.taken, pin.latest)
            if not pin.taken:
                return "Coverage needs a connection", where
        if not (tally and search.results):
            return "", ""
        latest = latest_text(tally, datetime.now().astimezone())
        return tally_text(tally, search.results.search), " · ".join(filter(None, (where, latest)))

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "surface")
        painter.fill(box._replace(height=1), "divider")
        room = box.width - 2 * _PADDING
        used = painter.text(self.text, _PADDING, 16, CAPTION_BOLD, max_width=room) + 12
        if box.width >= _ONE_ROW_FROM:
            painter.text(self.detail, _PADDING + used, 16, CAPTION, "muted", max_width=room - used)
        else:
            painter.text(self.detail, _PADDING, 35, CAPTION, "muted", max_width=room)
        y = box.bottom - 14
        x = _PADDING + painter.text("Camera stood:", _PADDING, y, SMALL, "muted") + 8
        for words, colour in _KEY.items():
            painter.fill(Box.around(x + 4, y, 8, 8), colour, radius=4)
            x += 22 + painter.text(words, x + 12, y, SMALL, "muted")
        painter.text(self.blank, x, y, SMALL, "muted", max_width=box.width - x - 4)

    def _measure(self, *_: object) -> None:
        self.height = dp(50 if to_dp(self.width) >= _ONE_ROW_FROM else 70)


class MapPane(Column):
    def __init__(self, state: AppState, pictures: Textures) -> None:
        super().__init__()
        self.map, self.legend = MapPanel(state, pictures), Legend(state)
        self._state = state.map

    def update(self, *, narrow: bool, share: float) -> None:
        folded = narrow and self._state.hidden
        self.size_hint_min_y = None if folded else dp(_MIN_MAP_HEIGHT) + self.legend.height
        if folded:
            self.size_hint, self.height = (1, None), dp(_FOLDED_HEIGHT)
        else:
            self.size_hint = (1, share) if narrow else (share, 1)
        self.show(self.map, None if folded else self.legend)
        self.map.update(narrow=narrow, folded=folded)
        self.legend.update()
