"""Turning the files and folders that someone chose into uploads, and following those."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from scenesift_client.api import ClientError, Skipped
from scenesift_client.app.state.files.batches import BatchesState
from scenesift_client.app.state.files.folders import find_uploads, readable
from scenesift_client.app.state.outbox import changes
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.outbox.writes import UploadTally, Writes
from scenesift_client.app.state.wording import day_text

MAX_NAME = 100


def batch_name(paths: Sequence[Path], now: datetime) -> str:
    """Name a batch after its folder and the time, since every camera's card has a DCIM."""
    source = paths[0] if len(paths) == 1 else paths[0].parent
    when = f"{day_text(now)} {now:%H:%M:%S}"
    name = " ".join(readable(source.name).split())[: MAX_NAME - len(when) - 2]
    return f"{name}, {when}" if name and name.isprintable() else when


class AddState:
    """With no `batch` named, each choice of files is a batch of its own."""

    def __init__(self, writes: Writes) -> None:
        self.active = False
        self.incident: str | None = None
        self.batch: str | None = None
        self.batches = BatchesState(writes)
        self.looking = 0
        self._writes = writes
        self._passed_over: list[Skipped] = []

    @property
    def busy(self) -> bool:
        return bool(self.looking) or self._writes.uploading

    @property
    def skipped(self) -> list[Skipped]:
        refused = [(write.fields["path"], write.refusal or "") for write in self._refused]
        partly = [
            (path, f"Added without its sidecar. {fault}")
            for path, fault in self._writes.uploads.sidecar_faults
        ]
        return self._passed_over + [Skipped(readable(path), why) for path, why in refused + partly]

    @property
    def _refused(self) -> list[Write]:
        return [write for write in self._writes.refused if write.kind == "upload"]

    def join(self, incident: str | None) -> None:
        self.incident = incident
        self._writes.backend.changed()

    def name_batch(self, name: str) -> None:
        self.batch = " ".join(name.split())[:MAX_NAME].strip() or None
        self._writes.backend.changed()

    def add(self, paths: Sequence[Path]) -> None:
        fields = {"batch": self.batch or batch_name(paths, datetime.now())}
        fields |= {"incident": self.incident} if self.incident else {}

        def look() -> tuple[list[Write], list[Skipped]]:
            found = find_uploads(paths)
            if not (found.files or found.skipped):
                found.skip(paths[0], "There are no files in it.")
            files = found.files.items()
            return [changes.upload(path, beside, **fields) for path, beside in files], found.skipped

        def queue(found: tuple[list[Write], list[Skipped]]) -> None:
            uploads, skipped = found
            self.looking -= 1
            self._passed_over += skipped
            self._writes.send_all(uploads)

        def fail(error: ClientError) -> None:
            queue(([], [Skipped(readable(paths[0]), str(error))]))

        self.looking += 1
        self._writes.backend.call(look, queue, fail)
        self._writes.backend.changed()

    def stop(self) -> None:
        self._writes.discard(*(write for write in self._writes.waiting if write.kind == "upload"))

    def clear(self) -> None:
        """Put away the account of finished uploads."""
        self._passed_over, self._writes.uploads = [], UploadTally()
        self._writes.discard(*self._refused)
