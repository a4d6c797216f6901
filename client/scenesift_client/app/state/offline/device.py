"""Keeps what is on the device in step with the server, and says how that stands."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

from scenesift_client.api import Feedback, Photo, Search
from scenesift_client.app.state.calls import NeedsConnectionError
from scenesift_client.app.state.offline import sifting
from scenesift_client.app.state.offline.damage import DamagedFiles
from scenesift_client.app.state.offline.keeping import Keeping
from scenesift_client.app.state.offline.shelf import KeptPhoto, KeptSearch
from scenesift_client.app.state.offline.stand_in import StandIn, with_write
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.writes import AfterWrites
from scenesift_client.app.state.pictures.loading import Pictures
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.server import REPLY_SECONDS
from scenesift_client.app.state.wording import counted

SYNC_SECONDS = 30
_SYNC_AGAIN_SECONDS = 3


def _applied(write: Write, reply: object, kept: KeptPhoto) -> KeptPhoto:
    """Give the kept copy as it is now that the server has the write."""
    kept, fields = with_write(kept, write), write.fields
    if isinstance(reply, Photo):
        return replace(kept, photo=reply)
    if isinstance(reply, list):
        return replace(kept, scores=tuple(reply))
    if isinstance(reply, Feedback):
        topic = sifting.topic_of(Search(fields["q"], fields["like"]))
        return replace(kept, verdicts=(*kept.verdicts, (topic, reply)))
    standing = (each for each in kept.verdicts if each[1].id != fields["feedback_id"])
    return replace(kept, verdicts=tuple(standing))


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
        self._sync = AfterWrites(state.writes)
        self._synced_revision: int | None = None
        self._sync_due = self._now = float("-inf")
        self._was_offline = False
        # Off the disk, but still in memory if a write overtook the sync.
        self._erased: set[int] = set()
        # Workers may start in any order, so each takes the oldest of these.
        self._applying: deque[tuple[int, Callable[[KeptPhoto], KeptPhoto]]] = deque()
        self._applying_lock = Lock()
        stand_in.waiting = lambda: self.writes.waiting
        self.writes.on_applied = self._follow_write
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
        if refused := [write for write in writes.refused if write.kind != "upload"]:
            return f"{counted(len(refused), 'change')} not saved", refused[-1].refusal or ""
        # The Add screen lists its own skipped files.
        if writes.refused and not self.state.adding.active:
            return f"{counted(len(writes.refused), 'file')} skipped", writes.refused[
                -1
            ].refusal or ""
        if writes.disk_error or writes.stuck:
            return waiting, writes.disk_error or str(writes.hold_up)
        if self.showing_kept:
            return "Back online", "This list has only the photos kept on this device."
        return None

    @property
    def _offline_detail(self) -> str:
        state, results = self.state, self.state.search.results
        if self.writes.disk_error:
            return self.writes.disk_error
        if state.viewer.photo:
            return "Answers are saved on this device. Updating confidence needs a connection."
        if state.teach.active:
            if state.teach.request.error and not state.teach.queue:
                return str(NeedsConnectionError("There are no more questions on this device."))
        elif error := state.search.request.error or (results and results.paging.error):
            return f"The list has not changed. {error}" if results else str(error)
        elif self.showing_kept:
            return "Showing only the photos kept on this device."
        return "Keep going. Your answers are saved on this device."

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
        self._now, state = now, self.state
        if self.offline != self._was_offline:
            self._was_offline = self.offline
            self._sync_due, self._synced_revision = now, None
            # The device's pins are not the server's.
            if state.search.results:
                state.map.follow(state.search.results)
        self.keeping.tick(now)
        status = state.server.status
        due = now >= self._sync_due and not (self.offline or self._sync.busy)
        if due and status and status.revision != self._synced_revision:
            self._sync_due = now + SYNC_SECONDS
            self._sync.call(self._find_gone, partial(self._purge, status.revision), self._fail)

    def close(self) -> None:
        self.keeping.download.cancel()
        self._sync.cancel()
        self.shelf.close()
        self.state.close()

    def _find_gone(self) -> set[int]:
        held = self._pictures.stored_photos() | self.shelf.photos.keys() | self._erased
        gone = self._erased = set(self._stand_in.gone(sorted(held)))
        self.shelf.remove_photos(gone)
        self._pictures.erase(gone)
        return gone

    def _purge(self, revision: int, gone: set[int]) -> None:
        self._synced_revision, self._erased, state = revision, set(), self.state
        self._pictures.drop(gone)
        state.teach.queue = [each for each in state.teach.queue if each.photo.id not in gone]
        for results in filter(None, (state.search.results, state.viewer.results)):
            for photo in results.photos:
                if photo.id in gone:
                    results.verdicts.lose(photo)

    def _fail(self, _: object) -> None:
        self._sync_due = self._now + _SYNC_AGAIN_SECONDS

    def _follow_write(self, write: Write, reply: object) -> None:
        if write.fields.get("verdict") == "flag":
            self._sync_due = self._now
        elif self.shelf.searches and "photo_id" in write.fields:
            self._applying.append((write.fields["photo_id"], partial(_applied, write, reply)))
            self._backend.call(self._apply, lambda _: None, lambda _: None)

    def _apply(self) -> None:
        with self._applying_lock:
            self.shelf.change_photo(*self._applying.popleft())
