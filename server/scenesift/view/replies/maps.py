"""The bodies of replies about the base map, layers and their districts."""

from typing import Self

from pydantic import Field

from scenesift.model.library.schema import District
from scenesift.model.retrieval.search.districts import DistrictCount
from scenesift.view.replies.base import Out


class MapOut(Out):
    source: str
    attribution: str
    max_zoom: int
    version: str = Field(description="Changes when the tiles do.")
    can_switch: bool = Field(description="Whether this user may switch OpenStreetMap on or off.")


class LayerOut(Out):
    id: int
    name: str
    features: int
    districts: int = Field(description="How many of the features are polygons.")


class LayersOut(Out):
    layers: list[LayerOut]


class DistrictOut(Out):
    id: int
    name: str
    bbox: list[float] = Field(description="West, south, east, north. It may cross 180°.")

    @classmethod
    def of(cls, district: District) -> Self:
        box = [district.west, district.south, district.east, district.north]
        return cls(id=district.id, name=district.name, bbox=box)


class DistrictsOut(Out):
    districts: list[DistrictOut]


class DistrictCountsOut(Out):
    districts: list[DistrictCount]
