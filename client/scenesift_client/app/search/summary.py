"""The line above the cards: how many were found, and how they are ordered."""

from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.offline.signs import KeepButton
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.state.search.searching import Sort
from scenesift_client.app.state.wording import counted
from scenesift_client.app.ui.base import Label, Row
from scenesift_client.app.ui.controls import FILLED_PILL, LINK, Button, Look, filter_chip
from scenesift_client.app.ui.overlay import open_menu
from scenesift_client.app.ui.text import BODY, HEADING

_SORTS: dict[Sort, str] = {"best": "Best match", "newest": "Newest first"}
# With less room than this, Re-rank and the sort menu shrink to icons.
_BUTTON_ROOM = 400


class Summary(Row):
    def __init__(self, device: Device) -> None:
        padding = [dp(16), dp(5), dp(16), dp(8)]
        super().__init__(size_hint_y=None, height=dp(61), padding=padding, spacing=dp(8))
        self._search = search = device.state.search
        self._device, self._keep = device, KeepButton(device)
        self._count = Label("", HEADING, snug=True)
        self._unlocated = Button("", partial(search.set_unlocated_only, True), look=LINK)
        self._pin = filter_chip("map_marker", "", partial(search.set_pin, None))
        self._gap = Widget()
        self._refresh = Button("", search.run, icon="refresh", look=FILLED_PILL)
        look = Look("surface", "outline", style=BODY, padding=14)
        self._sort = Button("", self._open_sorts, trailing="menu_down", look=look)
        self.bind(width=self.update)

    def update(self, *_: object) -> None:
        search, results = self._search, self._search.results
        if results is None:
            self.show()
            return
        page, detail = results.first_page, None
        self._count.text = counted(page.total, "photo")
        if results.search.pin:
            self._count.text = f"{page.total:,} of {counted(search.total_without_pin, 'photo')}"
        if search.pin:
            self._pin.text, detail = search.pin.place or "This pin", self._pin
        elif page.unlocated and results.search.located is None:
            self._count.text += ","
            self._unlocated.text, detail = f"{page.unlocated:,} without a position", self._unlocated
        cramped = self.width - self._count.width - (detail.width if detail else 0) < dp(
            _BUTTON_ROOM
        )
        self._sort.text, self._sort.icon = ("", "sort") if cramped else (_SORTS[search.sort], "")
        self._refresh.disabled = offline = self._device.offline
        self._refresh.text = (
            "" if cramped else "Needs a connection" if offline else search.offer or ""
        )
        self._keep.update(cramped=cramped or bool(search.offer))
        refresh = self._refresh if search.offer else None
        # With nothing to match, the only order is newest first.
        sort = self._sort if results.search.q or results.search.like is not None else None
        self.show(self._count, detail, self._gap, refresh, self._keep, sort)

    def _open_sorts(self) -> None:
        search = self._search
        choices = [
            (label, sort == search.sort, partial(search.set_sort, sort))
            for sort, label in _SORTS.items()
        ]
        open_menu(self._sort, choices)
