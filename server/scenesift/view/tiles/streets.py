"""Street-level sources, whose gaps the overview fills."""

from abc import ABC, abstractmethod
from dataclasses import replace

from scenesift.view.tiles.grid import check_in_grid
from scenesift.view.tiles.source import Kind, Tile, TileSource


class StreetSource(ABC):
    """Street tiles are served as they come, so only a stand-in has a dark form."""

    kind: Kind
    attribution: str
    max_zoom: int
    version: str

    def __init__(self, overview: TileSource) -> None:
        self._overview = overview

    def tile(self, z: int, x: int, y: int, *, dark: bool) -> Tile:
        check_in_grid(z, x, y)
        found = self._find(z, x, y)
        return found or replace(self._overview.tile(z, x, y, dark=dark), stand_in=True)

    @abstractmethod
    def _find(self, z: int, x: int, y: int) -> Tile | None:
        """Return None where the source has no tile or is out of reach."""
