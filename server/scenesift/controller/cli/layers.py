"""Managing layers on the configured server, or else in this home's collection."""

from pathlib import Path

from scenesift.controller.cli.connecting import named_server
from scenesift.model.library.layers import layers
from scenesift.model.library.library import open_library
from scenesift.model.library.people import history
from scenesift.settings import Settings
from scenesift.view.layers import DistrictOut, DistrictsOut, LayerOut, LayersOut
from scenesift_client.api import Client


def add(settings: Settings, path: Path, *, name: str, label: str) -> LayerOut:
    with path.open("rb") as file:
        if server := named_server(settings):
            parts = {"files": {"file": (path.name, file)}, "data": {"name": name, "label": label}}
            return LayerOut.model_validate_json(_ask(server, "POST", "/layers", **parts))
        new = layers.read_layer(file, path.name, name=name, label=label)
    library = open_library(settings)
    with library.database.writing() as db, history.recording(db, "add_layer", user=library.owner):
        return LayerOut.model_validate(layers.add_layer(db, new, user=library.owner))


def listed(settings: Settings) -> LayersOut:
    if server := named_server(settings):
        return LayersOut.model_validate_json(_ask(server, "GET", "/layers"))
    with open_library(settings).database.reading() as db:
        return LayersOut.model_validate({"layers": layers.list_layers(db)})


def districts(settings: Settings, layer_id: int) -> DistrictsOut:
    if server := named_server(settings):
        return DistrictsOut.model_validate_json(
            _ask(server, "GET", f"/layers/{layer_id}/districts")
        )
    with open_library(settings).database.reading() as db:
        return DistrictsOut(districts=list(map(DistrictOut.of, layers.districts_of(db, layer_id))))


def remove(settings: Settings, layer_id: int) -> None:
    if server := named_server(settings):
        _ask(server, "DELETE", f"/layers/{layer_id}")
        return
    library = open_library(settings)
    with (
        library.database.writing() as db,
        history.recording(db, "remove_layer", user=library.owner),
    ):
        layers.remove_layer(db, layer_id)


def _ask(server: tuple[str, str], method: str, route: str, **options: object) -> bytes:
    with Client(*server) as client:
        return client.request(method, route, **options).content
