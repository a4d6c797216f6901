"""An admin's review of flagged photos, one at a time."""

from collections.abc import Callable

from scenesift_client.api import Client, Flag
from scenesift_client.app.state.calls import Backend, Changing


class FlagReview:
    def __init__(self, backend: Backend) -> None:
        self.flags: list[Flag] | None = None
        self.index = 0
        self.request = Changing(backend)
        self._client = backend.client
        self.request.call(self._client.flags, self._show)

    @property
    def flag(self) -> Flag | None:
        return self.flags[self.index] if self.flags else None

    def step(self, by: int) -> None:
        self.index = max(min(self.index + by, len(self.flags or ()) - 1), 0)

    def restore(self) -> None:
        self._decide(Client.restore)

    def delete(self) -> None:
        self._decide(Client.delete_photo)

    def _decide(self, action: Callable[[Client, int], None]) -> None:
        if not (flag := self.flag):
            return

        def work(client: Client) -> list[Flag]:
            action(client, flag.photo.id)
            return self._client.flags()

        self.request.send((action, flag), work, self._show)

    def _show(self, flags: list[Flag]) -> None:
        self.flags = flags
        self.step(0)
