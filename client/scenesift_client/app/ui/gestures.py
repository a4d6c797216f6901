"""Tells taps from drags, pinches and the wheel."""

import math
from typing import Any

from kivy.clock import Clock
from kivy.input import MotionEvent
from kivy.metrics import dp

from scenesift_client.app.ui.base import to_dp
from scenesift_client.app.ui.focus import Focusable

_SLOP = 8
_WHEEL_LEVELS = 0.5
_ZOOM_SECONDS = 0.05
# Kivy names the wheel after the way the content moves.
_WHEEL_STEPS = {"scrolldown": -1, "scrollup": 1, "scrollright": -1, "scrollleft": 1}


def wheel_step(touch: MotionEvent) -> int:
    """Return 1 for a notch towards the end, -1 towards the start, and 0 for other touches."""
    return _WHEEL_STEPS.get(touch.button, 0)


def is_press(touch: MotionEvent) -> bool:
    return touch.button in (None, "left")


def has_dragged(touch: MotionEvent) -> bool:
    """Say whether the touch has ever strayed too far to be a tap."""
    if math.dist(touch.pos, touch.opos) > dp(_SLOP):
        touch.ud["dragged"] = True
    return "dragged" in touch.ud


def eased(remaining: float, elapsed_seconds: float, time_constant: float, snap: float) -> float:
    """Return this frame's share of a movement that slows as it arrives."""
    if abs(remaining) <= snap:
        return remaining
    return remaining * (1 - math.exp(-elapsed_seconds / time_constant))


class PanZoom(Focusable):
    """A surface to drag, pinch and wheel. Subclasses say what that does, in dp and zoom levels."""

    clips = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._fingers: dict[int, tuple[float, float]] = {}
        self._levels_to_go = 0.0
        self._zoom_point = (0.0, 0.0)
        self._zooming = Clock.create_trigger(self._zoom_further, interval=True)

    def pan(self, right: float, down: float) -> None:
        raise NotImplementedError

    def zoom(self, levels: float, x: float, y: float) -> None:
        raise NotImplementedError

    def fit(self) -> None:
        """Show everything. Subclasses add to this."""
        self._levels_to_go = 0
        self._zooming.cancel()

    def tap(self, x: float, y: float) -> bool:
        """Act on a tap, and say whether it hit anything."""
        return False

    def zoom_smoothly(self, levels: float, point: tuple[float, float] | None = None) -> None:
        self._levels_to_go += levels
        self._zoom_point = point or self.box.centre
        self._zooming()

    def handle_zoom_key(self, key: str) -> bool:
        if key == "0":
            self.fit()
        elif key in ("+", "=", "-"):
            self.zoom_smoothly(-1 if key == "-" else 1)
        else:
            return False
        return True

    def on_touch_down(self, touch: MotionEvent) -> bool:
        if not self.collide_point(*touch.pos):
            return False
        if step := wheel_step(touch):
            if touch.button in ("scrollup", "scrolldown"):
                self.zoom_smoothly(-step * _WHEEL_LEVELS, self.point_at(*touch.pos))
        elif not super().on_touch_down(touch) and is_press(touch):
            touch.grab(self)
            self._fingers[touch.uid] = touch.pos
        return True

    def on_touch_move(self, touch: MotionEvent) -> bool:
        if touch.grab_current is not self or touch.uid not in self._fingers:
            return False
        if len(self._fingers) == 1 and not has_dragged(touch):
            return True
        touch.ud["dragged"] = True
        before, self._fingers[touch.uid] = self._fingers[touch.uid], touch.pos
        other = next((spot for uid, spot in self._fingers.items() if uid != touch.uid), None)
        share = 1 / len(self._fingers)
        self.pan(to_dp(touch.x - before[0]) * share, to_dp(before[1] - touch.y) * share)
        if other:
            spread = max(math.dist(touch.pos, other), 1) / max(math.dist(before, other), 1)
            between = self.point_at((touch.x + other[0]) / 2, (touch.y + other[1]) / 2)
            self.zoom(math.log2(spread), *between)
        return True

    def on_touch_up(self, touch: MotionEvent) -> bool:
        if touch.grab_current is not self:
            return False
        touch.ungrab(self)
        self._fingers.pop(touch.uid, None)
        tapped = not self._fingers and not has_dragged(touch)
        if tapped and not self.tap(*self.point_at(*touch.pos)) and touch.is_double_tap:
            self.zoom_smoothly(1, self.point_at(*touch.pos))
        return True

    def _zoom_further(self, elapsed_seconds: float) -> bool:
        levels = eased(self._levels_to_go, elapsed_seconds, _ZOOM_SECONDS, snap=0.02)
        self._levels_to_go -= levels
        self.zoom(levels, *self._zoom_point)
        return bool(self._levels_to_go)
