"""The incidents that photos are filed under."""

from scenesift_client.api import Incident
from scenesift_client.app.state.calls import Backend, Latest


class IncidentsState:
    def __init__(self, backend: Backend) -> None:
        self.listed: list[Incident] = []
        self._client, self._request = backend.client, Latest(backend)

    def load(self) -> None:
        self._request.call(self._client.incidents, self._show)

    def _show(self, incidents: list[Incident]) -> None:
        self.listed = incidents
