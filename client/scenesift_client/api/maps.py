"""The calls that fill the map: tiles, pins, coverage and layers."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from scenesift_client.api.connection import PATIENT, Connection, named
from scenesift_client.api.models import Area, BaseMap, Pin, Search


@dataclass(frozen=True)
class Tally:
    """How many photos match, of all that were `taken` in an area, and when the latest was."""

    matches: int
    taken: int
    latest: datetime | None


@dataclass(frozen=True)
class Cell(Tally):
    latitude: float
    longitude: float


@dataclass(frozen=True)
class Coverage(Tally):
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Layer:
    """`districts` counts those of its features that are polygons."""

    id: int
    name: str
    features: int
    districts: int


@dataclass(frozen=True)
class District:
    id: int
    name: str
    bbox: Area


@dataclass(frozen=True)
class DistrictTally(Tally):
    id: int
    name: str


def _in_view(search: Search, zoom: int, view: Area | None) -> dict[str, str]:
    return search.parameters() | {"zoom": str(zoom)} | ({"view": str(view)} if view else {})


class MapCalls(Connection):
    def base_map(self) -> BaseMap:
        return self._call(BaseMap, "GET", "/map")

    def use_openstreetmap(self, *, enabled: bool) -> BaseMap:
        """Switch street-level tiles from OpenStreetMap on or off for everyone. Admins only."""
        return self._call(BaseMap, "PUT", "/map", json={"openstreetmap": enabled})

    def tile(self, zoom: int, x: int, y: int, *, dark: bool = False) -> bytes:
        return self.request("GET", f"/tiles/{zoom}/{x}/{y}", params={"dark": dark}).content

    def pins(self, search: Search, *, zoom: int, view: Area | None = None) -> list[Pin]:
        """Cluster the results. `view` leaves out pins elsewhere and changes no count."""
        return self._list(Pin, "pins", "/search/pins", params=_in_view(search, zoom, view))

    def coverage(self, search: Search, *, zoom: int, view: Area | None = None) -> Coverage:
        """Say where the photos that pass the filters were taken, whether or not they match."""
        return self._call(Coverage, "GET", "/search/coverage", params=_in_view(search, zoom, view))

    def layers(self) -> list[Layer]:
        return self._list(Layer, "layers", "/layers")

    def add_layer(
        self, path: Path, name: str = "", *, label: str = "", content: BinaryIO | None = None
    ) -> Layer:
        """Draw a GeoJSON file on everyone's map. `label` is the property that names each feature.

        `content` stands in for the file at `path`.
        """
        with nullcontext(content) if content else path.open("rb") as file:
            form = {"files": {"file": (named(path), file)}, "data": {"name": name, "label": label}}
            return self._call(Layer, "POST", "/layers", timeout=PATIENT, **form)

    def delete_layer(self, layer_id: int) -> None:
        self.request("DELETE", f"/layers/{layer_id}")

    def districts(self, layer_id: int) -> list[District]:
        return self._list(District, "districts", f"/layers/{layer_id}/districts")

    def district_tallies(self, search: Search, layer_id: int) -> list[DistrictTally]:
        wanted = search.parameters() | {"layer": str(layer_id)}
        return self._list(DistrictTally, "districts", "/districts", params=wanted)
