"""The list of batches, naming the next one, and what can be done with each."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from scenesift_client.api import Adjustment, Batch
from scenesift_client.app.files.adjusting import ClockDialog, TrackDialog
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.files.adding import AddState
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import counted, time_text
from scenesift_client.app.ui.base import Paragraph, Row, Rule
from scenesift_client.app.ui.controls import ACTION, FILLED, Button
from scenesift_client.app.ui.form import Field, form, side_by_side
from scenesift_client.app.ui.listing import ShortList
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.option import Option
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.rows import Rows
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION


def _about(batch: Batch) -> str:
    parts = (
        counted(batch.photos, "photo"),
        batch.unlocated and f"{batch.unlocated:,} without a position",
        batch.adjustments and counted(len(batch.adjustments), "change"),
        batch.added_by,
        time_text(batch.added_at.astimezone(), datetime.now().astimezone()),
    )
    return " · ".join(str(part) for part in parts if part)


class BatchList(Rows):
    batches: Sequence[Batch] = ()

    def __init__(self, chosen: Callable[[Batch], object]) -> None:
        super().__init__()
        self._chosen = chosen

    def present(self, batches: Sequence[Batch]) -> None:
        if batches != self.batches:
            self.batches = batches
            self.recount(len(batches))

    def paint_row(self, painter: Painter, box: Box, row: int) -> None:
        batch, (_, y), room = self.batches[row], box.centre, box.width - 72
        painter.icon("folder_multiple_image", 16, y, "primary")
        painter.text(batch.name, 44, y - 10, BODY_BOLD, max_width=room)
        painter.text(_about(batch), 44, y + 11, CAPTION, "muted", max_width=room)
        painter.icon("chevron_right", box.right - 12, y, "muted")

    def choose(self, row: int) -> None:
        self._chosen(self.batches[row])


class NameDialog(Dialog):
    def __init__(self, adding: AddState) -> None:
        self._adding = adding
        self.name = Field("Name", self._use, adding.batch or "", "Such as Team 2 drone, Tuesday")
        advice = (
            "What you add under one name is one batch, whose clock and positions are mended "
            "together, so give each camera its own. With no name, each folder or choice of files "
            "is a new batch."
        )
        use = Button("Use", self._use, look=FILLED)
        buttons = side_by_side(None, Button("Cancel", self.close), use)
        rows = form(self.name, Paragraph(advice, CAPTION, "muted", max_lines=5), buttons)
        super().__init__("Batch", rows, typing=self.name.entry)

    def _use(self) -> None:
        self.close()
        self._adding.name_batch(self.name.value)


class BatchDialog(Dialog):
    def __init__(self, state: AppState, batch: Batch, folder: Path) -> None:
        """`folder` is where to look for a track."""
        self._state, self._batches, self._batch = state, state.adding.batches, batch
        self._about = Paragraph("", BODY, "muted", max_lines=2)
        self._see_photos = Option(
            "magnify", "See the photos", "Search within this batch", self._see
        )
        self._options = [
            Option(
                "clock_edit_outline",
                "Shift clock",
                "When the camera’s time was wrong",
                lambda: ClockDialog(self._batches, self._batch).open(),
            ),
            Option(
                "map_marker_path",
                "Position from GPX",
                "From a track that was recorded meanwhile",
                lambda: TrackDialog(self._batches, self._batch, state.backend, folder).open(),
            ),
        ]
        self._shown: tuple[Adjustment, ...] | None = None
        self._undos: list[Button] = []
        self._changes = ShortList()
        self._progress, self._trouble = ProgressLine(), Paragraph("", BODY, "no")
        self._rows = form()
        super().__init__(batch.name, self._rows, width=560)
        if not self._batches.changing.busy:
            self._batches.changing.cancel()

    def update(self) -> None:
        batches = self._batches
        batch = self._batch = batches.find(self._batch.id) or self._batch
        obstacle = batches.obstacle(batch)
        self._about.text = _about(batch)
        self._trouble.text = obstacle or str(batches.changing.error or "")
        self._progress.active = batches.changing.busy
        if batch.adjustments != self._shown:
            self._list_changes(batch.adjustments)
        for control in (*self._options, *self._undos):
            control.disabled = bool(obstacle) or batches.changing.busy
        self._rows.show(
            self._about,
            self._changes,
            self._trouble if self._trouble.text else None,
            self._progress,
        )

    def _list_changes(self, adjustments: tuple[Adjustment, ...]) -> None:
        self._shown, self._undos, rows = adjustments, [], list[Row | Rule]()
        for adjustment in sorted(adjustments, key=lambda each: -each.id):
            undo = Button("Undo", partial(self._batches.undo, adjustment), icon="undo", look=ACTION)
            self._undos.append(undo)
            rows += [Rule(), side_by_side(Paragraph(adjustment.summary, BODY, max_lines=8), undo)]
        self._changes.rows.show(self._see_photos, *self._options, *rows)

    def _see(self) -> None:
        self.close()
        self._state.see_batch(self._batch)
