"""Saving the current results to a file on this device."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from platformdirs import user_downloads_path

from scenesift_client.api import ClientError, Layer, Page, Saved, Search
from scenesift_client.app.state.calls import Latest, NeedsConnectionError
from scenesift_client.app.state.files.folders import unused_path
from scenesift_client.app.state.outbox.reads import AfterWrites
from scenesift_client.app.state.outbox.writes import Writes
from scenesift_client.app.state.preferences import Preferences

Kind = Literal["geojson", "kmz", "csv", "pdf"]


class ExportState:
    def __init__(self, writes: Writes, preferences: Preferences) -> None:
        self._preferences = preferences
        self.folder = Path(str(preferences.get("exports") or user_downloads_path()))
        self.search = Search()
        self.page: Page | None = None
        # The layers that have districts, and the one that groups the report's counts.
        self.layers: list[Layer] = []
        self.layer: Layer | None = None
        self.saved: tuple[Path, Saved] | None = None
        # The count waits for verdicts and flags, and saving waits for the count.
        self.counting = AfterWrites(writes)
        self.saving = Latest(writes.backend)
        self._client, self._link = writes.backend.client, writes.backend.link

    def use_folder(self, folder: Path) -> None:
        self.folder, self.saved = folder, None
        self._preferences.set("exports", str(folder))

    def begin(self, search: Search) -> None:
        """Count afresh, since the list on screen may be behind."""

        def count() -> tuple[Page, list[Layer]]:
            # The photos that are kept on the device are not what an export would hold.
            if self._link.down:
                raise NeedsConnectionError
            return self._client.search(self.search, limit=1), self._client.layers()

        def show(reply: tuple[Page, list[Layer]]) -> None:
            self.page, layers = reply
            self.layers = [layer for layer in layers if layer.districts]
            if self.layer not in self.layers:
                self.layer = next(iter(self.layers), None)

        if not self.saving.busy:
            self.saving.cancel()
            self.search, self.page, self.saved = replace(search, stack=False), None, None
            self.counting.call(count, show)

    def save(self, kind: Kind) -> None:
        search, folder, layer = self.search, self.folder, self.layer.id if self.layer else None

        def write() -> tuple[Path, Saved]:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                path = unused_path(folder, f"scenesift-{datetime.now():%Y-%m-%d-%H%M}", f".{kind}")
                if kind == "pdf":
                    return path, self._client.report(search, path, layer=layer)
                return path, self._client.export(search, kind, path)
            except OSError as error:
                raise ClientError(f"Cannot save in {folder}: {error.strerror}.") from error

        def show(saved: tuple[Path, Saved]) -> None:
            self.saved = saved

        self.saved = None
        self.saving.call(write, show)
