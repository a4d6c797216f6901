"""Web Mercator geometry. World coordinates run from 0 to 1, east and south from the top left."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scenesift_client.api import Area
from scenesift_client.app.state.box import Box

TILE_SIZE = 256
MAX_ZOOM = 19
_MAX_LATITUDE = 85.0511287798
_EQUATOR_METRES = 40_075_016.7


def project(latitude: float, longitude: float) -> tuple[float, float]:
    latitude = math.radians(min(max(latitude, -_MAX_LATITUDE), _MAX_LATITUDE))
    return longitude / 360 + 0.5, 0.5 - math.asinh(math.tan(latitude)) / math.tau


def unproject(x: float, y: float) -> tuple[float, float]:
    return math.degrees(math.atan(math.sinh((0.5 - y) * math.tau))), x % 1 * 360 - 180


class Tile(NamedTuple):
    zoom: int
    x: int
    y: int

    def ancestor(self, levels: int) -> tuple["Tile", Box]:
        """Return the tile that many levels up, and the fraction of it that this one covers."""
        parts = 1 << levels
        (x, column), (y, row) = divmod(self.x, parts), divmod(self.y, parts)
        return Tile(self.zoom - levels, x, y), Box(
            column / parts, row / parts, 1 / parts, 1 / parts
        )


@dataclass(frozen=True)
class Viewport:
    """The part of the world on screen: its size in dp, and its centre in world coordinates."""

    width: float = TILE_SIZE
    height: float = TILE_SIZE
    x: float = 0.5
    y: float = 0.5
    zoom: float = 0

    @property
    def world_size(self) -> float:
        return TILE_SIZE * math.pow(2, self.zoom)

    def resized(self, width: float, height: float) -> "Viewport":
        return replace(self, width=max(width, 1), height=max(height, 1))._bounded()

    def panned(self, right: float, down: float) -> "Viewport":
        """Drag the map by that many dp."""
        size = self.world_size
        return replace(self, x=self.x - right / size, y=self.y - down / size)._bounded()

    def zoomed(self, levels: float, x: float, y: float) -> "Viewport":
        """Zoom, keeping the place under the screen point where it is."""
        zoom = min(max(self.zoom + levels, 0), MAX_ZOOM)
        if abs(zoom - round(zoom)) < 1e-6:
            # The many small steps of a smooth zoom must add up to the whole level.
            zoom = round(zoom)
        growth = math.pow(2, zoom - self.zoom) - 1
        closer = replace(self, zoom=zoom)
        return closer.panned((self.width / 2 - x) * growth, (self.height / 2 - y) * growth)

    def fitted(
        self, positions: Sequence[tuple[float, float]], room: Box, max_zoom: int
    ) -> "Viewport":
        """Frame latitudes and longitudes in that part of the screen, the short way round."""
        xs, ys = zip(*(project(*position) for position in positions), strict=True)
        ordered = sorted(xs)
        gaps = zip([ordered[-1] - 1, *ordered], ordered, strict=False)
        gap, west = max((after - before, after) for before, after in gaps)
        across, down = 1 - gap, max(ys) - min(ys)
        growth = min(
            max(length, 1) / max(span * TILE_SIZE, 1e-9)
            for length, span in ((room.width, across), (room.height, down))
        )
        zoom = min(max(math.floor(math.log2(growth)), 0), max_zoom)
        centred = replace(self, x=west + across / 2, y=min(ys) + down / 2, zoom=zoom)
        return centred.panned(room.centre[0] - self.width / 2, room.centre[1] - self.height / 2)

    def points(self, latitude: float, longitude: float, margin: float) -> list[tuple[float, float]]:
        """Find a position on screen: nowhere, once, or more often where the world repeats."""
        x, y = project(latitude, longitude)
        size = self.world_size
        down = (y - self.y) * size + self.height / 2
        if not -margin <= down <= self.height + margin:
            return []
        first = ((x - self.x) * size + self.width / 2 + margin) % size - margin
        repeats = math.floor((self.width + margin - first) / size) + 1
        return [(first + n * size, down) for n in range(repeats)]

    def area(self, margin: float = 0) -> Area:
        across = (self.width / 2 + margin) / self.world_size
        down = (self.height / 2 + margin) / self.world_size
        north, west = unproject(self.x - across, self.y - down)
        south, east = unproject(self.x + across, self.y + down)
        if across >= 0.5 - 1e-6:
            west, east = -180, 180
        # The projection stops short of the poles, and photos beyond are drawn at its edge.
        north = 90 if north >= _MAX_LATITUDE else north
        south = -90 if south <= -_MAX_LATITUDE else south
        return Area(*(round(degrees, 7) for degrees in (west, south, east, north)))

    def tiles(self, zoom: int) -> Iterator[tuple[Tile, Box]]:
        """Yield the tiles of one zoom level that cover the screen, each with its place on it."""
        count = 1 << zoom
        size = self.world_size / count
        left = self.x * self.world_size - self.width / 2
        top = self.y * self.world_size - self.height / 2
        rows = range(
            max(math.floor(top / size), 0), min(math.ceil((top + self.height) / size), count)
        )
        for row in rows:
            for column in range(math.floor(left / size), math.ceil((left + self.width) / size)):
                box = Box(column * size - left, row * size - top, size, size)
                yield Tile(zoom, column % count, row), box

    def scale_bar(self, max_length: float) -> tuple[float, str]:
        """Return the length in dp and the label of the longest round distance that fits."""
        latitude, _ = unproject(self.x, self.y)
        metres_per_dp = _EQUATOR_METRES * math.cos(math.radians(latitude)) / self.world_size
        limit = metres_per_dp * max_length
        power = math.pow(10, math.floor(math.log10(limit)))
        metres = next((step * power for step in (5, 2) if step * power <= limit), power)
        label = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
        return metres / metres_per_dp, label

    def _bounded(self) -> "Viewport":
        half = min(self.height / 2 / self.world_size, 0.5)
        return replace(self, x=self.x % 1, y=min(max(self.y, half), 1 - half))


def holds(area: Area, latitude: float | None, longitude: float | None) -> bool:
    if latitude is None or longitude is None or not area.south <= latitude <= area.north:
        return False
    if area.west <= area.east:
        return area.west <= longitude <= area.east
    return longitude >= area.west or longitude <= area.east
