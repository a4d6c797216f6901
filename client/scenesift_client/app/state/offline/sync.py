"""Keeps the device's copies in step: with the user's changes, and with flags and deletions."""

import sqlite3
from collections import deque
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any

from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.offline.amending import with_reply
from scenesift_client.app.state.offline.stand_in import StandIn
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.reads import AfterWrites
from scenesift_client.app.state.pictures.loading import Pictures
from scenesift_client.app.state.root import AppState

_SYNC_SECONDS, _AGAIN_SECONDS = 30, 3


class Sync:
    def __init__(self, state: AppState, stand_in: StandIn, pictures: Pictures[Any, Any]) -> None:
        self._state, self._client, self._shelf = state, stand_in, stand_in.shelf
        self._pictures = pictures
        self._request = AfterWrites(state.writes)
        self._revision: int | None = None
        self._due = self._now = float("-inf")
        # Off the disk, but still in memory if a write overtook the sync.
        self._erased: set[int] = set()
        # Workers may start in any order, so whichever is first does these, oldest first.
        self._amendments: deque[Job] = deque()
        self._amending = Lock()
        state.writes.on_applied = self._follow_write

    def start_over(self) -> None:
        self._due, self._revision = self._now, None

    def tick(self, now: float) -> None:
        self._now, server = now, self._state.server
        due = now >= self._due and not (server.offline or self._request.busy)
        if due and (status := server.status) and status.revision != self._revision:
            self._due = now + _SYNC_SECONDS
            self._request.call(self._erase_gone, partial(self._purge, status.revision), self._fail)

    def close(self) -> None:
        self._request.cancel()
        with suppress(sqlite3.Error):
            self._amend()

    def _erase_gone(self) -> set[int]:
        held = self._pictures.stored_photos() | self._shelf.photos.keys() | self._erased
        gone = self._erased = set(self._client.gone(sorted(held)))
        self._erase(gone)
        return gone

    def _erase(self, gone: set[int]) -> None:
        # A full disk, which stops the shelf, must not spare the others.
        self._pictures.erase(gone)
        self._state.clips.erase(gone)
        self._shelf.remove_photos(gone)

    def _purge(self, revision: int, gone: set[int]) -> None:
        self._revision, self._erased, state = revision, set(), self._state
        self._pictures.drop(gone)
        state.teach.queue = [each for each in state.teach.queue if each.photo.id not in gone]
        for results in filter(None, (state.search.results, state.viewer.results)):
            for photo in results.photos:
                if photo.id in gone:
                    results.verdicts.lose(photo)

    def _fail(self, _: object) -> None:
        self._due = self._now + _AGAIN_SECONDS

    def _follow_write(self, write: Write, reply: object) -> None:
        photo_id = write.fields.get("photo_id")
        if photo_id is None:
            return
        if write.fields.get("verdict") == "flag":
            # The link may go before the next sync, and the flag no longer waits to cover it.
            if not self._state.writes.undos_of(write):
                self._pictures.drop([photo_id])
                self._soon(partial(self._erase, {photo_id}))
        elif self._shelf.searches:
            change = partial(with_reply, write, reply)
            self._soon(partial(self._shelf.change_photo, photo_id, change))

    def _soon(self, amendment: Job) -> None:
        self._amendments.append(amendment)
        self._state.backend.call(self._amend, lambda _: None, lambda _: None)

    def _amend(self) -> None:
        with self._amending:
            while self._amendments:
                self._amendments.popleft()()
