"""The dialog that saves the results for a map, a spreadsheet or a briefing."""

import webbrowser
from functools import partial
from pathlib import Path

from kivy.metrics import dp

from scenesift_client.api import Layer
from scenesift_client.app.files.picker import Picker
from scenesift_client.app.state.files.exports import Kind
from scenesift_client.app.state.files.folders import readable
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import counted, filters_text, unlocated_text
from scenesift_client.app.ui.base import Column, Label, Paragraph
from scenesift_client.app.ui.controls import ACTION, Button
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.option import Option
from scenesift_client.app.ui.overlay import Dialog, open_menu
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION

_KINDS: dict[Kind, tuple[str, str, str]] = {
    "geojson": ("map_marker_multiple_outline", "GeoJSON", "Points for QGIS, ArcGIS and web maps"),
    "kmz": ("earth", "KMZ", "Placemarks with thumbnails, for Google Earth"),
    "csv": ("table", "CSV", "A row for each photo, for spreadsheets"),
    "pdf": ("file_chart_outline", "Situation report", "A PDF with a map, counts and photos"),
}


class ExportDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        self._backend, self._export = state.backend, state.export
        self._export.begin(state.search.wanted())
        self._counts = Paragraph("", BODY_BOLD)
        filters = Paragraph(filters_text(self._export.search), CAPTION, "muted", max_lines=4)
        self._options = [
            Option(*words, partial(self._export.save, kind)) for kind, words in _KINDS.items()
        ]
        self._layer = Button("", self._offer_layers, icon="vector_polygon", trailing="menu_down")
        self._grouping = side_by_side(
            Paragraph("The report counts by", colour="muted"), self._layer
        )
        self._choices = Column(spacing=dp(8), fit="height")
        self._progress = ProgressLine()
        self._outcome, self._error = Label("", BODY_BOLD), Paragraph("", colour="no")
        self._outcome.size_hint_y, self._outcome.height = None, dp(28)
        self._folder = Paragraph("", CAPTION, "muted", max_lines=2)
        self._open = Button("Open folder", self._open_folder, look=ACTION)
        self._change = Button("Change", self._pick_folder, look=ACTION)
        self._foot = side_by_side()
        rows = form(
            Column(self._counts, filters, spacing=dp(4), fit="height"),
            self._choices,
            Column(self._progress, self._outcome, self._error, self._foot, fit="height"),
        )
        super().__init__("Export", rows, width=540)

    def update(self) -> None:
        export, page = self._export, self._export.page
        self._counts.text = (
            unlocated_text(page) if page else str(export.counting.error or "Counting…")
        )
        self._progress.active = export.counting.busy or export.saving.busy
        self._error.text = str(export.saving.error or "")
        self._outcome.text = "Saving… You can close this and carry on." * export.saving.busy
        if export.saved:
            path, saved = export.saved
            self._outcome.text = f"Saved {counted(saved.total, 'photo')} as {path.name}"
        for option in self._options:
            option.disabled = not (page and page.total) or export.saving.busy
        self._layer.text = export.layer.name if export.layer else ""
        self._choices.show(*self._options, self._grouping if export.layer else None)
        self._folder.text = f"Folder: {readable(export.folder)}"
        self._foot.show(self._folder, self._change, self._open if export.saved else None)

    def _offer_layers(self) -> None:
        def use(layer: Layer) -> None:
            export.layer = layer
            self.update()

        export = self._export
        choices = [(each.name, each == export.layer, partial(use, each)) for each in export.layers]
        open_menu(self._layer, choices)

    def _pick_folder(self) -> None:
        def use(chosen: list[Path]) -> None:
            self._export.use_folder(chosen[0])
            self.update()

        folder = self._export.folder
        start = folder if folder.is_dir() else Path.home()
        Picker(self._backend, start, "Use", use, files=False).open()

    def _open_folder(self) -> None:
        self._backend.in_background(partial(webbrowser.open, self._export.folder.as_uri()))
