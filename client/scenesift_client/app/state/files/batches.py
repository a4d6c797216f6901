"""The batches of photos, and mending a batch's clock and positions."""

from collections.abc import Callable
from datetime import timezone
from pathlib import Path

from scenesift_client.api import Adjustment, Batch, Client, ClientError
from scenesift_client.app.state.calls import Changing, Job, Latest
from scenesift_client.app.state.outbox.writes import Writes


class BatchesState:
    """These changes do not wait in the outbox: what they did must be seen before the next."""

    def __init__(self, writes: Writes) -> None:
        self.listed: list[Batch] = []
        self.listing, self.changing = Latest(writes.backend), Changing(writes.backend)
        self._writes, self._client = writes, writes.backend.client
        self._loaded_at: object = None

    def find(self, batch_id: int) -> Batch | None:
        return next((batch for batch in self.listed if batch.id == batch_id), None)

    def obstacle(self, batch: Batch) -> str | None:
        """Say why the batch cannot be changed now."""
        if self._writes.backend.link.down:
            return "Changing a batch needs a connection."
        if any(write.fields.get("batch") == batch.name for write in self._writes.waiting):
            return "Some of its files are still being sent. Change it once they have arrived."
        return None

    def follow(self, moment: object) -> None:
        """Load the list, unless it was loaded at this same state of the collection."""
        if moment != self._loaded_at and not (self.listing.busy or self.changing.busy):
            self._loaded_at = moment
            self.listing.call(lambda: self._client.batches(), self._show)

    def expire(self) -> None:
        self._loaded_at = None

    def shift_clock(self, batch: Batch, seconds: int, done: Job) -> None:
        self._change(("clock", batch.id, seconds), lambda c: c.shift_clock(batch.id, seconds), done)

    def follow_track(
        self, batch: Batch, path: Path, zone: timezone | None, done: Job, *, replace: bool
    ) -> None:
        """`zone` is for photos that have none. `replace` also moves those with a position."""
        offset = (zone.tzname(None).removeprefix("UTC") or "+00:00") if zone else ""

        def send(client: Client) -> Adjustment:
            try:
                return client.position_from_track(
                    batch.id, path, utc_offset=offset, replace=replace
                )
            except OSError as error:
                raise ClientError(f"Cannot read the file: {error.strerror}.") from error

        self._change(("track", batch.id, path, offset, replace), send, done)

    def undo(self, adjustment: Adjustment) -> None:
        undo = ("undo", adjustment.id)
        self._change(undo, lambda client: client.undo_adjustment(adjustment.id), lambda: None)

    def _change(self, what: object, send: Callable[[Client], object], done: Job) -> None:
        if self.changing.busy:
            return

        def work(client: Client) -> list[Batch]:
            send(client)
            return self._client.batches()

        def finish(listed: list[Batch]) -> None:
            self._show(listed)
            done()

        self.listing.cancel()
        # One that failed may have been applied all the same.
        self.changing.send(what, work, finish, self.expire)

    def _show(self, listed: list[Batch]) -> None:
        self.listed = listed
