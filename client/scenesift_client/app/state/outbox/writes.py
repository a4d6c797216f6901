"""The queue through which every change reaches the server: once, in order, however late."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from scenesift_client.api import ClientError, Feedback, RefusedError
from scenesift_client.app.state.calls import Backend, Job, is_refusal
from scenesift_client.app.state.outbox.changes import Uploaded, Write, apply
from scenesift_client.app.state.outbox.store import Outbox

T = TypeVar("T")
Done = Callable[[Any], object]
RollBack = Callable[[ClientError], object]

_LONGEST_PAUSE_SECONDS = 30
_QUIET_FAILURES = 3
_STORE_AGAIN_SECONDS = 5


@dataclass
class _Lane:
    """Writes that go one at a time. `hold_up` is why the first has not got through."""

    waiting: list[Write] = field(default_factory=list)
    sending: bool = False
    hold_up: ClientError | None = None
    failures: int = 0
    due: float = float("-inf")


@dataclass
class UploadTally:
    """The uploads since their queue was last empty. `share` is of the file on its way."""

    total: int = 0
    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    share: float = 0
    sidecar_faults: list[tuple[str, str]] = field(default_factory=list)

    @property
    def finished(self) -> int:
        return self.added + self.duplicates + self.skipped


class Writes:
    """The caller shows each write as done at once. Uploads have a lane of their own."""

    def __init__(self, backend: Backend, outbox: Outbox) -> None:
        self.backend = backend
        self.count = 0
        self.refused: list[Write] = []
        self.disk_error: str | None = None
        self.on_applied: Callable[[Write, object], object] = lambda *_: None
        self.set_aside = outbox.set_aside
        self._outbox = outbox
        self._changes, self._uploads = self._lanes = _Lane(), _Lane()
        self._listeners: dict[Write, list[tuple[Done | None, RollBack | None]]] = {}
        self._followers: list[Job] = []
        self._now = self._store_due = 0.0
        self._closed = False
        for write in outbox.found:
            (self.refused if write.refusal else self._lane(write).waiting).append(write)
        for lane in self._lanes:
            for write in lane.waiting[:1]:
                write.tried = True
        self.uploads = UploadTally(total=len(self._uploads.waiting))

    @property
    def waiting(self) -> list[Write]:
        return self._changes.waiting + self._uploads.waiting

    @property
    def busy(self) -> bool:
        """Say whether a change other than an upload is waiting."""
        return bool(self._changes.waiting)

    @property
    def uploading(self) -> bool:
        return bool(self._uploads.waiting)

    @property
    def hold_up(self) -> ClientError | None:
        return self._changes.hold_up or self._uploads.hold_up

    @property
    def stuck(self) -> bool:
        """Say whether a write has failed often enough to be worth mentioning."""
        return any(lane.failures >= _QUIET_FAILURES for lane in self._lanes)

    def send(
        self, write: Write, done: Done | None = None, roll_back: RollBack | None = None
    ) -> None:
        """`done` gets the reply. `roll_back` runs if it is refused or discarded."""
        self.listen(write, done, roll_back)
        self.send_all([write])

    def send_all(self, writes: Sequence[Write]) -> None:
        self._store(put=writes)
        self._queue(writes)

    def adopt(self, writes: Sequence[Write]) -> None:
        """Take over the changes of another outbox, as they stand there."""
        known = {write.key for write in (*self.waiting, *self.refused)}
        writes = [write for write in writes if write.key not in known]
        self._store(put=writes)
        self.refused += [write for write in writes if write.refusal]
        self._queue([write for write in writes if not write.refusal])

    def listen(self, write: Write, done: Done | None, roll_back: RollBack | None) -> None:
        self._listeners.setdefault(write, []).append((done, roll_back))

    def undos_of(self, write: Write) -> list[Write]:
        return [undo for undo in self._changes.waiting if undo.fields.get("after") == write.key]

    def withdraw(self, write: Write | None) -> bool:
        """Take back a write that has never left the device, and say whether it was one."""
        return bool(self.withdraw_all([write]))

    def withdraw_all(self, writes: Iterable[Write | None]) -> list[Write]:
        """Take back those that have never left the device, and list them."""
        unsent = [w for w in writes if w and not w.tried and w in self._lane(w).waiting]
        for write in unsent:
            self._listeners.pop(write, None)
        if unsent:
            self.discard(*unsent)
        return unsent

    def discard(self, *writes: Write) -> None:
        """Give up on waiting or refused writes. One that was tried may have been applied."""
        undos = [undo for write in writes for undo in self.undos_of(write)]
        self._store(remove=[*writes, *undos])
        for write in (*writes, *undos):
            if write in self.refused:
                self.refused.remove(write)
            elif write in self._lane(write).waiting:
                self.uploads.total -= write.kind == "upload"
                self._leave(write, ClientError("It was discarded."))
        self._advance()

    def try_again(self, *refused: Write) -> None:
        refused = tuple(write for write in refused if write in self.refused)
        for write in refused:
            self.refused.remove(write)
            write.refusal = None
        self._store(put=refused, remove=refused)
        self._queue(refused)

    def retry(self) -> None:
        """End any pause between tries."""
        for lane in self._lanes:
            lane.due, lane.failures = float("-inf"), 0
        self._advance()

    def then(self, job: Job) -> None:
        """Run `job` as soon as no change is waiting, or none can get through."""
        if self._flowing:
            self._followers.append(job)
        else:
            job()

    def tick(self, now: float) -> None:
        self._now = now
        if self.disk_error and now >= self._store_due:
            self._store()
            self.backend.changed()
        if self.busy or self.uploading:
            self._advance(quietly=self.backend.link.down or not self._uploads.sending)

    def close(self) -> None:
        """Stop sending. What still waits goes when this outbox is next opened."""
        self._store()
        self._closed = True
        self._outbox.close()

    @property
    def _flowing(self) -> bool:
        stuck = self._changes.failures >= _QUIET_FAILURES
        return self.busy and not (stuck or self.backend.link.down)

    def _lane(self, write: Write) -> _Lane:
        return self._uploads if write.kind == "upload" else self._changes

    def _queue(self, writes: Sequence[Write]) -> None:
        for write in writes:
            if write.kind != "upload":
                self.count += 1
            elif self.uploading:
                self.uploads.total += 1
            else:
                self.uploads = UploadTally(total=1)
            self._lane(write).waiting.append(write)
        self._advance()

    def _store(self, put: Sequence[Write] = (), remove: Sequence[Write] = ()) -> None:
        try:
            self._outbox.update(put, remove)
            self.disk_error = None
        except sqlite3.Error as error:
            self._store_due = self._now + _STORE_AGAIN_SECONDS
            self.disk_error = f"Keep the app open: changes cannot be stored here ({error})."

    def _advance(self, *, quietly: bool = False) -> None:
        for lane in self._lanes:
            ready = lane.waiting and not lane.sending and self._now >= lane.due
            if ready and not (self.backend.link.down or self._closed):
                write = lane.waiting[0]
                lane.sending = write.tried = True
                self.backend.call(
                    partial(apply, write, self.backend.client, partial(self._progress, write)),
                    partial(self._settle, write, self._succeed),
                    partial(self._settle, write, self._fail),
                )
        while self._followers and not self._flowing:
            self._followers.pop(0)()
        if not quietly:
            self.backend.changed()

    def _progress(self, write: Write, share: float) -> None:
        if self._closed or self._uploads.waiting[:1] != [write]:
            raise ClientError("The upload was stopped.")
        self.uploads.share = share

    def _settle(self, write: Write, settle: Callable[[Write, T], None], outcome: T) -> None:
        lane = self._lane(write)
        lane.sending = False
        if lane is self._uploads:
            self.uploads.share = 0
        if not self._closed:
            if write in lane.waiting:
                settle(write, outcome)
            self._advance()

    def _succeed(self, write: Write, reply: object) -> None:
        undos = self.undos_of(write)
        if isinstance(reply, Feedback):
            for undo in undos:
                undo.fields["feedback_id"] = reply.id
        elif isinstance(reply, Uploaded):
            self.uploads.added += reply.is_new
            self.uploads.duplicates += not reply.is_new
            if reply.sidecar_fault:
                self.uploads.sidecar_faults.append((write.fields["path"], reply.sidecar_fault))
        self._store(put=undos, remove=[write])
        self.on_applied(write, reply)
        self._leave(write, reply)

    def _fail(self, write: Write, error: ClientError) -> None:
        lane = self._lane(write)
        if not is_refusal(error):
            asked = error.retry_after_seconds if isinstance(error, RefusedError) else None
            pause = asked or min(0.5 * 2 ** min(lane.failures, 10), _LONGEST_PAUSE_SECONDS)
            lane.hold_up, lane.failures, lane.due = error, lane.failures + 1, self._now + pause
        elif undos := self.undos_of(write):
            # It was taken back anyway, so nothing is lost.
            self._store(remove=[write, *undos])
            for gone in (write, *undos):
                self._leave(gone, error)
        else:
            write.refusal = str(error)
            self._store(put=[write])
            self.refused.append(write)
            self.uploads.skipped += write.kind == "upload"
            self._leave(write, error)

    def _leave(self, write: Write, outcome: object) -> None:
        lane = self._lane(write)
        if write is lane.waiting[0]:
            lane.hold_up, lane.failures, lane.due = None, 0, float("-inf")
        lane.waiting.remove(write)
        for done, roll_back in self._listeners.pop(write, ()):
            if listener := roll_back if isinstance(outcome, ClientError) else done:
                listener(outcome)  # type: ignore[arg-type]
