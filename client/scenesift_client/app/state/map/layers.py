"""The GeoJSON layers on the map, and how each of their districts stands in a search."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from scenesift_client.api import (
    Client,
    ClientError,
    District,
    DistrictTally,
    Layer,
    Search,
)
from scenesift_client.app.state.calls import Backend, Changing, Job, Latest
from scenesift_client.app.state.files.folders import readable


def all_districts(client: Client) -> dict[int, District]:
    layers = (layer for layer in client.layers() if layer.districts)
    return {district.id: district for layer in layers for district in client.districts(layer.id)}


def district_tallies(
    client: Client, search: Search, layer: Layer
) -> list[tuple[District, DistrictTally]]:
    """List those with most matches first, then the unphotographed, which need a visit."""
    whole = replace(search, district=None, pin=None, stack_of=None, bbox=None, located=None)
    tallies = {tally.id: tally for tally in client.district_tallies(whole, layer.id)}
    pairs = ((district, tallies[district.id]) for district in client.districts(layer.id))
    return sorted(pairs, key=lambda p: (-p[1].matches, p[1].taken > 0, p[0].name.casefold()))


class LayersState:
    def __init__(self, backend: Backend, redraw: Job) -> None:
        self.listed: list[Layer] = []
        self.loading, self.changing = Latest(backend), Changing(backend)
        self._client, self._redraw = backend.client, redraw

    def load(self) -> None:
        self.loading.call(self._client.layers, self._show)

    def add(self, path: Path) -> None:
        def send(client: Client) -> None:
            try:
                client.add_layer(path)
            except OSError as error:
                reason = f"{readable(path.name)} cannot be opened: {error.strerror}."
                raise ClientError(reason) from error

        self._change(path, send, lambda: None)

    def remove(self, layer: Layer, removed: Callable[[set[int]], object]) -> None:
        """`removed` hears which districts went with it."""
        gone: set[int] = set()

        def send(client: Client) -> None:
            gone.update(district.id for district in self._client.districts(layer.id))
            client.delete_layer(layer.id)

        self._change(layer, send, partial(removed, gone))

    def _change(self, what: object, send: Callable[[Client], object], then: Job) -> None:
        def done(_: object) -> None:
            self.load()
            self._redraw()
            then()

        # One that failed may have been applied all the same.
        self.changing.send(what, send, done, self.load)

    def _show(self, layers: list[Layer]) -> None:
        self.listed = layers
