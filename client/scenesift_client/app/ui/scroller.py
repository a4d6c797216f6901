"""Scrolling by wheel, drag, fling and scroll bar.

Kivy's ScrollView keeps its place as a fraction, so content shifts whenever a page is appended,
and it holds every tap back while it waits for a drag. This keeps its place in dp.
"""

import time
from collections import deque
from typing import Any

from kivy.clock import Clock
from kivy.input import MotionEvent
from kivy.properties import NumericProperty
from kivy.uix.widget import Widget

from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.base import Painted, to_dp
from scenesift_client.app.ui.gestures import eased, has_dragged, is_press, wheel_step
from scenesift_client.app.ui.painter import Painter

WHEEL_DISTANCE = 110
_GLIDE_SECONDS = 0.06
_FLING_SECONDS = 0.35
_FLING_SAMPLE_SECONDS = 0.1
_BAR_WIDTH = 16
_MIN_THUMB = 48


class Thumb(Painted):
    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(Box(5, 4, 6, box.height - 8), "outline", radius=3, opacity=0.7)


class Scroller(Painted):
    """Tracks `offset` into `extent` dp of content. Subclasses place the content in `arrange`."""

    clips = True
    offset: float = NumericProperty(0)
    extent: float = NumericProperty(0)

    def __init__(self, *, sideways: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self._sideways = sideways
        self._target, self._time_constant = 0.0, _GLIDE_SECONDS
        self._gliding = Clock.create_trigger(self._glide_further, interval=True)
        self._trail: deque[tuple[float, float]] = deque(maxlen=8)
        self._thumb = Thumb(size=(0, 0))
        self.add_widget(self._thumb)
        self.rearrange = Clock.create_trigger(self._arrange_now, -1)
        for name in ("pos", "size", "offset", "extent"):
            self.fbind(name, self.rearrange)

    @property
    def length(self) -> float:
        return to_dp(self.width if self._sideways else self.height)

    @property
    def max_offset(self) -> float:
        return max(self.extent - self.length, 0)

    def arrange(self) -> None:
        """Place the content for the current offset."""

    def jump_to(self, offset: float) -> None:
        self._gliding.cancel()
        self.offset = self._bounded(offset)

    def glide_by(self, distance: float, time_constant: float = _GLIDE_SECONDS) -> None:
        # Quick notches add up, so the distance never depends on how fast the wheel turns.
        start = self._target if self._gliding.is_triggered else self.offset
        self._target, self._time_constant = self._bounded(start + distance), time_constant
        self._gliding()

    def reveal(self, start: float, end: float) -> None:
        """Scroll as little as will show that stretch of the content."""
        self._gliding.cancel()
        self.glide_by(min(max(self.offset, end - self.length), start) - self.offset)

    def on_touch_down(self, touch: MotionEvent) -> bool:
        if not self.collide_point(*touch.pos):
            return False
        if step := wheel_step(touch):
            if self._sideways or touch.button in ("scrollup", "scrolldown"):
                self.glide_by(step * WHEEL_DISTANCE)
        elif is_press(touch):
            flying = self._gliding.is_triggered and abs(self._target - self.offset) > WHEEL_DISTANCE
            self._gliding.cancel()
            self._trail.clear()
            touch.grab(self)
            touch.ud["scrolling"] = self._along(touch)
            if self._thumb.height and touch.x >= self._thumb.x:
                held = self._thumb.collide_point(*touch.pos)
                grip = self._thumb.top - touch.y if held else self._thumb.height / 2
                touch.ud["grip"] = to_dp(grip)
                self._drag_thumb(touch)
            elif not flying:
                super().on_touch_down(touch)
        return True

    def on_touch_move(self, touch: MotionEvent) -> None:
        if touch.grab_current is not self:
            return
        if "grip" in touch.ud:
            self._drag_thumb(touch)
        elif has_dragged(touch):
            self.jump_to(self.offset + touch.ud["scrolling"] - self._along(touch))
            touch.ud["scrolling"] = self._along(touch)
            self._trail.append((time.monotonic(), self.offset))

    def on_touch_up(self, touch: MotionEvent) -> None:
        if touch.grab_current is not self:
            return
        touch.ungrab(self)
        now = time.monotonic()
        recent = [sample for sample in self._trail if now - sample[0] < _FLING_SAMPLE_SECONDS]
        if len(recent) > 1:
            then, offset = recent[0]
            speed = (self.offset - offset) / max(now - then, 0.01)
            self.glide_by(speed * _FLING_SECONDS, _FLING_SECONDS)

    def _along(self, touch: MotionEvent) -> float:
        return self.point_at(*touch.pos)[0 if self._sideways else 1]

    def _bounded(self, offset: float) -> float:
        return min(max(offset, 0), self.max_offset)

    def _drag_thumb(self, touch: MotionEvent) -> None:
        travel = max(self.length - to_dp(self._thumb.height), 1)
        self.jump_to((self._along(touch) - touch.ud["grip"]) / travel * self.max_offset)

    def _glide_further(self, elapsed_seconds: float) -> bool:
        remaining = self._bounded(self._target) - self.offset
        step = eased(remaining, elapsed_seconds, self._time_constant, snap=1)
        self.offset += step
        return step != remaining

    def _arrange_now(self, _: float) -> None:
        self.offset = self._bounded(self.offset)
        self.arrange()
        size = top = 0.0
        if self.max_offset and not self._sideways:
            size = max(self.length**2 / self.extent, _MIN_THUMB)
            top = (self.length - size) * self.offset / self.max_offset
        self.place(self._thumb, Box(self.box.right - _BAR_WIDTH, top, _BAR_WIDTH, size))


class ScrollPane(Scroller):
    """Scrolls one widget that knows its own length."""

    def __init__(self, content: Widget, **options: Any) -> None:
        super().__init__(**options)
        self._content = content
        self.add_widget(content, index=1)
        content.fbind("size", self.rearrange)

    def arrange(self) -> None:
        width, height = map(to_dp, self._content.size)
        if self._sideways:
            self.extent, box = width, Box(-self.offset, 0, width, self.box.height)
        else:
            self.extent, box = height, Box(0, -self.offset, self.box.width, height)
        self.place(self._content, box)

    def reveal_child(self, child: Widget) -> None:
        if self._sideways:
            start, length = child.x - self._content.x, child.width
        else:
            start, length = self._content.top - child.top, child.height
        self.reveal(to_dp(start) - 16, to_dp(start + length) + 16)
