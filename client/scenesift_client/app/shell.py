"""The window's frame: navigation, the error banner and whichever screen is current."""

import time

from kivy.metrics import dp

from scenesift_client.app.navigation import Destination, Navigation
from scenesift_client.app.photo.screen import PhotoScreen
from scenesift_client.app.search.screen import SearchScreen
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.root import AppState
from scenesift_client.app.ui.base import Column
from scenesift_client.app.ui.notices import Banner
from scenesift_client.app.ui.textures import Textures

NARROW_BELOW = 1000


class Shell(Column):
    def __init__(self, state: AppState, pictures: Textures, toggle_theme: Job) -> None:
        super().__init__()
        self._state = state
        self.search = SearchScreen(state, pictures)
        self.photo = PhotoScreen(state, pictures)
        self.screen: SearchScreen | PhotoScreen | None = None
        self._navigation = Navigation(
            [Destination("magnify", "Search", self.go_to_search_box, current=True)], toggle_theme
        )
        self._banner = Banner("Retry", lambda: state.retry(time.monotonic()))
        self._main = Column()
        self.bind(width=self.update)
        self.update()

    def update(self, *_: object) -> None:
        """Make the widgets show the state."""
        narrow = self.width < dp(NARROW_BELOW)
        screen = self.photo if self._state.viewer.photo else self.search
        navigation = self._navigation if screen is self.search else None
        self.orientation = "vertical" if narrow else "horizontal"
        self.show(*((self._main, navigation) if narrow else (navigation, self._main)))
        self._navigation.update(narrow=narrow)

        self._banner.text = self._state.error or ""
        self._main.show(self._banner if self._banner.text else None, screen)
        screen.update(narrow=narrow)
        if screen is not self.screen:
            self.screen = screen
            screen.enter()

    def go_to_search_box(self) -> None:
        self._state.viewer.close()
        self.update()
        self.search.start_typing()
        self.search.search_box.field.select_all()
