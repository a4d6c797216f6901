"""One method for each call of the REST API."""

from scenesift_client.api.batches import BatchCalls
from scenesift_client.api.errors import RefusedError, UnreachableError
from scenesift_client.api.maps import MapCalls
from scenesift_client.api.models import ImportReport, Status
from scenesift_client.api.photos import PhotoCalls
from scenesift_client.api.searches import SearchCalls
from scenesift_client.api.teaching import TeachingCalls


class Client(SearchCalls, PhotoCalls, TeachingCalls, MapCalls, BatchCalls):
    """A connection to one server. Threads may share it."""

    def is_ready(self) -> bool:
        """Say whether the server can answer searches yet."""
        try:
            self.request("GET", "/health")
        except (RefusedError, UnreachableError):
            return False
        return True

    def status(self) -> Status:
        return self._call(Status, "GET", "/status")

    def import_report(self, import_id: int) -> ImportReport:
        return self._call(ImportReport, "GET", f"/imports/{import_id}")
