"""Lays out the search box, chips, map and results, and gives them their keys."""

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.app.map.panel import MapPanel
from scenesift_client.app.search.chips import Chips
from scenesift_client.app.search.period import PeriodChooser
from scenesift_client.app.search.results_pane import ResultsPane
from scenesift_client.app.search.search_box import SearchBox
from scenesift_client.app.state.device import Device
from scenesift_client.app.ui.base import Column, Row, Rule
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.textures import Textures
from scenesift_client.app.ui.verdicts import VERDICT_KEYS

# The map's share of the room, against 1 for the results.
_MAP_SHARE = 0.53
# In a lower window the map starts folded, or it would leave no room for a whole card.
_ROOM_FOR_BOTH = 760
_GRID_KEYS = ("left", "right", "up", "down", "pageup", "pagedown", "home", "end")


class SearchScreen(Column):
    def __init__(self, device: Device, pictures: Textures) -> None:
        self._state = state = device.state
        self.search_box = SearchBox(state.search)
        self._period = PeriodChooser(state.search)
        self._chips = Chips(state)
        self.map = MapPanel(state, pictures)
        self.results = ResultsPane(device, pictures)
        self._rules = {True: Rule(), False: Rule(upright=True)}
        self._body = Row()
        self._entered = self._small = False
        top = Row(self.search_box, self._period, spacing=dp(12), padding=(dp(16), 0), fit="height")
        padding = [0, dp(12), 0, dp(11)]
        header = Column(
            top, self._chips, background="surface", padding=padding, spacing=dp(8), fit="height"
        )
        super().__init__(header, Rule(), self._body)

    def update(self, *, narrow: bool) -> None:
        small = narrow and Window.height < dp(_ROOM_FOR_BOTH)
        if small != self._small:
            self._small = self._state.map.hidden = small
        self.search_box.update()
        self._period.update(narrow=narrow)
        self._chips.update()
        self._body.orientation = "vertical" if narrow else "horizontal"
        self._body.show(self.map, self._rules[narrow], self.results)
        self.map.update(narrow=narrow, share=_MAP_SHARE)
        self.results.update()

    def enter(self) -> None:
        """Start in the search box."""
        if not self._entered:
            self._entered = True
            self.start_typing()

    def return_to(self, index: int) -> None:
        """Come back to the card of the photo last seen."""
        grid = self.results.grid
        if not self._state.search.request.busy:
            if index not in grid.cards:
                grid.go_to(index)
            grid.cursor = index
            grid.rearrange()

    def start_typing(self) -> None:
        focus.set(self.search_box)

    def handle_key(self, key: str) -> bool:
        grid = self.results.grid
        search, photo = self._state.search, grid.photo_at_cursor
        verdicts = search.results.verdicts if search.results else None
        if key in VERDICT_KEYS and verdicts and photo and self._state.account.may_edit:
            verdicts.toggle(photo, VERDICT_KEYS[key])
        elif key == "z" and verdicts and (mark := verdicts.last_given):
            verdicts.undo(mark.photo_id)
        elif key == "escape" and search.stack:
            search.close_stack()
        elif key == "r" and not self._state.server.offline:
            search.run()
        elif key == "m" and verdicts and photo and not verdicts.hides(photo):
            search.set_like(photo)
        elif key in _GRID_KEYS and grid.parent and (focus.typing or not focus.current):
            focus.set(grid)
        elif key == "up" and grid.focused:
            self.start_typing()
        else:
            return self.map.handle_zoom_key(key)
        return True
