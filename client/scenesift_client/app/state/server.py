"""Whether the server is up, and what it is working on."""

from collections.abc import Callable

from scenesift_client.api import ClientError, ImportReport, Status
from scenesift_client.app.state.calls import Backend, Latest, is_unreachable, status_of
from scenesift_client.app.state.preferences import Preferences

# How long a server may take to start, and how long a running one may take over its first reply.
PATIENCE_SECONDS, REPLY_SECONDS = 40, 4
# The status while offline. Any real one is newer, and has other photos.
UNKNOWN = Status(photos=-1, pending=0, failed=0, revision=-1, latest_import=None)
_POLL_SECONDS = 1.0
_POLL_WHILE_STARTING_SECONDS = 0.2


class ServerState:
    def __init__(self, backend: Backend, preferences: Preferences, now: float) -> None:
        self.status: Status | None = None
        self.error: str | None = None
        self.patience_seconds: float = PATIENCE_SECONDS
        self._missed = self._answered = False
        self._backend = backend
        self._poll = Latest(backend)
        self._report = Latest(backend)
        self._waiting_since = self._next_poll = now
        self._preferences = preferences

    @property
    def offline(self) -> bool:
        return self._backend.link.down

    @property
    def importing(self) -> bool:
        latest = self.status and self.status.latest_import
        return bool(latest and latest.remaining)

    @property
    def working(self) -> bool:
        """Say whether more photos are about to become searchable."""
        return self.importing or bool(self.status and self.status.analysing)

    @property
    def has_news(self) -> bool:
        """Say whether there is work to follow, or a problem that the user has not dismissed."""
        return self.working or self._problems not in ("", self._preferences.get("dismissed"))

    @property
    def _problems(self) -> str:
        """Identify the skipped files and failed photos, so that new ones are shown again."""
        latest = self.status and self.status.latest_import
        failed = self.status.failed if self.status else 0
        skipped = (latest.id, latest.total, latest.skipped) if latest and latest.skipped else None
        return f"{skipped} {failed}" if skipped or failed else ""

    def dismiss_problems(self) -> None:
        self._preferences.set("dismissed", self._problems)
        self._backend.changed()

    def tick(self, now: float) -> None:
        starting = self.status is None and not self.error
        waited = now - self._waiting_since
        if starting and waited > self.patience_seconds and (self._missed or waited > REPLY_SECONDS):
            self._go_offline(f"The server at {self._backend.client.url} is not answering.")
            self._backend.changed()
        if now >= self._next_poll and not self._poll.busy:
            self._next_poll = now + (_POLL_WHILE_STARTING_SECONDS if starting else _POLL_SECONDS)
            self._poll.call(self._read_status, self._receive, self._fail)

    def retry(self, now: float) -> None:
        self.error = None
        self._waiting_since = self._next_poll = now
        self._poll.cancel()
        self.tick(now)

    def fetch_report(
        self, done: Callable[[ImportReport], object], failed: Callable[[ClientError], object]
    ) -> None:
        """Fetch the latest import's report, which names the skipped files."""
        if self.status and (latest := self.status.latest_import):
            self._report.call(lambda: self._backend.client.import_report(latest.id), done, failed)

    def _read_status(self) -> Status | None:
        client = self._backend.probe or self._backend.client
        return client.status() if self._answered or client.is_ready() else None

    def _receive(self, status: Status | None) -> None:
        self._missed = status is None
        if status:
            self.status, self.error = status, None
            self._backend.link.down, self._answered = False, True

    def _fail(self, error: ClientError) -> None:
        # A reply that is not the server's, such as a hotel's sign-in page, is no connection.
        if status_of(error) and not is_unreachable(error):
            self.error, self._backend.link.down = str(error), False
        elif self._missed:
            self._go_offline(str(error))
        else:
            # One lost reply is usual on a poor link.
            self._missed, self._next_poll = True, float("-inf")

    def _go_offline(self, cause: str) -> None:
        self.status, self.error, self._backend.link.down = UNKNOWN, cause, True
