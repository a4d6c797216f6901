"""Who is using the app, and what their role allows."""

from scenesift_client.api import ClientError, User
from scenesift_client.app.state.calls import Backend, Latest, status_of
from scenesift_client.app.state.preferences import Preferences

_POLL_SECONDS, _FIRST_POLL_SECONDS = 3.0, 0.5


class AccountState:
    """The name and role are remembered, so that the right controls show with no connection."""

    def __init__(self, backend: Backend, preferences: Preferences) -> None:
        self.name = str(preferences.get("name") or "")
        self.role = str(preferences.get("role") or "")
        self.revoked = False
        # Whether the server has said so in this run.
        self.confirmed = False
        self._client, self._preferences = backend.client, preferences
        self._request = Latest(backend)
        self._due = float("-inf")

    @property
    def may_edit(self) -> bool:
        return self.role in ("analyst", "admin")

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    def tick(self, now: float) -> None:
        if now >= self._due and not self._request.busy:
            self._due = now + (_POLL_SECONDS if self.role else _FIRST_POLL_SECONDS)
            self._request.call(lambda: self._client.accounts.me(), self._adopt, self._fail)

    def _adopt(self, user: User) -> None:
        self.confirmed = True
        if (user.name, user.role) != (self.name, self.role):
            self.name, self.role = user.name, user.role
            self._preferences.set("name", user.name)
            self._preferences.set("role", user.role)

    def _fail(self, error: ClientError) -> None:
        self.revoked = status_of(error) == 401
