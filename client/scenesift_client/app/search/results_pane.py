"""The side of the screen that lists what was found, or says why there is nothing."""

from kivy.clock import Clock
from kivy.uix.widget import Widget

from scenesift_client.app.search.closer_look import CloserLookStrip
from scenesift_client.app.search.grid import PhotoGrid
from scenesift_client.app.search.progress import ImportStrip
from scenesift_client.app.search.summary import Summary
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.state.wording import counted
from scenesift_client.app.ui.base import Column
from scenesift_client.app.ui.notices import (
    PATIENCE_SECONDS,
    EmptyState,
    Notice,
    ProgressLine,
    no_photos,
)
from scenesift_client.app.ui.textures import Textures


class ResultsPane(Column):
    def __init__(self, device: Device, pictures: Textures) -> None:
        super().__init__()
        state = device.state
        self.grid = PhotoGrid(state, pictures)
        self._state, self._device = state, device
        self._progress = ProgressLine()
        self._summary = Summary(device)
        self._empty = EmptyState()
        self._blank = Widget()
        self._import = ImportStrip(state.server)
        self._closer_look = CloserLookStrip(state)
        self._slow = False
        self._waiting = Clock.create_trigger(self._show_grey_cards, PATIENCE_SECONDS)

    def update(self) -> None:
        search, server = self._state.search, self._state.server
        self._progress.active = search.loading or not (server.status or server.error)
        self._summary.update()
        self.grid.update()
        self._import.update()
        self._closer_look.update()
        if notice := self._notice():
            self._empty.tell(notice)
            self._state.scrolled = False
            body = self._empty
        elif search.results or self._slow:
            body = self.grid
        else:
            self._waiting()
            body = self._blank
        summary = self._summary if not notice or (search.pin and not search.unanswered) else None
        closer_look = self._closer_look if self._closer_look.wanted else None
        news = self._import if server.has_news else None
        self.show(self._progress, summary, body, closer_look, news)

    def _show_grey_cards(self, _: float) -> None:
        self._slow = True
        self.update()

    def _notice(self) -> Notice | None:
        search, server = self._state.search, self._state.server
        results, status = search.results, server.status
        if results is None or status is None:
            if server.offline and search.request.error:
                detail = "Next time, tap Keep offline on a search before you set out."
                kept = "Or tap Offline to open a kept search."
                return Notice(
                    "cloud_off_outline",
                    "Needs a connection",
                    kept if self._device.shelf.searches else detail,
                )
            if self._state.error:
                return Notice("cloud_off_outline", "Photos could not be loaded")
            if status is None:
                return Notice("timer_sand", "Starting…", "You can type a search in the meantime.")
            return None
        if search.unanswered and (server.offline or not results.photos):
            title = "Needs a connection" if server.offline else "Photos could not be loaded"
            back = [("Back to the last list", search.go_back)]
            return Notice("cloud_off_outline", title, "This search has not been run.", back)
        if results.photos:
            return None
        if search.moved_on and search.loading:
            return Notice("magnify", "Searching…")
        if server.working and not (results.first_page.searched or search.has_filters):
            return Notice("progress_upload", "Importing…", "Photos appear here as they are ready.")
        if not status.photos:
            return no_photos(self._state.start_adding if self._state.account.may_edit else None)
        return self._nothing_found()

    def _nothing_found(self) -> Notice:
        search = self._state.search
        clear = [("Clear filters", search.clear_filters)] if search.has_filters else []
        results = search.results
        if self._device.showing_kept:
            detail = "The server may have some. Search again when you are connected."
            return Notice("cloud_off_outline", "None kept on this device", detail, clear)
        if results and not results.first_page.searched and (district := search.lone_district):
            detail = "Nothing is known of the damage there."
            return Notice("camera_off_outline", f"No photos of {district.name}", detail, clear)
        if not (results and results.reached_cut_off and results.first_page.searched):
            return Notice("filter_off_outline", "No photos fit these filters", actions=clear)
        unseen = results.less_likely_total is None
        more = [("Show less likely matches", search.show_less_likely)] if unseen else []
        advice = "Try other words."
        if search.like:
            advice = "Only photos like the example were considered."
            clear = [("Remove the example", lambda: search.set_like(None))]
        return Notice(
            "image_search_outline",
            f"None detected in {counted(results.first_page.searched, 'photo')}",
            "Photos are still being added." if self._state.server.working else advice,
            clear + more,
        )
