"""The window's frame: navigation, the error banner and whichever screen is current."""

import time

from kivy.metrics import dp

from scenesift_client.app.account.dialog import AccountDialog
from scenesift_client.app.files.add import AddScreen
from scenesift_client.app.files.export import ExportDialog
from scenesift_client.app.navigation import Destination, Navigation
from scenesift_client.app.offline.signs import OfflineBanner, SyncItem
from scenesift_client.app.photo.screen import PhotoScreen
from scenesift_client.app.search.screen import SearchScreen
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.teach.screen import TeachScreen
from scenesift_client.app.ui.base import Column
from scenesift_client.app.ui.notices import Banner
from scenesift_client.app.ui.overlay import overlays
from scenesift_client.app.ui.textures import Textures

NARROW_BELOW = 1000


class Shell(Column):
    def __init__(
        self, device: Device, pictures: Textures, toggle_theme: Job, sign_out: Job | None
    ) -> None:
        super().__init__()
        self._state = state = device.state
        self.search = SearchScreen(device, pictures)
        self.photo = PhotoScreen(state, pictures)
        self.teach = TeachScreen(state, pictures)
        self.add = AddScreen(state)
        self.screen: SearchScreen | PhotoScreen | TeachScreen | AddScreen | None = None
        self._destinations = {
            self.search: Destination("magnify", "Search", self.go_to_search_box),
            self.teach: Destination("school_outline", "Teach", state.start_teaching),
            self.add: Destination("image_plus_outline", "Add", state.start_adding),
        }
        self._export = Destination("tray_arrow_down", "Export", lambda: ExportDialog(state).open())
        self._account = Destination(
            "account_circle_outline", "Account", lambda: AccountDialog(state, sign_out).open()
        )
        self._navigation = Navigation(toggle_theme)
        self._error = Banner("Retry", lambda: state.retry(time.monotonic()))
        self._offline, self._sync = OfflineBanner(device), SyncItem(device)
        self._main = Column()
        self.bind(size=self.update)
        self.update()

    def update(self, *_: object) -> None:
        """Make the widgets show the state."""
        state, narrow = self._state, self.width < dp(NARROW_BELOW)
        screen = self._current()
        navigation = self._navigation if screen in self._destinations else None
        self.orientation = "vertical" if narrow else "horizontal"
        self.show(*((self._main, navigation) if narrow else (navigation, self._main)))
        places = list(self._destinations.values())[: None if state.account.may_edit else 1]
        self._navigation.update([*places, self._export], [self._sync, self._account], narrow=narrow)
        for place, destination in self._destinations.items():
            destination.current = place is screen

        self._error.text = state.error or ""
        self._offline.update()
        self._sync.update()
        self._main.show(*(banner for banner in (self._offline, self._error) if banner.text), screen)
        screen.update(narrow=narrow)
        if screen is not self.screen:
            previous, self.screen = self.screen, screen
            screen.enter()
            if previous is self.photo:
                self.search.return_to(state.viewer.index)
        for overlay in overlays():
            overlay.update()

    def _current(self) -> SearchScreen | PhotoScreen | TeachScreen | AddScreen:
        state = self._state
        if state.viewer.photo:
            return self.photo
        return (
            self.teach if state.teach.active else self.add if state.adding.active else self.search
        )

    def go_to_search_box(self) -> None:
        self._state.go_to_search()
        self.update()
        self.search.start_typing()
        self.search.search_box.field.select_all()
