"""The map of the photos, with a grid, a scale and an inset that says where in the world it is."""

import math
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from reportlab.lib.colors import Color

from scenesift.model.library.places import EARTH_RADIUS_KM
from scenesift.model.retrieval.search.summary import Summary
from scenesift.view.exports.about import POSITIONS
from scenesift.view.report import sheet as look
from scenesift.view.report.lettering import Style
from scenesift.view.report.sheet import INK, LEFT, MUTED, RIGHT, SMALL, WHITE, WIDTH, Sheet
from scenesift.view.report.spread import bulk, round_step, unwrapped, widened
from scenesift.view.report.tallies import split
from scenesift.view.tiles import TileSource
from scenesift.view.tiles.grid import project, unproject
from scenesift.view.tiles.mosaic import Window, draw_mosaic
from scenesift.view.tiles.overview import Overview

# Lengths are in points.
_HEIGHT, _INSET = 350, 104
_POINTS_PER_PIXEL = 0.62
_CELL, _SMALLEST_RADIUS, _LARGEST_RADIUS = 11, 2.2, 7.5
_MAX_ZOOM = 16
# From here on the overview is rough.
_LOCAL_ZOOM = 9
_INSET_ZOOM = 5
# About 40 km, as a share of the world's width.
_NEVER_STRAY = 0.001
# Other photos and districts within about 4 km of the matches are always on the map.
_NEAR = 1e-4
# The overview has no streets, so photos within about 200 m are shown among the nearby towns.
_ONE_SPOT, _TOWN_ZOOM = 5e-6, 12
_TINY = Style(6.5, MUTED)
_VIEW = Color(0.06, 0.11, 0.17, alpha=0.4)
_DOT, _VIEW_RADIUS = 3, 16
_GRID = Color(0.28, 0.33, 0.41, alpha=0.2)

Points = NDArray[np.float64]


@dataclass(frozen=True)
class _Frame:
    """A window on the world, with its top left corner on the page."""

    window: Window
    x: float
    y: float

    @property
    def box(self) -> tuple[float, float, float, float]:
        width, height = self.window.width, self.window.height
        return self.x, self.y, width * _POINTS_PER_PIXEL, height * _POINTS_PER_PIXEL

    def place(self, projected: Points) -> Points:
        return self.window.pixels(projected) * _POINTS_PER_PIXEL + (self.x, self.y)

    def holds(self, spots: Points) -> NDArray[np.bool_]:
        x, y, width, height = self.box
        return np.asarray(((spots >= (x, y)) & (spots <= (x + width, y + height))).all(axis=1))

    def degrees(self, across: float, down: float) -> tuple[float, float]:
        """Give the longitude and latitude at these shares of the width and height."""
        window = self.window
        x, y = window.left + across * window.width, window.top + down * window.height
        return unproject(x / window.world_pixels, y / window.world_pixels)


