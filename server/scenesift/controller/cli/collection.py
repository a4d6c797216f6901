"""Where the batch and layer commands work: on the configured server, or else in this home."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scenesift.controller.cli.connecting import named_server
from scenesift.model.library.batches import clock, gpx, positioning, records, undoing
from scenesift.model.library.layers import layers
from scenesift.model.library.library import Library, open_library
from scenesift.settings import Settings
from scenesift.view.replies.batches import AdjustmentOut, BatchOut
from scenesift.view.replies.maps import DistrictOut, LayerOut
from scenesift_client.api import Client


class LocalCollection:
    """The client's calls about batches and layers, made on this home's database with no server."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def batches(self) -> list[BatchOut]:
        with self._library.database.reading() as db:
            return list(map(BatchOut.model_validate, records.list_batches(db)))

    def shift_clock(self, batch_id: int, seconds: int) -> AdjustmentOut:
        with self._library.writing_as_owner("shift_clock") as db:
            made = clock.shift_clock(db, batch_id, seconds, user=self._library.owner)
        return AdjustmentOut.model_validate(made)

    def position_from_track(
        self, batch_id: int, path: Path, *, utc_offset: str, replace: bool
    ) -> AdjustmentOut:
        library, zone = self._library, positioning.parse_offset(utc_offset)
        with path.open("rb") as file:
            track = gpx.read_track(file, path.name)
        with self._library.writing_as_owner("position_from_track") as db:
            made = positioning.position_from_track(
                db, library, batch_id, track, zone=zone, replace=replace, user=library.owner
            )
        return AdjustmentOut.model_validate(made)

    def undo_adjustment(self, adjustment_id: int) -> None:
        with self._library.writing_as_owner("undo_adjustment") as db:
            undoing.undo_adjustment(db, self._library, adjustment_id)

    def layers(self) -> list[LayerOut]:
        with self._library.database.reading() as db:
            return list(map(LayerOut.model_validate, layers.list_layers(db)))

    def districts(self, layer_id: int) -> list[DistrictOut]:
        with self._library.database.reading() as db:
            return list(map(DistrictOut.of, layers.districts_of(db, layer_id)))

    def add_layer(self, path: Path, name: str, *, label: str) -> LayerOut:
        with path.open("rb") as file:
            new = layers.read_layer(file, path.name, name=name, label=label)
        with self._library.writing_as_owner("add_layer") as db:
            return LayerOut.model_validate(layers.add_layer(db, new, user=self._library.owner))

    def delete_layer(self, layer_id: int) -> None:
        with self._library.writing_as_owner("remove_layer") as db:
            layers.remove_layer(db, layer_id)


@contextmanager
def reach_collection() -> Iterator[Client | LocalCollection]:
    settings = Settings()
    if server := named_server(settings):
        with Client(*server) as client:
            yield client
    else:
        yield LocalCollection(open_library(settings))
