"""Joins the app's state to what is on the device, and says how that stands."""

from typing import Any

from scenesift_client.app.state.calls import NeedsConnectionError
from scenesift_client.app.state.offline.damage import DamagedFiles
from scenesift_client.app.state.offline.keeping import Keeping
from scenesift_client.app.state.offline.shelf import KeptSearch
from scenesift_client.app.state.offline.stand_in import StandIn
from scenesift_client.app.state.offline.sync import Sync
from scenesift_client.app.state.pictures.loading import Pictures
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.server import REPLY_SECONDS
from scenesift_client.app.state.wording import counted


class Device:
    def __init__(
        self,
        state: AppState,
        stand_in: StandIn,
        pictures: Pictures[Any, Any],
        *,
        starting: bool = False,
    ) -> None:
        """`starting` says that the server was launched with the app, and so will take a while."""
        self.state, self.writes, self.shelf = state, state.writes, stand_in.shelf
        self.keeping = Keeping(state.writes.backend, stand_in)
        self.damaged = DamagedFiles(state.writes, self.shelf)
        self._stand_in, self._pictures = stand_in, pictures
        self._backend = state.writes.backend
        stand_in.waiting = lambda: self.writes.waiting
        self._sync = Sync(state, stand_in, pictures)
        self._was_offline = False
        if not starting:
            has_work = self.shelf.searches or self.writes.waiting
            state.server.patience_seconds = 0 if has_work else REPLY_SECONDS

    @property
    def offline(self) -> bool:
        return self._backend.link.down

    @property
    def showing_kept(self) -> bool:
        return self._stand_in.showing_kept

    @property
    def lists_too_few(self) -> bool:
        """Say whether the list on show is the device's, although the server is back."""
        elsewhere = self.state.adding.active or self.state.teach.active
        return self.showing_kept and not (self.offline or elsewhere or self.writes.disk_error)

    @property
    def summary(self) -> tuple[str, str]:
        """Give the navigation's icon and word."""
        if self.offline:
            return "cloud_off_outline", "Offline"
        if self.writes.refused:
            return "cloud_alert", "Not saved"
        if self.writes.hold_up or self.writes.uploading or len(self.writes.waiting) > 1:
            return "cloud_upload_outline", "Sending"
        if self.keeping.unfinished:
            return "cloud_download_outline", "Keeping"
        return "cloud_check_outline", "Synced" if self.state.server.status else "Starting"

    @property
    def banner(self) -> tuple[str, str] | None:
        """Give a headline and a detail, unless all is well."""
        writes = self.writes
        waiting = f"{counted(len(writes.waiting), 'change')} waiting" if writes.waiting else ""
        if damaged := self.damaged.news:
            return damaged.words
        if self.offline:
            return ", ".join(filter(None, ("Offline", waiting))), self._offline_detail
        if self.lists_too_few:
            return "Back online", "This list has only the photos kept on this device."
        if refused := [write for write in writes.refused if write.kind != "upload"]:
            return f"{counted(len(refused), 'change')} not saved", refused[-1].refusal or ""
        # The Add screen lists its own skipped files.
        if writes.refused and not self.state.adding.active:
            reason = writes.refused[-1].refusal or ""
            return f"{counted(len(writes.refused), 'file')} skipped", reason
        if writes.disk_error or writes.stuck:
            return waiting, writes.disk_error or str(writes.hold_up)
        return None

    @property
    def _offline_detail(self) -> str:
        state, results = self.state, self.state.search.results
        if self.writes.disk_error:
            return self.writes.disk_error
        if state.viewer.photo:
            return "Answers are saved on this device. Updating confidence needs a connection."
        if state.adding.active:
            return "Files that you add are sent when the connection is back."
        if state.teach.active:
            if state.teach.request.error and not state.teach.queue:
                return str(NeedsConnectionError("There are no more questions on this device."))
        elif error := state.search.request.error or (results and results.paging.error):
            shown = results and not state.search.unanswered
            return f"The list has not changed. {error}" if shown else str(error)
        elif self.showing_kept:
            return "Showing only the photos kept on this device."
        return "Keep going. Your answers are saved on this device."

    @property
    def can_keep(self) -> bool:
        results = self.state.search.results
        return bool(results and results.photos and not (self.offline or self.showing_kept))

    def keep(self) -> None:
        """Keep the list that is on show."""
        if results := self.state.search.results:
            self.keeping.keep(results.search, self.state.search.like, self.state.map.view)

    def open(self, kept: KeptSearch) -> None:
        state = self.state
        state.go_to_search()
        state.saved.restore(kept.search, kept.like)
        state.map.move(kept.view.resized(state.map.view.width, state.map.view.height))
        state.map.offers_area = False

    def tick(self, now: float) -> None:
        state = self.state
        if self.offline != self._was_offline:
            self._was_offline = self.offline
            self._sync.start_over()
            if self.shelf.searches and not self.offline:
                # Those shown meanwhile may have been of an older map.
                self._pictures.reload_tiles()
            # The device's pins are not the server's.
            if state.search.results:
                state.map.follow(state.search.results)
        self.keeping.tick(now)
        self._sync.tick(now)

    def close(self) -> None:
        self.keeping.download.cancel()
        self._sync.close()
        self.shelf.close()
        self.state.close()
