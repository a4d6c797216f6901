"""The damaged files that were set aside on this device, and telling the user of them."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scenesift_client.app.state import storage
from scenesift_client.app.state.calls import Latest
from scenesift_client.app.state.offline.shelf import Shelf
from scenesift_client.app.state.outbox.writes import Writes

_WORDS = {
    "outbox": (
        "Waiting changes damaged",
        "Those that could be read will be sent. Check your latest work.",
    ),
    "kept": (
        "Kept searches damaged",
        "Your changes are safe. Keep the searches again when connected.",
    ),
}


@dataclass(frozen=True)
class DamagedFile:
    path: Path

    @property
    def words(self) -> tuple[str, str]:
        """Give a headline, and what it means for the user."""
        return _WORDS["outbox" if self.path.name.startswith("outbox") else "kept"]


class DamagedFiles:
    def __init__(self, writes: Writes, shelf: Shelf) -> None:
        self._writes, self._shelf = writes, shelf
        self._earlier = storage.set_aside_in(shelf.folder)
        self._seen: set[Path] = set()
        self._deleted: set[Path] = set()
        self._deleting = Latest(writes.backend)

    @property
    def listed(self) -> list[DamagedFile]:
        paths = {*self._earlier, *self._in_this_run} - self._deleted
        return [DamagedFile(path) for path in sorted(paths)]

    @property
    def news(self) -> DamagedFile | None:
        return next((DamagedFile(p) for p in self._in_this_run if p not in self._seen), None)

    def acknowledge(self) -> None:
        self._seen.update(self._in_this_run)
        self._writes.backend.changed()

    def delete(self, file: DamagedFile) -> None:
        work = partial(storage.delete, file.path)
        self._deleting.call(work, lambda _: self._deleted.add(file.path))

    @property
    def _in_this_run(self) -> list[Path]:
        return [path for path in (self._writes.set_aside, self._shelf.set_aside) if path]
