"""Paints a grey dot wherever photos were taken."""

from kivy.graphics import InstructionGroup

from scenesift_client.app.state.map.coverage import Dots
from scenesift_client.app.state.map.viewport import Viewport
from scenesift_client.app.ui.painter import Painter

# Twice a town's dot on the base map, so as not to be taken for one.
_RADIUS = 5


class DotLayer:
    """There can be thousands, so they are built once and then moved as one."""

    def __init__(self) -> None:
        self._dots: Dots | None = None
        self._discs = InstructionGroup()

    def paint(self, painter: Painter, dots: Dots | None, view: Viewport) -> None:
        if dots and (placing := dots.placing(view)):
            if dots is not self._dots:
                self._dots, self._discs = dots, painter.discs(dots.points, _RADIUS)
            x, y, scale = placing
            with painter.placed(x, y, scale=scale):
                painter.again(self._discs, "outline", opacity=0.7)
