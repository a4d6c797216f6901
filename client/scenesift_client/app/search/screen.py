"""Lays out the search box, chips, map and results, and gives them their keys."""

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.app.map.pane import MapPane
from scenesift_client.app.search.chips import Chips
from scenesift_client.app.search.filters import FiltersDialog
from scenesift_client.app.search.period import PeriodChooser
from scenesift_client.app.search.results_pane import ResultsPane
from scenesift_client.app.search.saved import SavedDialog
from scenesift_client.app.search.search_box import HEIGHT, SearchBox
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.state.wording import short_count
from scenesift_client.app.ui.base import Column, Row, Rule
from scenesift_client.app.ui.controls import OUTLINED, Button, Look
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.textures import Textures
from scenesift_client.app.ui.verdicts import VERDICT_KEYS

# The map's share of the room, against 1 for the results.
_MAP_SHARE = 0.53
# In a lower window the map starts folded, or it would leave no room for a whole card.
_ROOM_FOR_BOTH = 760
# Narrower windows shorten the controls beside the search box, so that it keeps its room.
_ROOM_FOR_PERIODS, _ROOM_FOR_WORDS = 1180, 760
_HAS_NEWS = Look("tint", "primary", "primary")
_GRID_KEYS = ("left", "right", "up", "down", "pageup", "pagedown", "home", "end")


class SearchScreen(Column):
    def __init__(self, device: Device, pictures: Textures) -> None:
        self._state = state = device.state
        self.search_box = SearchBox(state.search)
        self._period = PeriodChooser(state.search)
        self._chips = Chips(state)
        self._filters = Button(
            "", lambda: FiltersDialog(state).open_at_first(), icon="tune_variant", height=dp(HEIGHT)
        )
        self._saved = Button("", lambda: SavedDialog(state).open(), height=dp(HEIGHT))
        self._map_pane = MapPane(state, pictures)
        self.map, self.legend = self._map_pane.map, self._map_pane.legend
        self.results = ResultsPane(device, pictures)
        self._rules = {True: Rule(), False: Rule(upright=True)}
        self._body = Row()
        self._entered = self._small = False
        controls = self.search_box, self._period, self._filters, self._saved
        top = Row(*controls, spacing=dp(8), padding=(dp(16), 0), fit="height")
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
        self._period.update(narrow=Window.width < dp(_ROOM_FOR_PERIODS))
        self._label_buttons()
        self._chips.update()
        self._body.orientation = "vertical" if narrow else "horizontal"
        self._body.show(self._map_pane, self._rules[narrow], self.results)
        self._map_pane.update(narrow=narrow, share=_MAP_SHARE)
        self.results.update()

    def _label_buttons(self) -> None:
        worded, news = Window.width >= dp(_ROOM_FOR_WORDS), self._state.saved.new
        self._filters.text, self._saved.text = ("Filters", "Saved") if worded else ("", "")
        self._saved.icon = "bookmark_plus" if news else "bookmark_outline"
        self._saved.count = f"{short_count(news)} new" if news and worded else ""
        self._saved.look = _HAS_NEWS if news else OUTLINED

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