def draw_map(sheet: Sheet, summary: Summary, tiles: TileSource) -> None:
    located = ~np.isnan(summary.latitudes)
    # With matches that it could not show, a map of the other photos would mislead.
    if len(located) and not located.any():
        sheet.heading("Where", "", above=20)
        sheet.paragraph("None of these photos has a position, so there is no map.", look.BODY)
        return
    # On a bare base map, this may be the only name.
    title = f"Where: near {summary.places[0].name}" if len(summary.places) == 1 else "Where"
    sheet.heading(title, split(summary.tally(located), "with a position"), above=_HEIGHT + 56)
    points = project(summary.longitudes[located], summary.latitudes[located])
    taken = project(summary.coverage.longitudes, summary.coverage.latitudes)
    corners = project(*summary.districts.corners.T) if summary.districts else taken[:0]
    box = bulk(unwrapped(points if len(points) else taken), _NEVER_STRAY)
    box = widened(box, np.concatenate([taken, corners]), _NEAR)
    max_zoom = min(tiles.max_zoom, _MAX_ZOOM)
    if tiles.kind == "overview" and np.ptp(box, axis=0).max() < _ONE_SPOT:
        max_zoom = _TOWN_ZOOM
    window = _window(box, WIDTH, _HEIGHT, max_zoom)
    # The photos keep to the left of the inset, so that it hides none.
    beside_inset = _window(box, WIDTH - _INSET, _HEIGHT, max_zoom)
    if has_inset := beside_inset.zoom > _INSET_ZOOM + 2:
        window = replace(beside_inset, width=window.width)
    frame = _Frame(window, LEFT, sheet.y)
    spots = frame.place(points)
    shown, confirmed = frame.holds(spots), summary.confirmed[located]
    with sheet.clipped(*frame.box):
        credits = _draw_base(sheet, frame, tiles)
        _draw_coverage(sheet, frame, taken)
        _draw_grid(sheet, frame)
        if has_inset:
            credits = sorted({*credits, *_draw_inset(sheet, frame, tiles)})
        most = 0
        if shown.any():
            has_views = _draw_views(sheet, frame, summary)
            circles, most = _draw_photos(sheet, spots[shown], confirmed[shown])
            _draw_numbers(sheet, frame, summary, circles)
        _draw_scale(sheet, frame)
    sheet.box(*frame.box, None, MUTED)
    sheet.y += _HEIGHT + 6

    notes = [f"Where there is no dot, there is no photo to judge by. {POSITIONS} North is up."]
    if most:
        fans = ", and fans the way they face" if has_views else ""
        notes.append(f"Numbers mark the selected photos{fans}.")
        if summary.priority.total:
            notes.append("Red ones have priority.")
    if most > 1:
        notes.append(f"The largest circle holds {most:,} photos.")
    if not shown.all():
        notes.append(
            f"Far outside this map: {split(summary.tally(np.flatnonzero(located)[~shown]))}."
        )
    if frame.window.zoom >= _LOCAL_ZOOM and Overview.attribution in credits:
        notes.append("Shores and rivers may be approximate at this scale.")
    sheet.legend(("Photographed", look.TAKEN))
    sheet.paragraph(f"{' '.join(notes)} Map: {'; '.join(credits)}.", SMALL, left=LEFT + 200)


def _window(box: Points, width: float, height: float, max_zoom: int) -> Window:
    size = (round(length / _POINTS_PER_PIXEL) for length in (width, height))
    return Window.around(box, next(size), next(size), max_zoom)


def _draw_base(sheet: Sheet, frame: _Frame, tiles: TileSource) -> list[str]:
    picture, credits = draw_mosaic(tiles, frame.window)
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=92, subsampling=0)
    sheet.picture(*frame.box, jpeg.getvalue())
    return credits


def _draw_grid(sheet: Sheet, frame: _Frame) -> None:
    """Coordinates keep the map of use where the base map is bare."""
    (west, north), (east, south) = frame.degrees(0, 0), frame.degrees(1, 1)
    step = min(round_step((east - west) / 3.5), 60)
    digits = max(0, -math.floor(math.log10(step)))
    left, top, width, height = frame.box

    def label(x: float, y: float, degrees: float, letters: str) -> None:
        amount = abs(round(degrees, digits))
        text = f"{amount:.{digits}f}°{'' if amount in (0, 180) else letters[int(degrees < 0)]}"
        sheet.box(x, y, _TINY.width(text) + 4, 9, WHITE)
        sheet.text(x + 2, y + 6.8, text, _TINY)

    for longitude in np.arange(math.ceil(west / step), east / step) * step:
        x = left + width * (longitude - west) / (east - west)
        sheet.line(x, top, x, top + height, _GRID)
        if x < left + width - 36:
            label(x, top, (longitude + 180) % 360 - 180, "EW")
    latitudes = np.arange(math.ceil(south / step), north / step) * step
    for latitude, (_, y) in zip(
        latitudes, frame.place(project(0 * latitudes, latitudes)), strict=True
    ):
        sheet.line(left, y, left + width, y, _GRID)
        if top + 20 < y < top + height - 30:
            label(left, y - 4.5, latitude, "NS")


def _draw_inset(sheet: Sheet, main: _Frame, tiles: TileSource) -> list[str]:
    middle = project(*np.array([main.degrees(0.5, 0.5)]).T)
    window = _window(np.repeat(middle, 2, axis=0), _INSET, _INSET, _INSET_ZOOM)
    frame = _Frame(window, RIGHT - _INSET - 6, main.y + _HEIGHT - _INSET - 6)
    credits = _draw_base(sheet, frame, tiles)
    sheet.box(*frame.box, None, INK)
    size = np.maximum(np.array(main.box[2:]) / 2 ** (main.window.zoom - window.zoom), 5)
    (x, y), (width, height) = frame.place(middle)[0] - size / 2, size
    sheet.box(x, y, width, height, None, look.PRIORITY)
    return credits


