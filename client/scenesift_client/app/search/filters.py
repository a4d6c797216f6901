"""The dialog of filters. Each tap applies at once, and its last button counts the results."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from functools import partial

from kivy.metrics import dp

from scenesift_client.api import Batch
from scenesift_client.app.map.layers import choose_district
from scenesift_client.app.search.day_dialog import DayDialog
from scenesift_client.app.state.calls import Job, Latest
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.search.dates import DayPicker, Days, Period
from scenesift_client.app.state.search.filters import ARRIVALS, NO_FILTERS, Filters, Named
from scenesift_client.app.state.wording import DAMAGE, counted, time_text
from scenesift_client.app.ui.base import Column, Paragraph
from scenesift_client.app.ui.controls import ACTION, FILLED, FILTER, UNCHOSEN, Button
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.listing import Choice, Chooser
from scenesift_client.app.ui.overlay import Dialog, open_menu
from scenesift_client.app.ui.text import CAPTION, CAPTION_BOLD

_SWITCHES = {
    "Priority": ("priority", True),
    "Confirmed only": ("confirmed", True),
    "Not yet reviewed": ("reviewed", False),
}


def _heading(title: str) -> Paragraph:
    return Paragraph(title, CAPTION_BOLD, "muted", max_lines=1)


def _group(heading: Paragraph, *buttons: Button) -> Column:
    return Column(heading, side_by_side(*buttons), spacing=dp(4), fit="height")


def _light(button: Button, on: bool, icon_when_off: str = "checkbox_blank_outline") -> None:
    button.look, button.icon = (FILTER, "check") if on else (UNCHOSEN, icon_when_off)


class FiltersDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        self._state, self._search = state, state.search
        self._switches = {
            field: Button(text, self._changing(Filters.toggled, *field))
            for text, field in _SWITCHES.items()
        }
        self._grades = {
            grade: Button(grade.capitalize(), self._changing(Filters.toggled_grade, grade))
            for grade in DAMAGE
        }
        self._arrivals = {
            period: Button(period.label, partial(self._set_arrival, period)) for period in ARRIVALS
        }
        self._days = Button("Custom", self._pick_days)
        self._arrived = _heading("")
        self._batch = Button("", partial(self._pick, "batch", self._pick_batch))
        self._district = Button("", partial(self._pick, "district", self._pick_layer))
        self._sources = side_by_side()
        self._clear = Button("Clear", partial(self._search.set_filters, NO_FILTERS), look=ACTION)
        self._error = Paragraph("", CAPTION, "no", max_lines=2)
        self._done = Button("", self.close, look=FILLED)
        self._batch_group = _group(_heading("Batch"), self._batch)
        self._district_group = _group(_heading("District"), self._district)
        rows = form(
            _group(_heading("Review"), *self._switches.values()),
            _group(_heading("Damage"), *self._grades.values()),
            _group(self._arrived, *self._arrivals.values(), self._days),
            self._sources,
            side_by_side(self._clear, self._error, self._done),
        )
        super().__init__("Filters", rows, width=568)
        state.layers.load()

    def open_at_first(self) -> None:
        self.open(next(iter(self._switches.values())))

    def update(self) -> None:
        search, filters = self._search, self._search.filters
        for (name, value), button in self._switches.items():
            _light(button, getattr(filters, name) == value)
        for grade, button in self._grades.items():
            _light(button, grade in filters.damage)
        for period, button in self._arrivals.items():
            _light(button, period == filters.arrived, "")
        _light(self._days, custom := filters.arrived not in ARRIVALS, "")
        self._arrived.text = filters.labels()["arrived"] if custom else "Arrived"
        for button, chosen in ((self._batch, filters.batch), (self._district, filters.district)):
            button.text, button.look = (chosen.name, FILTER) if chosen else ("Any", UNCHOSEN)
            button.trailing = "close" if chosen else "menu_down"
        has_districts = filters.district or any(
            each.districts for each in self._state.layers.listed
        )
        self._sources.show(self._batch_group, self._district_group if has_districts else None)
        self._clear.disabled = filters == NO_FILTERS
        self._error.text = str(search.request.error or "")
        results = None if search.request.error else search.results
        self._done.text = (
            f"Show {counted(results.first_page.total, 'photo')}" if results else "Done"
        )

    def _changing(self, change: Callable[..., Filters], *arguments: object) -> Job:
        return lambda: self._search.set_filters(change(self._search.filters, *arguments))

    def _set_arrival(self, period: Period) -> None:
        self._search.set_filters(replace(self._search.filters, arrived=period))

    def _pick_days(self) -> None:
        period = self._search.filters.arrived
        picker = (
            DayPicker(period.last, period) if isinstance(period, Days) else DayPicker(date.today())
        )
        dialog = DayDialog(picker, self._set_arrival, "Days the photos arrived")
        dialog.open(dialog.month)

    def _pick(self, name: str, choose: Job) -> None:
        if getattr(self._search.filters, name):
            self._search.remove_filter(name)
        else:
            choose()

    def _pick_batch(self) -> None:
        def choice(batch: Batch) -> Choice:
            when = time_text(batch.added_at.astimezone(), datetime.now().astimezone())
            detail = " · ".join(
                filter(None, (counted(batch.photos, "photo"), when, batch.added_by))
            )
            use = self._changing(Filters.toggled, "batch", Named(batch.id, batch.name))
            return Choice(batch.name, detail, use)

        request = Latest(self._state.backend)
        dialog = Chooser("Batch", request, "No photos have come in a batch yet.")
        batches = self._state.backend.client.batches
        request.call(batches, lambda listed: dialog.offer([choice(each) for each in listed]))
        dialog.open(dialog.list)

    def _pick_layer(self) -> None:
        layers = [layer for layer in self._state.layers.listed if layer.districts]
        choices = [
            (each.name, False, partial(choose_district, self._state, each)) for each in layers
        ]
        if len(layers) == 1:
            choose_district(self._state, layers[0])
        else:
            open_menu(self._district, choices)
