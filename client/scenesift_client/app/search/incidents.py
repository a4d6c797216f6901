"""Choosing the incident to search in, or to add photos to."""

from collections.abc import Callable, Sequence
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.api import Incident
from scenesift_client.app.ui.base import Column
from scenesift_client.app.ui.controls import CHOSEN, FILLED, PLAIN, TARGET, Button
from scenesift_client.app.ui.field import TextBox
from scenesift_client.app.ui.form import form, side_by_side
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.scroller import ScrollPane

ALL_INCIDENTS = "All incidents"
_MAX_NAME = 100


class IncidentDialog(Dialog):
    def __init__(
        self,
        incidents: Sequence[Incident],
        current: str | None,
        chosen: Callable[[str | None], object],
        *,
        adding: bool = False,
    ) -> None:
        """When `adding`, a new one can be named. It exists once a photo has joined it."""
        self._chosen = chosen
        counts = {None: ""} | {incident.name: f"{incident.photos:,}" for incident in incidents}
        buttons = [
            Button(
                name or ("No incident" if adding else ALL_INCIDENTS),
                partial(self._choose, name),
                count=count,
                look=CHOSEN if name == current else PLAIN,
                trailing="check" if name == current else "",
                size_hint=(1, None),
            )
            for name, count in counts.items()
        ]
        height = min(dp(TARGET) * len(buttons), Window.height - dp(240))
        rows = [ScrollPane(Column(*buttons, fit="height"), size_hint_y=None, height=height)]
        self.name = TextBox("Or name a new incident", self._create)
        new = [side_by_side(self.name, Button("Use", self._create, look=FILLED))] if adding else []
        super().__init__("Incident", form(*rows, *new))

    def _create(self) -> None:
        if name := " ".join(self.name.field.text.split())[:_MAX_NAME].strip():
            self._choose(name)

    def _choose(self, name: str | None) -> None:
        self.close()
        self._chosen(name)
