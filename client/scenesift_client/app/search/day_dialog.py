"""The calendar for a custom range of days."""

import calendar
from collections.abc import Callable
from datetime import date
from functools import partial

from kivy.input import MotionEvent
from kivy.metrics import dp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.search.dates import DayPicker, Days
from scenesift_client.app.ui.base import Column, Label, Row
from scenesift_client.app.ui.controls import FILLED, QUIET, TARGET, Button
from scenesift_client.app.ui.focus import Focusable
from scenesift_client.app.ui.gestures import is_press
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION

_HEADER = 28
_DAY_STEPS = {"left": -1, "right": 1, "up": -7, "down": 7}
_MONTH_STEPS = {"pageup": -1, "pagedown": 1}


class Month(Focusable):
    def __init__(self, picker: DayPicker, changed: Job) -> None:
        super().__init__(size_hint_y=None, height=dp(_HEADER + 6 * TARGET))
        self.picker, self._changed = picker, changed

    def cell(self, week: int, weekday: int) -> Box:
        width = self.box.width / 7
        return Box(weekday * width, _HEADER + week * TARGET, width, TARGET)

    def paint(self, painter: Painter, box: Box) -> None:
        for weekday in range(7):
            x, _ = self.cell(0, weekday).centre
            painter.text(calendar.day_abbr[weekday], x, _HEADER / 2, CAPTION, "muted", align=0.5)
        for place, day in self.picker.cells().items():
            self._paint_day(painter, self.cell(*place), day)

    def _paint_day(self, painter: Painter, cell: Box, day: date) -> None:
        days, (x, y) = self.picker.days, cell.centre
        disc = Box.around(x, y, 44, 44)
        if days and days.first <= day <= days.last:
            left, right = x if day == days.first else cell.x, x if day == days.last else cell.right
            painter.fill(disc._replace(x=left, width=right - left), "tint")
        if days and day in (days.first, days.last):
            painter.fill(disc, "primary", radius=22)
            painter.text(str(day.day), x, y, BODY_BOLD, "surface", align=0.5)
        else:
            painter.text(str(day.day), x, y, BODY, align=0.5)
            if day == date.today():
                painter.outline(disc, "outline", radius=22)
        if self.focused and day == self.picker.cursor:
            painter.focus_ring(disc, 22)

    def on_touch_down(self, touch: MotionEvent) -> bool:
        x, y = self.point_at(*touch.pos)
        day = self.picker.cells().get((int((y - _HEADER) // TARGET), int(x * 7 // self.box.width)))
        if not (day and is_press(touch)):
            return False
        self.picker.pick(day)
        self._changed()
        return True

    def handle_key(self, key: str) -> bool:
        if key in _DAY_STEPS:
            self.picker.move_days(_DAY_STEPS[key])
        elif key in _MONTH_STEPS:
            self.picker.move_months(_MONTH_STEPS[key])
        elif key in ("enter", "spacebar"):
            self.picker.pick(self.picker.cursor)
        else:
            return False
        self._changed()
        return True


class Calendar(Column):
    """A month, under its name and the arrows that turn it."""

    def __init__(self, picker: DayPicker, changed: Job = lambda: None) -> None:
        self._picker, self._changed = picker, changed
        self.month = Month(picker, self._update)
        self._name = Label(f"{picker.cursor:%B %Y}", BODY_BOLD)
        turns = {"double_left": -12, "left": -1, "right": 1, "double_right": 12}
        arrows = [
            Button("", partial(self._turn, months), icon=f"chevron_{name}", look=QUIET)
            for name, months in turns.items()
        ]
        super().__init__(Row(self._name, *arrows, fit="height"), self.month, fit="height")

    def _turn(self, months: int) -> None:
        self._picker.move_months(months)
        self._update()

    def _update(self) -> None:
        self._name.text = f"{self._picker.cursor:%B %Y}"
        self.month.repaint()
        self._changed()


class DayDialog(Dialog):
    def __init__(
        self,
        picker: DayPicker,
        chosen: Callable[[Days], object],
        title: str = "Days the photos were taken",
    ) -> None:
        self._picker, self._chosen = picker, chosen
        days = Calendar(picker, self.update)
        self.month = days.month
        self._summary = Label("", BODY, "muted")
        self._apply = Button("Apply", self._finish, look=FILLED)
        foot = Row(self._summary, self._apply, fit="height")
        super().__init__(title, days, foot, width=404)

    def update(self) -> None:
        days = self._picker.days
        self._summary.text = days.label if days else "Choose the first and the last day"
        self._apply.disabled = days is None

    def _finish(self) -> None:
        if self._picker.days:
            self.close()
            self._chosen(self._picker.days)
