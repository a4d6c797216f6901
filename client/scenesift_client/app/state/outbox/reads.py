"""Reads that must not overtake the user's own changes."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from scenesift_client.api import ClientError
from scenesift_client.app.state.calls import Latest
from scenesift_client.app.state.outbox.writes import Writes

T = TypeVar("T")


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
        ticket = self._begin()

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
