"""Paints a dot wherever photos were taken: blue if one matches, and else grey."""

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
        self._matching, self._others = InstructionGroup(), InstructionGroup()

    def paint(self, painter: Painter, dots: Dots | None, view: Viewport) -> None:
        if dots and (placing := dots.placing(view)):
            if dots is not self._dots:
                self._dots = dots
                self._matching = painter.discs(dots.matching, _RADIUS)
                self._others = painter.discs(dots.others, _RADIUS)
            x, y, scale = placing
            with painter.placed(x, y, scale=scale):
                painter.again(self._others, "outline", opacity=0.7)
                painter.again(self._matching, "primary", opacity=0.85)
