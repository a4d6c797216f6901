"""Drawing one layer's outlines, lines, points and names on a tile."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from scenesift.model.library.layers.geojson import Feature
from scenesift.model.library.layers.geometry import AREA, LINE, POINT
from scenesift.view.tiles import labels
from scenesift.view.tiles.grid import TILE_PIXELS, project
from scenesift.view.tiles.palette import Palette

_OVERSAMPLING = 3
# Lengths are in pixels. Shapes are cut this far outside the tile, where the cut cannot be seen.
_MARGIN, _DOT_RADIUS = 8, 3
# A shape is named once it is this large.
_NAMED_PIXELS = {AREA: 48, LINE: 64}
_POINTS_NAMED_FROM_ZOOM = 9
# An edge that is straight in degrees is curved on the map, so long ones are drawn in steps.
_STEP_DEGREES, _MOST_STEPS = 0.05, 500_000
_ANTIMERIDIAN = shapely.MultiLineString([[(x, -1), (x, 2)] for x in (0, 1)])


def _projected(shapes: NDArray[np.object_]) -> NDArray[np.object_]:
    return np.asarray(shapely.transform(shapes, lambda points: project(*points.T)))


class Overlay:
    def __init__(self, features: Sequence[Feature]) -> None:
        parts, owners = shapely.get_parts([each.shape for each in features], return_index=True)
        kinds = shapely.get_dimensions(parts)
        step = max(_STEP_DEGREES, shapely.length(parts).sum() / _MOST_STEPS)
        parts = _projected(shapely.segmentize(parts, step))
        rings = shapely.get_rings(parts[kinds == AREA])
        # Where a district was cut in two at 180°, there is no border.
        is_cut = shapely.intersects(rings, _ANTIMERIDIAN)
        rings[is_cut] = shapely.difference(rings[is_cut], _ANTIMERIDIAN)
        self._strokes = {
            LINE: shapely.STRtree(parts[kinds == LINE]),
            AREA: shapely.STRtree(rings),
        }
        self._dots = shapely.get_coordinates(parts[kinds == POINT])

        # A feature's name goes on its largest part, and larger features are named first.
        bounds = shapely.bounds(parts)
        sizes = (bounds[:, 2:] - bounds[:, :2]).max(axis=1)
        order = np.argsort(-sizes, kind="stable")
        order = order[np.sort(np.unique(owners[order], return_index=True)[1])]
        order = order[np.array([bool(features[owner].name) for owner in owners[order]])]
        self._names = [features[owner].name or "" for owner in owners[order]]
        self._kinds, self._sizes, named = kinds[order], sizes[order], parts[order]
        anchors, is_line = shapely.point_on_surface(named), self._kinds == LINE
        anchors[is_line] = shapely.line_interpolate_point(named[is_line], 0.5, normalized=True)
        self._anchors = shapely.get_coordinates(anchors)

    def draw_shapes(self, tile: Image.Image, z: int, x: int, y: int, palette: Palette) -> None:
        world, origin = TILE_PIXELS << z, np.array([x, y]) * TILE_PIXELS
        box = np.concatenate([origin - _MARGIN, origin + TILE_PIXELS + _MARGIN]) / world

        def on_canvas(points: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.asarray((points * world - origin) * _OVERSAMPLING // 1)

        for kind, colour, width in ((LINE, palette.road, 4), (AREA, palette.district, 5)):
            tree = self._strokes[kind]
            lines = tree.geometries[tree.query(shapely.box(*box))]
            lines = lines[shapely.length(lines) * world > 0.5]
            lines = shapely.get_parts(shapely.clip_by_rect(lines, *box))
            lines = shapely.simplify(lines, 0.3 / world, preserve_topology=False)
            points = on_canvas(shapely.get_coordinates(lines)).ravel().tolist()
            ends = (2 * shapely.get_num_coordinates(lines).cumsum()).tolist()
            mask, draw = _blank_mask()
            for start, end in zip([0, *ends], ends, strict=False):
                draw.line(points[start:end], 255, width)
            tile.paste(colour, mask=mask.reduce(_OVERSAMPLING))
        dots = self._dots[((self._dots >= box[:2]) & (self._dots <= box[2:])).all(axis=1)]
        mask, draw = _blank_mask()
        for dot in np.unique(on_canvas(dots), axis=0).tolist():
            draw.circle(dot, _DOT_RADIUS * _OVERSAMPLING, 255)
        tile.paste(palette.district, mask=mask.reduce(_OVERSAMPLING))

    def names_near(self, z: int, x: int, y: int) -> list[labels.Label]:
        """Give the names that may reach the tile or hide one that does, the first to show first."""
        world = TILE_PIXELS << z
        is_named = (self._kinds == POINT) & (z >= _POINTS_NAMED_FROM_ZOOM)
        for kind, pixels in _NAMED_PIXELS.items():
            is_named |= (self._kinds == kind) & (self._sizes * world >= pixels)
        rows = np.flatnonzero(is_named)
        return [
            labels.fitted_label(self._names[rows[i]], *spot, self._kinds[rows[i]] == AREA)
            for i, spot in labels.first_of_each_cell(self._anchors[rows], z, x, y)
        ]


def _blank_mask() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    mask = Image.new("L", (TILE_PIXELS * _OVERSAMPLING,) * 2)
    return mask, ImageDraw.Draw(mask)
