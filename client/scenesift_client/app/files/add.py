"""The screen for adding photos, which follows their upload."""

from pathlib import Path

from kivy.metrics import dp
from kivy.properties import NumericProperty
from kivy.uix.widget import Widget

from scenesift_client.api import Batch
from scenesift_client.app.files.batches import BatchDialog, BatchList, NameDialog
from scenesift_client.app.files.picker import Picker
from scenesift_client.app.files.skipped import SkippedList
from scenesift_client.app.search.incidents import IncidentDialog
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import counted, progress_text
from scenesift_client.app.ui.base import Column, Label, Painted, Panel, Paragraph, Row, Rule
from scenesift_client.app.ui.controls import TARGET, Button
from scenesift_client.app.ui.focus import focus
from scenesift_client.app.ui.form import side_by_side
from scenesift_client.app.ui.notices import EmptyState, Notice
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION, HEADING

_MAX_WIDTH = 800
_INVITATION_HEIGHT = 240
_HEADING_ROOM = 170
_BATCH_HINT = "Open one to shift its clock, or to position it from a GPX track."


class Bar(Painted):
    fraction: float = NumericProperty(0)

    def on_fraction(self, *_: object) -> None:
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        painter.bar(box, self.fraction)


class AddScreen(Column):
    def __init__(self, state: AppState) -> None:
        self._state, self._adding = state, state.adding
        self._last_folder = Path.home()
        self._incident = Button(
            "", self._choose_incident, icon="folder_marker_outline", trailing="menu_down"
        )
        self._batch = Button("", lambda: NameDialog(self._adding).open(), trailing="pencil_outline")
        self._choices = [
            Row(Label(name, BODY, "muted", snug=True), button, spacing=dp(12), fit="width height")
            for name, button in (("Batch", self._batch), ("Incident", self._incident))
        ]
        self._title = Row(size_hint_y=None, height=dp(TARGET), spacing=dp(12))
        self._heading = Label("Add photos", HEADING)
        self._header = Column(
            background="surface", padding=(dp(16), dp(12)), spacing=dp(8), fit="height"
        )
        self._invitation = EmptyState()
        self._invitation.size_hint_min_y = dp(_INVITATION_HEIGHT)
        self._invitation.tell(
            Notice(
                "image_plus_outline",
                "Drop photos, clips, zips or folders here",
                "Sidecars and flight logs beside them go along. The originals are not changed.",
                [("Choose files or a folder", self._pick)],
            )
        )
        self._count, self._detail = Paragraph("", HEADING), Paragraph("", BODY, "muted")
        self._bar = Bar(size_hint_y=None, height=dp(8))
        self._end = Button("", self._adding.clear)
        more = Button("Add more", self._pick, icon="plus")
        see = Button("See the photos", state.see_newest, icon="magnify")
        self._progress = Panel(
            *(self._count, self._bar, self._detail, side_by_side(more, see, None, self._end)),
            padding=dp(20),
            spacing=dp(12),
            fit="height",
        )
        self._skipped_count, self._skipped = Paragraph("", BODY_BOLD, "warning"), SkippedList()
        self._problems = Panel(
            self._skipped_count,
            self._skipped,
            padding=[dp(20), dp(16), dp(4), dp(8)],
            spacing=dp(12),
        )
        self.batches = BatchList(self._open_batch)
        hint = Paragraph(_BATCH_HINT, CAPTION, "muted", max_lines=2)
        self._earlier = Panel(
            Column(Paragraph("Batches", BODY_BOLD), hint, fit="height"),
            self.batches,
            padding=[dp(20), dp(16), dp(4), dp(8)],
            spacing=dp(12),
        )
        self._gap = Widget()
        self._body = Column(spacing=dp(12))
        super().__init__(self._header, Rule(), self._body)
        for widget in (self, *self._choices):
            widget.bind(width=self._arrange_header)
        self._arrange_header()

    def update(self, *, narrow: bool) -> None:
        adding, writes, status = self._adding, self._state.writes, self._state.server.status
        tally, skipped = writes.uploads, adding.skipped
        self._body.padding = max((self.width - dp(_MAX_WIDTH)) / 2, dp(16)), dp(16)
        self._incident.text = adding.incident or "None"
        self._batch.text = adding.batch or "Automatic"
        batches = self._list_batches()
        if not (tally.total or skipped or adding.busy):
            self._body.show(self._invitation, batches)
            return
        sent = f"{tally.finished:,} of {tally.total:,}" if tally.total else "Nothing was sent"
        self._count.text = "Looking for photos…" if adding.looking else sent
        self._bar.fraction = (tally.finished + tally.share) / max(tally.total, 1)
        parts = (
            f"{tally.added:,} added",
            tally.duplicates and f"{tally.duplicates:,} already here",
            status and status.analysing and progress_text(status),
            adding.busy
            and (writes.hold_up or self._state.backend.link.down)
            and "Waiting for the server",
            adding.busy and "You can carry on elsewhere, but keep the files in place.",
        )
        self._detail.text = " · ".join(str(part) for part in parts if part)
        self._end.text, self._end.action = (
            ("Stop", adding.stop) if adding.busy else ("Done", adding.clear)
        )
        self._skipped_count.text = f"{counted(len(skipped), 'file')} skipped"
        self._skipped.present(skipped)
        rest = [panel for panel in (self._problems if skipped else None, batches) if panel]
        self._body.show(self._progress, *(rest or [self._gap]))

    def enter(self) -> None:
        self._adding.batches.expire()
        focus.set(None)

    def handle_key(self, key: str) -> bool:
        leaving = key == "escape" and not focus.current
        if leaving:
            self._state.go_to_search()
        return leaving

    def _arrange_header(self, *_: object) -> None:
        fits = sum(choice.width for choice in self._choices) + dp(_HEADING_ROOM) <= self.width
        batch, incident = self._choices
        incident.pos_hint = {"right": 1}
        self._title.show(self._heading, batch, incident if fits else None)
        self._header.show(self._title, None if fits else incident)

    def _list_batches(self) -> Panel | None:
        batches, status = self._adding.batches, self._state.server.status
        if status:
            batches.follow(status.revision)
        self.batches.present(batches.listed)
        return self._earlier if batches.listed else None

    def _open_batch(self, batch: Batch) -> None:
        BatchDialog(self._state, batch, self._last_folder).open()

    def _pick(self) -> None:
        def add(paths: list[Path]) -> None:
            self._last_folder = paths[0].parent
            self._adding.add(paths)

        Picker(self._state.backend, self._last_folder, "Add", add).open()

    def _choose_incident(self) -> None:
        adding, incidents = self._adding, self._state.incidents.listed
        IncidentDialog(incidents, adding.incident, adding.join, adding=True).open()
