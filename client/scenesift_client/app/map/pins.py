"""Paints the pins and their place names."""

import math
from collections.abc import Sequence

from scenesift_client.api import Pin
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.map.viewport import Viewport
from scenesift_client.app.state.wording import short_count
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION_BOLD, shortened, text_width

_HALO = 5
_MAX_LABEL_WIDTH = 140


def lay_out(pins: Sequence[Pin], view: Viewport) -> list[tuple[Pin, Box]]:
    """Place the pins that are in view, largest first."""
    placed = []
    for pin in sorted(pins, key=lambda pin: -pin.count):
        size = 2 * round(min(19 + 3 * math.log10(max(pin.count, 1)), 27))
        for x, y in view.points(pin.latitude, pin.longitude, margin=_MAX_LABEL_WIDTH / 2):
            placed.append((pin, Box.around(x, y, size, size)))
    return placed


def paint_pins(painter: Painter, placed: Sequence[tuple[Pin, Box]], chosen: Pin | None) -> None:
    _paint_names(painter, placed)
    for pin, box in reversed(placed):
        if not (chosen and pin.id == chosen.id):
            _paint_pin(painter, box, short_count(pin.count))
    for pin, box in placed:
        if chosen and pin.id == chosen.id:
            _paint_chosen(painter, box, short_count(pin.count))


def _paint_pin(painter: Painter, box: Box, count: str) -> None:
    painter.fill(box.inset(-_HALO), "primary", box.width, opacity=0.22)
    painter.fill(box, "surface", box.width)
    painter.fill(box.inset(3), "primary", box.width)
    painter.text(count, *box.centre, BODY_BOLD, "surface", align=0.5)


def _paint_chosen(painter: Painter, box: Box, count: str) -> None:
    x, y = box.centre
    width = text_width(count, BODY_BOLD) + 24
    pill = Box.around(x, y, width + 42, 54)
    painter.fill(pill, "text", pill.height)
    painter.outline(pill.inset(3), "surface", pill.height, width=3)
    painter.icon("check", x - width / 2 + 9, y, "surface", size=20)
    painter.text(count, x + width / 2, y, BODY_BOLD, "surface", align=1)


def _paint_names(painter: Painter, placed: Sequence[tuple[Pin, Box]]) -> None:
    """Name each place once, under its largest pin that has room."""
    taken, named = [box for _, box in placed], set()
    for pin, box in placed:
        if not pin.place or pin.place in named:
            continue
        name = shortened(pin.place, CAPTION_BOLD, _MAX_LABEL_WIDTH)
        label = Box.around(box.centre[0], box.bottom + 18, text_width(name, CAPTION_BOLD) + 12, 20)
        if not any(label.overlaps(other) for other in taken):
            taken.append(label)
            named.add(pin.place)
            painter.fill(label, "surface", radius=8, opacity=0.85)
            painter.text(name, *label.centre, CAPTION_BOLD, "muted", align=0.5)
