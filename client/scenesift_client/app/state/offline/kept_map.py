"""What is kept of a search's map: tiles, which have the layers drawn in, and coverage."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from functools import lru_cache

from scenesift_client.api import Area, BaseMap, Cell, Coverage
from scenesift_client.api.connection import converter
from scenesift_client.app.state.calls import NeedsConnectionError
from scenesift_client.app.state.map.viewport import MAX_ZOOM, TILE_SIZE, Viewport, holds
from scenesift_client.app.state.offline.shelf import KeptSearch, Shelf

# Coverage is kept this far beyond the view, in dp, so that it survives a pan or a turned tablet.
_MARGIN = 320
# In a view that is narrower than this at some level, in dp, its cells are too coarse to count by.
_NARROWEST = 64


def tile_name(base: BaseMap, zoom: int, x: int, y: int, *, dark: bool) -> str:
    # Only the overview has a dark form.
    return f"{base.version}/{zoom}/{x}/{y}/{int(dark and base.source == 'overview')}"


def kept_tile(
    shelf: Shelf, zoom: int, x: int, y: int, *, dark: bool, or_older: bool
) -> bytes | None:
    """With no connection, a tile from before the map changed is better than none."""
    if not (base := shelf.fact("map", BaseMap)):
        return None
    names = [tile_name(base, zoom, x, y, dark=dark)]
    if or_older:
        place = names[0].removeprefix(base.version)
        held = (name for kept in shelf.searches for name in kept.held_tiles)
        names += [name for name in held if name.endswith(place)]
    return next(filter(None, map(shelf.picture, names)), None)


def may_keep(base: BaseMap) -> bool:
    # OpenStreetMap forbids bulk downloads, and so may whoever runs an XYZ server.
    return base.source in ("overview", "mbtiles")


def map_tiles(view: Viewport, base: BaseMap) -> Iterator[tuple[str, tuple[int, int, int], bool]]:
    """Yield the view's tiles, from the whole world to one level closer in."""
    if may_keep(base):
        for zoom, seen in _levels(view, base.max_zoom):
            for tile in dict(seen.tiles(zoom)):
                for dark in (False, True):
                    yield tile_name(base, *tile, dark=dark), tile, dark


def coverage_levels(kept: KeptSearch) -> Iterator[tuple[str, int, Area]]:
    """Yield a name, zoom and area for each level. The first area is the whole world."""
    for zoom, seen in _levels(kept.view, MAX_ZOOM):
        yield f"coverage/{kept.kept_at.isoformat()}/{zoom}", zoom, seen.area(_MARGIN)


def names(kept: KeptSearch, base: BaseMap) -> tuple[str, ...]:
    parts = (*map_tiles(kept.view, base), *coverage_levels(kept))
    return tuple({name: None for name, *_ in parts})


def kept_coverage(shelf: Shelf, kept: KeptSearch, view: Area) -> Coverage:
    """Use the closest level that has all of the view, so that no place looks unphotographed."""
    for name, level, area in reversed(list(coverage_levels(kept))):
        is_fine = _span(view) / 360 * TILE_SIZE * 2**level >= _NARROWEST
        if is_fine and _contains(area, view) and (body := shelf.picture(name)):
            cells = tuple(c for c in _cells(body) if holds(view, c.latitude, c.longitude))
            times = (cell.latest for cell in cells if cell.latest)
            latest = max(times, key=lambda at: at.replace(tzinfo=at.tzinfo or UTC), default=None)
            return Coverage(
                sum(c.matches for c in cells), sum(c.taken for c in cells), latest, cells
            )
    raise NeedsConnectionError


def _levels(view: Viewport, max_zoom: int) -> Iterator[tuple[int, Viewport]]:
    for zoom in range(min(round(view.zoom) + 1, max_zoom) + 1):
        yield zoom, replace(view, zoom=min(zoom, view.zoom))


@lru_cache(maxsize=4)
def _cells(body: bytes) -> tuple[Cell, ...]:
    return converter.loads(body, Coverage).cells


def _span(area: Area) -> float:
    return area.east - area.west + 360 * (area.east < area.west)


def _contains(outer: Area, inner: Area) -> bool:
    reach = (inner.west - outer.west) % 360 + _span(inner)
    across = _span(outer) >= 360 or reach <= _span(outer)
    return across and outer.south <= inner.south and inner.north <= outer.north
