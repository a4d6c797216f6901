"""Runs slow work off the UI thread and brings the outcome back to it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar
from uuid import uuid4

from scenesift_client.api import (
    Client,
    ClientError,
    ForeignReplyError,
    RefusedError,
    UnreachableError,
)

T = TypeVar("T")
Job = Callable[[], object]

logger = logging.getLogger(__name__)


class NeedsConnectionError(UnreachableError):
    def __init__(self, why: str = "") -> None:
        super().__init__(f"Needs a connection. {why}".removesuffix(". "))


def status_of(error: ClientError | None) -> int:
    """Give the status with which the server itself refused, or else 0."""
    if isinstance(error, RefusedError) and not isinstance(error, ForeignReplyError):
        return error.status
    return 0


def is_missing(error: ClientError) -> bool:
    return status_of(error) == 404


def is_refusal(error: ClientError) -> bool:
    """Say whether the same request would fail again."""
    if isinstance(error, ForeignReplyError):
        # Only a proxy's limit on size is about the request itself.
        return error.status == 413
    return 400 <= (status := status_of(error)) < 500 and status not in (401, 408, 429)


def is_unreachable(error: ClientError | None) -> bool:
    away = isinstance(error, UnreachableError | ForeignReplyError)
    return away or status_of(error) in (502, 503, 504)


class Workers:
    """A pool of daemon threads: unlike an executor's, a hung request cannot delay exit."""

    def __init__(self, count: int) -> None:
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._count = count
        for _ in range(count):
            Thread(target=self._work, name="scenesift-app", daemon=True).start()

    def submit(self, job: Job) -> None:
        self._jobs.put(job)

    def close(self) -> None:
        for _ in range(self._count):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            job()


@dataclass
class Link:
    """Whether the server is out of reach, as the last poll found."""

    down: bool = False


@dataclass(frozen=True)
class Backend:
    """The state objects' way to the server, and back to the screen."""

    client: Client
    in_background: Callable[[Job], object]
    on_ui_thread: Callable[[Job], object]
    changed: Job
    link: Link = field(default_factory=Link)
    # What to poll the server with, if `client` does not try while the link is down.
    probe: Client | None = None

    def call(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[ClientError], object],
    ) -> None:
        """Run `work` in the background, then `done` or `failed` on the UI thread."""

        def job() -> None:
            try:
                outcome = partial(done, work())
            except ClientError as error:
                outcome = partial(failed, error)
            except Exception as error:
                # Such as a hotel's sign-in page where JSON was due. The screen must still hear.
                logger.debug("Unreadable reply", exc_info=True)
                outcome = partial(failed, ClientError(f"Cannot read the server's reply: {error}"))
            self.on_ui_thread(outcome)

        self.in_background(job)


class Latest:
    """A series of calls of which only the newest counts. Older replies are dropped by ticket."""

    def __init__(self, backend: Backend) -> None:
        self.busy = False
        self.error: ClientError | None = None
        self._backend = backend
        self._ticket = 0

    def cancel(self) -> None:
        self._ticket += 1
        self.busy, self.error = False, None

    def _begin(self) -> int:
        """Supersede any earlier call, and give the new one's ticket."""
        self.cancel()
        self.busy = True
        return self._ticket

    def call(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[ClientError], object] | None = None,
    ) -> None:
        ticket = self._begin()

        def settle(error: ClientError | None, then: Job) -> None:
            if ticket == self._ticket:
                self.busy, self.error = False, error
                then()
                self._backend.changed()

        self._backend.call(
            # A call that was superseded while it queued is not sent at all.
            lambda: [work()] if ticket == self._ticket else [],
            lambda replies: settle(None, lambda: done(*replies)),
            lambda error: settle(error, lambda: failed and failed(error)),
        )
        self._backend.changed()


class Changing(Latest):
    """Changes that do not wait in the outbox. Trying one again cannot apply it twice."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._keys: dict[object, str] = {}

    def send(
        self,
        what: object,
        work: Callable[[Client], T],
        done: Callable[[T], object],
        failed: Job = lambda: None,
    ) -> None:
        """`what` tells this change from others. It keeps its key until its outcome is known."""
        client = self._backend.client.once(self._keys.setdefault(what, uuid4().hex))

        def finish(reply: T) -> None:
            self._keys.clear()
            done(reply)

        def fail(error: ClientError) -> None:
            if is_refusal(error):
                del self._keys[what]
            failed()

        self.call(partial(work, client), finish, fail)
