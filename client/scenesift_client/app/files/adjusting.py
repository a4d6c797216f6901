"""The dialogs that shift a batch's clock, and position it from a GPX track."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.api import Batch
from scenesift_client.app.files.picker import Picker
from scenesift_client.app.state.calls import Backend
from scenesift_client.app.state.files.batches import BatchesState
from scenesift_client.app.state.files.folders import readable
from scenesift_client.app.state.photo.corrections import utc_offset, whole_number
from scenesift_client.app.state.wording import counted
from scenesift_client.app.ui.base import Column, Paragraph
from scenesift_client.app.ui.controls import FILLED, FILTER, PLAIN, UNCHOSEN, Button
from scenesift_client.app.ui.form import Field, form, side_by_side
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import BODY, CAPTION

_UNITS = {"Days": 86_400, "Hours": 3600, "Minutes": 60, "Seconds": 1}


class Adjusting(Dialog):
    """It stays open, with what was typed, until the server has made the change."""

    closes_on_tap_outside = False

    def __init__(self, batches: BatchesState, title: str, verb: str, *rows: Widget) -> None:
        self._batches, self._complaint = batches, ""
        self._error, self._progress = Paragraph("", BODY, "no", max_lines=5), ProgressLine()
        self._go = Button(verb, self.submit, look=FILLED)
        news = Column(self._progress, self._error, spacing=dp(4), fit="height")
        buttons = side_by_side(None, Button("Cancel", self.close), self._go)
        super().__init__(title, form(*rows, news, buttons), width=560)
        batches.changing.cancel()

    def send(self) -> str | None:
        """Start the change, or else say what is missing. A field that raises has shown why."""
        raise NotImplementedError

    def submit(self) -> None:
        with suppress(ValueError):
            self._complaint = self.send() or ""
            self.update()

    def finish(self) -> None:
        if self.parent:
            self.close()

    def update(self) -> None:
        changing = self._batches.changing
        self._go.disabled = self._progress.active = changing.busy
        self._error.text = self._complaint or str(changing.error or "")


class ClockDialog(Adjusting):
    def __init__(self, batches: BatchesState, batch: Batch) -> None:
        self._batch, self._sign = batch, 1
        self.fields = {unit: Field(unit, self.submit, hint="0") for unit in _UNITS}
        self._ways = {
            sign: Button(text, partial(self._choose, sign))
            for sign, text in ((1, "Later"), (-1, "Earlier"))
        }
        self._meaning = Paragraph("", CAPTION, "muted")
        super().__init__(
            batches,
            "Shift clock",
            "Shift",
            Paragraph(f"Move the times of {counted(batch.photos, 'photo')} in {batch.name}."),
            side_by_side(*self._ways.values(), self._meaning),
            side_by_side(*self.fields.values()),
        )
        self._choose(1)

    def send(self) -> str | None:
        seconds = sum(self.fields[unit].read(whole_number) * n for unit, n in _UNITS.items())
        if not seconds:
            return "Type how far the clock was out."
        self._batches.shift_clock(self._batch, self._sign * seconds, self.finish)
        return None

    def _choose(self, sign: int) -> None:
        self._sign = sign
        self._meaning.text = f"For a camera whose clock was {'behind' if sign > 0 else 'ahead'}"
        for way, button in self._ways.items():
            button.look, button.icon = (FILTER, "check") if way == sign else (UNCHOSEN, "")


class TrackDialog(Adjusting):
    def __init__(self, batches: BatchesState, batch: Batch, backend: Backend, folder: Path) -> None:
        self._batch, self._backend, self._folder = batch, backend, folder
        self._path: Path | None = None
        self._replace = False
        self._file = Button("Choose a GPX file", self._pick, icon="map_marker_path")
        self.zone = Field("Time zone of photos that have none", self.submit, hint="Such as UTC−5")
        self._moving = Button(
            "Replace existing positions", self._toggle, icon="checkbox_blank_outline", look=PLAIN
        )
        unlocated = f"{batch.unlocated:,} of {counted(batch.photos, 'photo')}"
        super().__init__(
            batches,
            "Position from GPX",
            "Position",
            Paragraph(
                "Each photo goes where the track was when it was taken, so shift a wrong clock "
                f"first. Without a position: {unlocated}."
            ),
            side_by_side(self._file, None),
            self.zone,
            side_by_side(self._moving, None),
        )

    def send(self) -> str | None:
        if self._path is None:
            return "Choose a GPX file first."
        zone = self.zone.read(utc_offset)
        self._batches.follow_track(
            self._batch, self._path, zone, self.finish, replace=self._replace
        )
        return None

    def _toggle(self) -> None:
        self._replace = not self._replace
        self._moving.icon = "checkbox_marked" if self._replace else "checkbox_blank_outline"

    def _pick(self) -> None:
        def use(paths: list[Path]) -> None:
            self._path, self._folder, self._complaint = paths[0], paths[0].parent, ""
            self._file.text = readable(paths[0].name)
            self.update()

        Picker(self._backend, self._folder, "Use", use, suffixes=(".gpx",)).open()
