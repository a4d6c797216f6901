"""The dialogs that correct a photo's text and time."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

from scenesift_client.api import Photo
from scenesift_client.app.search.day_dialog import Calendar
from scenesift_client.app.state.photo.corrections import clock_time, tag_list, utc_offset
from scenesift_client.app.state.search.dates import DayPicker, Days
from scenesift_client.app.state.wording import offset_text
from scenesift_client.app.ui.controls import ACTION, FILLED, Button
from scenesift_client.app.ui.form import Field, form, side_by_side
from scenesift_client.app.ui.overlay import Dialog

Correct = Callable[[dict[str, object]], object]


class Correction(Dialog):
    """A form that changes some of a photo's fields."""

    correct: Correct
    closes_on_tap_outside = False

    def changes(self) -> dict[str, object]:
        """Read the form. A field that raises ValueError has shown why."""
        raise NotImplementedError

    def save(self) -> None:
        with suppress(ValueError):
            self.finish(self.changes())

    def finish(self, changes: dict[str, object]) -> None:
        self.close()
        if changes:
            self.correct(changes)

    def buttons(self, *clearable: str) -> list[Button | None]:
        clear = Button("Clear", lambda: self.finish(dict.fromkeys(clearable)), look=ACTION)
        save = Button("Save", self.save, look=FILLED)
        return [*([clear] if clearable else []), None, Button("Cancel", self.close), save]


class TextDialog(Correction):
    def __init__(self, photo: Photo, correct: Correct) -> None:
        self.correct = correct
        self.fields = {
            "subject": Field("Subject", self.save, photo.subject or ""),
            "description": Field("Description", self.save, photo.description or "", lines=3),
            "tags": Field("Tags, with commas between", self.save, ", ".join(photo.tags)),
            "credit": Field("Credit", self.save, photo.credit or ""),
        }
        self._before = {name: field.value for name, field in self.fields.items()}
        rows = form(*self.fields.values(), side_by_side(*self.buttons()))
        super().__init__("Correct the text", rows, width=640, typing=self.fields["subject"].entry)

    def changes(self) -> dict[str, object]:
        # Untouched fields are not sent, so a colleague's correction of them stands.
        return {
            name: tag_list(field.value) if name == "tags" else field.value.strip() or None
            for name, field in self.fields.items()
            if field.value != self._before[name]
        }


class TimeDialog(Correction):
    def __init__(self, photo: Photo, correct: Correct) -> None:
        self.correct, taken = correct, photo.taken_at
        day = taken.date() if taken else date.today()
        self._picker = DayPicker(day, Days(day, day), single=True)
        self.calendar = Calendar(self._picker)
        self.clock = Field(
            "Local time", self.save, f"{taken:%H:%M:%S}" if taken else "", "Such as 14:30"
        )
        offset = offset_text(taken) if taken and taken.tzinfo else ""
        self.offset = Field("Time zone (optional)", self.save, offset, "Such as UTC+2")
        buttons = side_by_side(*self.buttons(*["taken_at"] * bool(taken)))
        rows = form(side_by_side(self.clock, self.offset), buttons)
        super().__init__("When was it taken?", self.calendar, rows, width=420)

    def changes(self) -> dict[str, object]:
        day = self._picker.days.first if self._picker.days else self._picker.cursor
        clock, offset = self.clock.read(clock_time), self.offset.read(utc_offset)
        return {"taken_at": datetime.combine(day, clock, offset)}
