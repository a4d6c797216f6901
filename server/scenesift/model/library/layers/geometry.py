"""Turning a GeoJSON geometry into a valid flat shape, between 180° west and 180° east."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry
from shapely.affinity import translate

from scenesift.errors import UnreadableFileError

SAVE_AS_DEGREES = "Save it again in WGS 84 (EPSG:4326), with the longitude first."
POINT, LINE, AREA = 0, 1, 2

# An edge that spans more degrees than this goes the short way, across 180°.
_LONGEST_EDGE = 270
# Reprojected files overshoot by a hair.
_POLE = 90.000001


def read_geometry(geometry: object) -> Geometry | None:
    """Give None for one that is empty. Heights are dropped, and crossed outlines mended."""
    try:
        parts = [piece for part in _parts(geometry) for piece in _cut_at_180(_mended(part))]
        if len(parts) < 2:
            return parts[0] if parts else None
        dimensions = set(shapely.get_dimensions(parts).tolist())
        if dimensions == {AREA}:
            return shapely.union_all(parts)
    except (ValueError, TypeError, OverflowError, RecursionError, shapely.GEOSException) as error:
        raise UnreadableFileError("Its geometry is not as GeoJSON describes.") from error
    if len(dimensions) > 1:
        return shapely.geometrycollections(parts)
    return (shapely.multilinestrings if dimensions == {LINE} else shapely.multipoints)(parts)


def area_of(shape: Geometry) -> Geometry:
    """Give the shape without its points and lines."""
    if shape.geom_type != "GeometryCollection":
        return shape
    parts = shapely.get_parts(shape)
    return shapely.union_all(parts[shapely.get_dimensions(parts) == AREA])


def box_of(shape: Geometry) -> tuple[float, float, float, float]:
    """Give west, south, east and north. West is the greater where it is narrower across 180°."""
    _, south, _, north = shape.bounds
    bounds = shapely.bounds(shapely.get_parts(shape))
    wests, _, easts, _ = bounds[bounds[:, 0].argsort()].T
    easts = np.maximum.accumulate(easts)
    widest = int((wests - np.append(easts[-1] - 360, easts[:-1])).argmax())
    return float(wests[widest]), south, float(easts[widest - 1]), north


def _parts(geometry: object) -> Iterator[Geometry]:
    match geometry:
        case {"type": "GeometryCollection", "geometries": list(members)}:
            for member in members:
                yield from _parts(member)
        case {"type": str(kind), "coordinates": list(members)} if kind.startswith("Multi"):
            for member in members:
                yield from _parts({"type": kind.removeprefix("Multi"), "coordinates": member})
        case {"coordinates": [] | [[]] | None}:
            return
        case {"type": "Point", "coordinates": list(position)}:
            yield shapely.points(_positions([position])[0])
        case {"type": "LineString", "coordinates": list(line)}:
            yield shapely.linestrings(_positions(line if len(line) > 1 else line * 2))
        case {"type": "Polygon", "coordinates": list(rings)}:
            outline, *holes = (_positions(ring) for ring in rings if ring)
            for hole in holes:
                hole[:, 0] += 360 * np.round((_middle(outline) - _middle(hole)) / 360)
            yield shapely.Polygon(outline, holes)
        case _:
            raise ValueError


def _middle(ring: NDArray[np.float64]) -> float:
    return float(ring[:, 0].min() + ring[:, 0].max()) / 2


def _positions(listed: list[Any]) -> NDArray[np.float64]:
    """Where the line crosses 180°, its longitudes run on beyond it."""
    positions = np.array([(x, y) for x, y, *_ in listed], float)
    if positions.ndim != 2:
        raise ValueError
    (west, south), (east, north) = positions.min(axis=0).tolist(), positions.max(axis=0).tolist()
    # Maps of the Pacific count longitudes up to 360. NaN fails these comparisons.
    if not (-360 <= west <= east <= 360 and -_POLE <= south <= north <= _POLE):
        x, y = positions[(np.abs(positions) <= (360, _POLE)).all(axis=1).argmin()]
        raise UnreadableFileError(
            f"{x:.10g}, {y:.10g} is not a longitude and a latitude. {SAVE_AS_DEGREES}"
        )
    if east - west > _LONGEST_EDGE:
        longitudes = positions[:, 0]
        steps = np.abs(np.diff(longitudes))
        unwrapped = np.unwrap(longitudes, period=360)
        # A step of 360 alone is the edge of a shape that goes round the world.
        if ((steps > _LONGEST_EDGE) & (steps < 359.999)).any() and np.ptp(unwrapped) < 360:
            positions[:, 0] = unwrapped
    return positions


def _mended(part: Geometry) -> Geometry:
    if part.is_valid:
        return part
    return shapely.make_valid(part, method="structure", keep_collapsed=False)


def _cut_at_180(shape: Geometry) -> list[Geometry]:
    """Give single points, lines or polygons."""
    if shape.is_empty:
        return []
    west, _, east, _ = shape.bounds
    if west >= -180 and east <= 180:
        return list(shapely.get_parts(shape)) if hasattr(shape, "geoms") else [shape]
    world = shapely.box(-180, -91, 180, 91)
    turns = [translate(shape, turn) for turn in (-720, -360, 0, 360, 720)]
    pieces = shapely.get_parts(shapely.intersection(turns, world))
    is_whole = shapely.get_dimensions(pieces) == shapely.get_dimensions(shape)
    return list(pieces[is_whole & ~shapely.is_empty(pieces)])
