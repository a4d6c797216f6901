"""Where the map looks, and the pins and base map it shows there."""

import math
from dataclasses import replace
from itertools import islice

from scenesift_client.api import Area, BaseMap, Client, Photo, Pin, Search
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Backend, Latest
from scenesift_client.app.state.map.coverage import CoverageState
from scenesift_client.app.state.map.viewport import Tile, Viewport, holds
from scenesift_client.app.state.pictures.loading import Source
from scenesift_client.app.state.search.results import Results

_FIT_MAX_ZOOM = 17
_STREET_ZOOM, _REGION_ZOOM = 15, 9
_FIT_STEP = 4
# Further out than this, only a photo that has a pin to itself shows the way it faced.
_DIRECTIONS_ZOOM = 14
_MAX_DIRECTIONS = 60
# Pins are fetched this far beyond the edges, so a short drag finds them ready.
_PIN_MARGIN = 192
_BASE_MAP_SECONDS, _FIRST_BASE_MAP_SECONDS = 30, 2


def fit_to_results(
    client: Client, search: Search, view: Viewport, room: Box, lone_zoom: int
) -> Viewport | None:
    """Frame every result that has a position.

    A cluster hides how far its photos spread, so this closes in a few levels at a time, which
    also keeps each reply small. Photos that are all at one spot are shown at `lone_zoom`.
    """
    zoom = _FIT_STEP
    while pins := client.pins(search, zoom=zoom):
        positions = [(pin.latitude, pin.longitude) for pin in pins]
        fitted = view.fitted(positions, room, _FIT_MAX_ZOOM)
        if fitted.zoom <= zoom:
            return fitted if len(pins) > 1 else view.fitted(positions, room, min(lone_zoom, zoom))
        zoom = min(int(fitted.zoom), zoom + _FIT_STEP)
    return None


def _spot(thing: Photo | Pin) -> tuple[float, ...]:
    return tuple(round(degrees or 0, 4) for degrees in (thing.latitude, thing.longitude))


class MapState:
    def __init__(self, backend: Backend) -> None:
        self.view = Viewport()
        self.pins: list[Pin] = []
        self.coverage = CoverageState(backend)
        self.facing: list[Photo] = []
        self.base: BaseMap | None = None
        self.hidden = False
        self.offers_area = False
        self.pin_request = Latest(backend)
        self.switching = Latest(backend)
        self._backend = backend
        self._base_request = Latest(backend)
        self._base_due = float("-inf")
        self._search: Search | None = None
        self._results: Results | None = None
        self._faced: tuple[object, ...] = ()
        self._room = Box(0, 0, self.view.width, self.view.height)
        self._moved = False
        self._needs_fit = False
        self._pinned_view: Viewport | None = None

    @property
    def close_zoom(self) -> int:
        """Give the closest zoom at which the base map still shows what is around one spot."""
        return _STREET_ZOOM if self.base and self.base.source != "overview" else _REGION_ZOOM

    def follow(self, results: Results) -> None:
        """Show new results. Choosing a pin or a stack leaves the pins and the view as they are."""
        self._search = replace(results.search, pin=None, stack_of=None)
        self._needs_fit |= not self._moved and self._search == results.search
        self._results, self._faced = results, ()
        self.coverage.follow(self._search)
        self._load_pins()

    def move(self, view: Viewport) -> None:
        """Go where the user steered. From now on new results leave the view alone."""
        if self._needs_fit:
            self.pin_request.cancel()
        self.view, self._needs_fit = view, False
        self._moved = self.offers_area = True
        self._backend.changed()

    def show_area(self, area: Area) -> None:
        span = (area.east - area.west) % 360 or area.east - area.west
        # The middle keeps an area wider than half the world from being framed the other way round.
        corners = [
            (area.south, area.west),
            (area.north, area.west + span / 2),
            (area.north, area.east),
        ]
        self.move(self.view.fitted(corners, self._room, _FIT_MAX_ZOOM))
        self.offers_area = False

    def resize(self, width: float, height: float, room: Box) -> None:
        """Take the map's size, and the part of it where no button would cover a pin."""
        if room != self._room:
            self.view, self._room = self.view.resized(width, height), room
            if not self._moved:
                self.fit()

    def fit(self) -> None:
        self._moved = self.offers_area = False
        self._needs_fit = True
        self._load_pins()

    def toggle(self) -> None:
        self.hidden = not self.hidden
        self._backend.changed()

    def use_streets(self, enabled: bool) -> None:
        client = self._backend.client
        self._base_request.cancel()
        self.switching.call(lambda: client.use_openstreetmap(enabled=enabled), self._set_base)

    def tile_source(self, tile: Tile, *, dark: bool) -> Source:
        version = self.base and self.base.version
        key = f"tile/{self._backend.client.url}/{version}/{dark}/{tile.zoom}/{tile.x}/{tile.y}"
        return Source(key, lambda client: client.tile(*tile, dark=dark))

    def tick(self, now: float) -> None:
        # An administrator may change the base map from another device.
        if now >= self._base_due and not (self.switching.busy or self._base_request.busy):
            self._base_due = now + (_BASE_MAP_SECONDS if self.base else _FIRST_BASE_MAP_SECONDS)
            self._base_request.call(self._backend.client.base_map, self._set_base)
        if self.view != self._pinned_view and not self.pin_request.busy:
            self._load_pins()
        if not (self._needs_fit and self.pin_request.busy):
            self.coverage.tick(self.view)
        self._find_facing()

    def reload_base(self) -> None:
        self._base_due = float("-inf")

    def retry(self) -> None:
        self.reload_base()
        self.coverage.retry()
        self.switching.cancel()
        if self.pin_request.error:
            self._load_pins()

    def _find_facing(self) -> None:
        """Choose the listed photos whose direction to draw, once the pins or the list change."""
        results, view = self._results, self._pinned_view
        if not (results and view) or self._faced == (results, len(results.photos), self.pins, view):
            return
        self._faced = results, len(results.photos), self.pins, view
        area = view.area(_PIN_MARGIN)
        alone = {_spot(pin) for pin in self.pins if pin.count == 1}
        facing = (
            photo
            for photo in results.photos[: results.match_count]
            if photo.heading_degrees is not None
            and holds(area, photo.latitude, photo.longitude)
            and (view.zoom >= _DIRECTIONS_ZOOM or _spot(photo) in alone)
        )
        self.facing = list(islice(facing, _MAX_DIRECTIONS))
        self._backend.changed()

    def _set_base(self, base: BaseMap) -> None:
        self.base = base

    def _load_pins(self) -> None:
        client, search, view, fit = self._backend.client, self._search, self.view, self._needs_fit
        if search is None:
            return
        room, lone_zoom = self._room, self.close_zoom
        self._pinned_view = view

        def fetch() -> tuple[Viewport, list[Pin]]:
            shown = (fit_to_results(client, search, view, room, lone_zoom) if fit else None) or view
            # Rounding down keeps pins at least as far apart as the server placed them.
            zoom = math.floor(shown.zoom)
            return shown, client.pins(search, zoom=zoom, view=shown.area(_PIN_MARGIN))

        def show(reply: tuple[Viewport, list[Pin]]) -> None:
            self._pinned_view, self.pins = reply
            if fit:
                self.view, self._needs_fit = self._pinned_view, False

        self.pin_request.call(fetch, show)
