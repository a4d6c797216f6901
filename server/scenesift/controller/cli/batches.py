"""Where the batch commands work, and what they print."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Group, RenderableType
from sqlalchemy.orm import Session

from scenesift.controller.cli.accounts import show, table
from scenesift.controller.cli.connecting import named_server
from scenesift.model.library.batches import clock, gpx, positioning, records, undoing
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.people import history
from scenesift.settings import Settings
from scenesift.view.batches import AdjustmentOut, BatchOut
from scenesift_client.api import Client
from scenesift_client.api.batches import Adjustment, Batch


class LocalBatches:
    """The client's calls about batches, made on this home's database with no server."""

    def __init__(self, library: Library) -> None:
        self._library = library

    @contextmanager
    def _writing(self, action: str) -> Iterator[Session]:
        library = self._library
        with library.database.writing() as db, history.recording(db, action, user=library.owner):
            yield db

    def batches(self) -> list[BatchOut]:
        with self._library.database.reading() as db:
            return list(map(BatchOut.model_validate, records.list_batches(db)))

    def shift_clock(self, batch_id: int, seconds: int) -> AdjustmentOut:
        with self._writing("shift_clock") as db:
            made = clock.shift_clock(db, batch_id, seconds, user=self._library.owner)
        return AdjustmentOut.model_validate(made)

    def position_from_track(
        self, batch_id: int, path: Path, *, utc_offset: str, replace: bool
    ) -> AdjustmentOut:
        library, zone = self._library, positioning.parse_offset(utc_offset)
        with path.open("rb") as file:
            track = gpx.read_track(file, path.name)
        with self._writing("position_from_track") as db:
            made = positioning.position_from_track(
                db, library, batch_id, track, zone=zone, replace=replace, user=library.owner
            )
        return AdjustmentOut.model_validate(made)

    def undo_adjustment(self, adjustment_id: int) -> None:
        with self._writing("undo_adjustment") as db:
            undoing.undo_adjustment(db, self._library, adjustment_id)


@contextmanager
def open_batches() -> Iterator[Client | LocalBatches]:
    settings = Settings()
    if server := named_server(settings):
        with Client(*server) as client:
            yield client
    else:
        yield LocalBatches(open_library(settings))


def show_batches(batches: Sequence[Batch | BatchOut], *, as_json: bool) -> None:
    parts: list[RenderableType] = [
        table(batches, "id", "name", "photos", "unlocated", "added_at", "added_by")
    ]
    for batch in batches:
        if batch.adjustments:
            heading = f"\nAdjustments to batch {batch.id}:"
            parts += [heading, table(batch.adjustments, "id", "summary")]
    show({"batches": batches}, Group(*parts), as_json=as_json)


def show_adjustment(made: Adjustment | AdjustmentOut, *, as_json: bool) -> None:
    show(made, f"{made.summary}\nTo take it back: scenesift batch undo {made.id}", as_json=as_json)
