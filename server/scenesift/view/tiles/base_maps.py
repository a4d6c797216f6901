"""Choosing the source of the base map."""

from pathlib import Path

from scenesift.model.library.changes import collection
from scenesift.model.library.database import Database
from scenesift.model.library.places import Places
from scenesift.settings import Settings
from scenesift.view.tiles.disk_cache import DiskCache
from scenesift.view.tiles.mbtiles import MBTiles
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
            return self.source(openstreetmap=collection(db).openstreetmap)