def _draw_coverage(sheet: Sheet, frame: _Frame, taken: Points) -> None:
    spots = frame.place(taken)
    spots = spots[frame.holds(spots)]
    _, firsts = np.unique(spots // _DOT @ [1, 1000], return_index=True)
    if len(firsts):
        sheet.haze(spots[firsts].tolist(), 0.6 * _DOT, look.TAKEN)


def _selected_spots(frame: _Frame, summary: Summary) -> Points:
    positions = np.array([(each.longitude, each.latitude) for each in summary.best], float)
    return frame.place(project(*positions.reshape(-1, 2).T))


def _draw_views(sheet: Sheet, frame: _Frame, summary: Summary) -> bool:
    """Draw which way the selected photos face, and say whether any is known."""
    spots, drawn = _selected_spots(frame, summary), False
    for record, (x, y), is_shown in zip(summary.best, spots, frame.holds(spots), strict=True):
        if is_shown and record.facing is not None:
            sheet.wedge(x, y, _VIEW_RADIUS, record.facing, _VIEW)
            drawn = True
    return drawn


def _draw_photos(sheet: Sheet, spots: Points, confirmed: NDArray[np.bool_]) -> tuple[Points, int]:
    """Draw a circle for each cell, dark in its confirmed share. Give them and the top count."""
    _, cell_of = np.unique(spots // _CELL @ [1, 1000], return_inverse=True)
    counts, sure = np.bincount(cell_of), np.bincount(cell_of, confirmed)
    xs, ys = (np.bincount(cell_of, column) / counts for column in spots.T)
    growth = np.sqrt((counts - 1) / max(counts.max() - 1, 20))
    radii = _SMALLEST_RADIUS + (_LARGEST_RADIUS - _SMALLEST_RADIUS) * growth
    for cell in np.argsort(-counts, kind="stable"):
        sheet.disc(xs[cell], ys[cell], radii[cell], look.ESTIMATED, look.ESTIMATED_EDGE)
        if sure[cell]:
            share = sure[cell] / counts[cell]
            sheet.disc(xs[cell], ys[cell], max(radii[cell] * share**0.5, 1), look.CONFIRMED)
    return np.column_stack([xs, ys]), int(counts.max())


def _draw_numbers(sheet: Sheet, frame: _Frame, summary: Summary, circles: Points) -> None:
    """Set each number beside its photo, further out where something is in the way."""
    turns = np.arange(60)
    offsets = (15 + turns)[:, None] * np.column_stack([np.cos(turns + 0.8), np.sin(turns + 0.8)])
    spots = _selected_spots(frame, summary)
    badges: dict[int, Points] = {}
    for row in np.flatnonzero(frame.holds(spots)).tolist():
        circle = circles[np.linalg.norm(circles - spots[row], axis=1).argmin()]
        choices = circle + offsets
        free = frame.holds(choices - 6) & frame.holds(choices + 6)
        for other in badges.values():
            free &= np.abs(choices - other).max(axis=1) > 13
        clear = np.abs(choices[:, None] - circles).max(axis=2).min(axis=1) > 11
        badges[row] = choices[np.argmax(2 * free + clear)]
        sheet.line(circle[0], circle[1], badges[row][0], badges[row][1], INK)
    for row, (x, y) in badges.items():
        sheet.badge(x, y, row + 1, is_priority=summary.best[row].priority)


def _draw_scale(sheet: Sheet, frame: _Frame) -> None:
    _, latitude = frame.degrees(0.5, 0.5)
    parallel_km = math.tau * EARTH_RADIUS_KM * math.cos(math.radians(latitude))
    km_per_point = parallel_km / frame.window.world_pixels / _POINTS_PER_PIXEL
    km = round_step(110 * km_per_point)
    label = f"{km:,.0f} km" if km >= 1 else f"{km * 1000:.0f} m"
    # Over a continent, the projection's scale holds only along one parallel.
    if frame.window.zoom < _INSET_ZOOM:
        label += f" at {abs(latitude):.0f}°{'S' if latitude < 0 else 'N'}"
    x, y, length = frame.x + 10, frame.y + _HEIGHT - 12, km / km_per_point
    sheet.box(x - 4, y - 7, length + SMALL.width(label) + 13, 14, WHITE)
    sheet.box(x, y - 1.5, length, 3, WHITE, INK)
    sheet.box(x, y - 1.5, length / 2, 3, INK)
    sheet.text(x + length + 5, y + 3, label, SMALL)
