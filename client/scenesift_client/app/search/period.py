"""Choosing the period: side by side in a wide window, from a menu in a narrow one."""

from datetime import date
from functools import partial

from kivy.metrics import dp

from scenesift_client.app.search.day_dialog import DayDialog
from scenesift_client.app.search.search_box import HEIGHT
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.search.dates import PRESETS, DayPicker, Days
from scenesift_client.app.state.search.searching import SearchState
from scenesift_client.app.ui.base import Row
from scenesift_client.app.ui.controls import CHOSEN, PLAIN, Button, Look
from scenesift_client.app.ui.overlay import open_menu
from scenesift_client.app.ui.painter import Painter


class PeriodChooser(Row):
    def __init__(self, search: SearchState) -> None:
        super().__init__(fit="width", size_hint_y=None, height=dp(HEIGHT), padding=dp(4))
        self._search = search
        self._segments = [Button(label, action) for label, _, action in self._choices()]
        self._menu = Button(
            "",
            lambda: open_menu(self, self._choices()),
            icon="calendar_blank_outline",
            trailing="menu_down",
            look=Look(padding=12),
        )

    def update(self, *, narrow: bool) -> None:
        self._menu.text = self._search.period.label
        for segment, (label, current, _) in zip(self._segments, self._choices(), strict=True):
            segment.text, segment.look = label, CHOSEN if current else PLAIN
            custom = segment is self._segments[-1]
            segment.icon = "calendar_blank_outline" if custom else "check" if current else ""
        self.show(*([self._menu] if narrow else self._segments))

    def paint(self, painter: Painter, box: Box) -> None:
        painter.outline(box, "outline", radius=12)

    def _choices(self) -> list[tuple[str, bool, Job]]:
        period, choose = self._search.period, self._search.set_period
        custom = period not in PRESETS
        return [
            *((preset.label, preset == period, partial(choose, preset)) for preset in PRESETS),
            (period.label if custom else "Custom", custom, self._pick_days),
        ]

    def _pick_days(self) -> None:
        period, results = self._search.period, self._search.results
        if isinstance(period, Days):
            picker = DayPicker(period.last, period)
        else:
            # Start where the photos are, which may be years from today.
            times = [photo.taken_at for photo in results.photos] if results else []
            picker = DayPicker(max((time.date() for time in times if time), default=date.today()))
        dialog = DayDialog(picker, self._search.set_period)
        dialog.open(dialog.month)
