"""The dialogs that list the map's layers, and a layer's districts."""

from datetime import datetime
from functools import partial
from pathlib import Path

from scenesift_client.api import District, DistrictTally, Layer
from scenesift_client.app.files.picker import Picker
from scenesift_client.app.state.calls import Job, Latest
from scenesift_client.app.state.map.layers import district_tallies
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import counted, latest_text, tally_text
from scenesift_client.app.ui.base import Column, Paragraph, Row
from scenesift_client.app.ui.controls import FILLED, QUIET, Button
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.listing import Choice, Chooser, ShortList, confirm
from scenesift_client.app.ui.notices import ProgressLine
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION


def choose_district(state: AppState, layer: Layer, chosen: Job = lambda: None) -> None:
    search, current = state.search.wanted(), state.search.filters.district

    def use(district: District) -> None:
        state.choose_district(district)
        chosen()

    def choice(district: District, tally: DistrictTally) -> Choice:
        parts = tally_text(tally, search), latest_text(tally, datetime.now().astimezone())
        detail = " · ".join(filter(None, parts))
        if not tally.taken:
            detail = "No photo fits the filters" if filtered else "Not photographed"
        is_current = current is not None and current.id == district.id
        return Choice(district.name, detail, partial(use, district), is_current, not tally.taken)

    filtered = state.search.narrows_districts
    request = Latest(state.backend)
    dialog = Chooser(layer.name, request, "This layer has no districts.")
    request.call(
        partial(district_tallies, state.backend.client, search, layer),
        lambda pairs: dialog.offer([choice(*pair) for pair in pairs]),
    )
    dialog.open(dialog.list)


class LayersDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        self._state, self._layers = state, state.layers
        self._shown: tuple[object, ...] = ()
        self._list, self._progress = ShortList(), ProgressLine()
        self._none = Paragraph(
            "Roads, districts or other shapes from a GeoJSON file are drawn on everyone’s map. "
            "Each polygon becomes a district to search in.",
            BODY,
            "muted",
        )
        self._error = Paragraph("", BODY, "no", max_lines=4)
        self._add = Button("Add a GeoJSON file", self._pick, icon="plus", look=FILLED)
        self._foot, self._form = side_by_side(None, self._add), form()
        super().__init__("Layers", self._progress, self._form, width=520)
        self._layers.changing.error = None
        self._layers.load()

    def update(self) -> None:
        layers, may_edit = self._layers, self._state.account.may_edit
        if (layers.listed, may_edit) != self._shown:
            self._shown = layers.listed, may_edit
            self._list.rows.show(*(self._row(layer, may_edit) for layer in layers.listed))
        self._progress.active = layers.loading.busy or layers.changing.busy
        self._add.disabled = layers.changing.busy or self._state.server.offline
        offline = "Changing layers needs a connection." * (may_edit and self._state.server.offline)
        self._error.text = offline or str(layers.changing.error or layers.loading.error or "")
        self._form.show(
            self._list if layers.listed else self._none,
            self._error if self._error.text else None,
            self._foot if may_edit else None,
        )

    def _row(self, layer: Layer, may_edit: bool) -> Row:
        words = Column(
            Paragraph(layer.name, BODY_BOLD, max_lines=1),
            Paragraph(counted(layer.features, "shape"), CAPTION, "muted", max_lines=1),
            fit="height",
            pos_hint={"center_y": 0.5},
        )
        choose = partial(choose_district, self._state, layer, self.close)
        districts = Button(counted(layer.districts, "district"), choose, trailing="chevron_right")
        remove = Button("", partial(self._remove, layer), icon="delete_outline", look=QUIET)
        parts = words, districts if layer.districts else None, remove if may_edit else None
        return side_by_side(*filter(None, parts))

    def _pick(self) -> None:
        def add(paths: list[Path]) -> None:
            self._layers.add(paths[0])

        Picker(self._state.backend, Path.home(), "Add", add, suffixes=(".geojson", ".json")).open()

    def _remove(self, layer: Layer) -> None:
        warning = f"“{layer.name}” will leave everyone’s map. Photos are not affected."
        confirm("Remove this layer?", warning, "Remove", partial(self._state.remove_layer, layer))
