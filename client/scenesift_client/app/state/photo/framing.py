"""Which part of a picture is on screen."""

import math
from dataclasses import dataclass, replace

from scenesift_client.app.state.box import Box

MAX_LEVEL = 4


@dataclass(frozen=True)
class Framing:
    """Level 0 fits the picture, and each level doubles it. `x` and `y` are the centred fraction."""

    width: float
    height: float
    aspect: float
    level: float = 0
    x: float = 0.5
    y: float = 0.5

    @property
    def box(self) -> Box:
        width = min(self.width, self.height * self.aspect) * math.pow(2, self.level)
        height = width / self.aspect
        return Box(
            self.width / 2 - self.x * width, self.height / 2 - self.y * height, width, height
        )

    def panned(self, right: float, down: float) -> "Framing":
        box = self.box
        return replace(
            self,
            x=_within_edges(self.x - right / box.width, self.width / box.width),
            y=_within_edges(self.y - down / box.height, self.height / box.height),
        )

    def zoomed(self, levels: float, x: float, y: float) -> "Framing":
        """Zoom, keeping the spot under the screen point where it is."""
        closer = replace(self, level=min(max(self.level + levels, 0), MAX_LEVEL))
        growth = math.pow(2, closer.level - self.level) - 1
        return closer.panned((self.width / 2 - x) * growth, (self.height / 2 - y) * growth)


def _within_edges(centre: float, visible: float) -> float:
    half = min(visible / 2, 0.5)
    return min(max(centre, half), 1 - half)
