"""The one queue through which verdicts, answers and their undoing reach the server."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from scenesift_client.api import Client, ClientError
from scenesift_client.app.state.calls import Backend, Job, Latest

T = TypeVar("T")


class Writes:
    """Sends one write at a time, in the order given. The caller shows each as done at once."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.count = 0
        self._waiting: deque[Job] = deque()
        self._followers: list[Job] = []
        self._failures: list[ClientError] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    @property
    def error(self) -> str | None:
        if not self._failures:
            return None
        count = len(self._failures)
        lost = "Your change was" if count == 1 else f"{count:,} changes were"
        return f"{lost} not saved. {self._failures[-1]}"

    def dismiss_error(self) -> None:
        self._failures.clear()
        self.backend.changed()

    def send(
        self,
        write: Callable[[Client], T],
        done: Callable[[T], object],
        roll_back: Callable[[ClientError], object],
    ) -> None:
        def succeed(reply: T) -> None:
            done(reply)
            self._advance()

        def fail(error: ClientError) -> None:
            self._failures.append(error)
            roll_back(error)
            self._advance()

        self.count += 1
        work = partial(write, self.backend.client)
        self._waiting.append(partial(self.backend.call, work, succeed, fail))
        if len(self._waiting) == 1:
            self._waiting[0]()
        self.backend.changed()

    def then(self, job: Job) -> None:
        """Run `job` as soon as no write is waiting."""
        if self.busy:
            self._followers.append(job)
        else:
            job()

    def _advance(self) -> None:
        self._waiting.popleft()
        if self._waiting:
            self._waiting[0]()
        else:
            followers, self._followers = self._followers, []
            for job in followers:
                job()
        self.backend.changed()


class AfterWrites(Latest):
    """Reads whose reply must know of every write. One that a write overtakes is made again."""

    def __init__(self, writes: Writes) -> None:
        super().__init__(writes.backend)
        self._writes = writes

    def call(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[ClientError], object] | None = None,
    ) -> None:
        self.cancel()
        self.busy = True
        ticket = self._ticket

        def arrive(count: int, reply: T) -> None:
            if count == self._writes.count:
                done(reply)
            else:
                self.call(work, done, failed)

        def start() -> None:
            if ticket == self._ticket:
                Latest.call(self, work, partial(arrive, self._writes.count), failed)

        self._writes.then(start)
        self._backend.changed()
