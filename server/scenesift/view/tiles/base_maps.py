"""Choosing the source of the base map."""

import threading
from pathlib import Path

from sqlalchemy.orm import Session

from scenesift.model.library.changes import collection
from scenesift.model.library.database import Database
from scenesift.model.library.layers import layers
from scenesift.model.library.places import Places
from scenesift.settings import Settings
from scenesift.view.tiles.disk_cache import DiskCache
from scenesift.view.tiles.layered import Layered
from scenesift.view.tiles.mbtiles import MBTiles
from scenesift.view.tiles.overlay import Overlay
from scenesift.view.tiles.overview import Overview
from scenesift.view.tiles.remote import RemoteTiles
from scenesift.view.tiles.source import TileSource

OPENSTREETMAP_URL = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
OPENSTREETMAP_ATTRIBUTION = "© OpenStreetMap contributors"


class BaseMaps:
    """Checks the `tiles` setting at once. Data is loaded and servers are asked on first use."""

    def __init__(self, settings: Settings, places: Places) -> None:
        self._overview = overview = Overview(places)
        cache = DiskCache(settings.cache / "street-tiles.sqlite")
        self._openstreetmap = RemoteTiles(
            "openstreetmap", OPENSTREETMAP_URL, OPENSTREETMAP_ATTRIBUTION, overview, cache
        )
        self._layered, self._lock = Layered(overview, {}), threading.Lock()
        self._own: TileSource | None = None
        tiles, attribution = settings.tiles, settings.tiles_attribution
        if tiles and ("://" in tiles or "{z}" in tiles):
            self._own = RemoteTiles("xyz", tiles, attribution, overview, cache)
        elif tiles:
            self._own = MBTiles(Path(tiles), attribution, overview)

    def source(self, *, openstreetmap: bool) -> TileSource:
        """The user's own tiles, else OpenStreetMap if it is switched on, else the overview."""
        return self._own or (self._openstreetmap if openstreetmap else self._overview)

    def in_use(self, database: Database) -> TileSource:
        with database.reading() as db:
            return self.with_layers(db)

    def with_layers(self, db: Session) -> TileSource:
        """The source that `db` asks for, with its layers drawn in."""
        base = self.source(openstreetmap=collection(db).openstreetmap)
        # The time tells apart layers of different collections, whose tiles an app may still hold.
        wanted = {(layer.id, layer.added_at): layer for layer in layers.list_layers(db)}
        with self._lock:
            held = self._layered.overlays
            if self._layered.base is not base or held.keys() != wanted.keys():
                overlays: dict[object, Overlay] = {
                    key: held.get(key) or Overlay(layers.features_of(layer))
                    for key, layer in wanted.items()
                }
                self._layered = Layered(base, overlays)
            return self._layered if wanted else base
