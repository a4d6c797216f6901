"""Street tiles from a raster MBTiles file."""

import html
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from scenesift.errors import InvalidInputError
from scenesift.view.tiles.grid import MAX_ZOOM
from scenesift.view.tiles.source import Kind, Tile, TileSource, as_tile, fingerprint
from scenesift.view.tiles.streets import StreetSource


class MBTiles(StreetSource):
    kind: Kind = "mbtiles"

    def __init__(self, path: Path, attribution: str | None, overview: TileSource) -> None:
        super().__init__(overview)
        self._path = path.expanduser().resolve()
        if not self._path.is_file():
            raise self._unusable("is not a file")
        try:
            metadata = dict(self._query("SELECT name, value FROM metadata"))
            samples = self._query("SELECT zoom_level, tile_data FROM tiles ORDER BY 1 DESC LIMIT 1")
        except sqlite3.Error as error:
            raise self._unusable(f"cannot be read as MBTiles ({error})") from error
        if not samples:
            raise self._unusable("holds no tiles")
        [(deepest_zoom, sample)] = samples
        if not as_tile(sample):
            raise self._unusable("holds vector or other tiles, not PNG, JPEG or WebP pictures")

        self.max_zoom = min(int(deepest_zoom), MAX_ZOOM)
        credit = metadata.get("attribution") or metadata.get("name") or self._path.stem
        self.attribution = attribution or html.unescape(re.sub(r"<[^>]*>", "", str(credit)))
        status = self._path.stat()
        self.version = fingerprint(self._path, status.st_size, status.st_mtime_ns)

    def _find(self, z: int, x: int, y: int) -> Tile | None:
        try:
            rows = self._query(
                "SELECT tile_data FROM tiles WHERE (zoom_level, tile_column, tile_row) = (?, ?, ?)",
                # MBTiles counts rows from the south.
                (z, x, 2**z - 1 - y),
            )
        except sqlite3.Error:
            # The file may be on a drive that has been unplugged.
            return None
        return as_tile(rows[0][0]) if rows else None

    def _query(self, sql: str, parameters: tuple[int, ...] = ()) -> list[Any]:
        with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(sql, parameters).fetchall()

    def _unusable(self, cause: str) -> InvalidInputError:
        return InvalidInputError(f"SCENESIFT_TILES names {self._path}, which {cause}.")
