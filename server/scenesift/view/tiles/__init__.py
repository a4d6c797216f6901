"""The base map: a built-in offline overview, and street-level sources on top of it."""

from scenesift.view.tiles.base_maps import BaseMaps
from scenesift.view.tiles.source import Tile, TileSource

__all__ = ["BaseMaps", "Tile", "TileSource"]
