"""The banner, navigation item and button that say how the device stands with the server."""

from functools import partial

from kivy.metrics import dp

from scenesift_client.app.navigation import Destination
from scenesift_client.app.offline.review import open_review
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.ui.base import Label, Paragraph, Row
from scenesift_client.app.ui.controls import Button, Look
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION


class OfflineBanner(Row):
    """Show it while it has a `text`."""

    def __init__(self, device: Device) -> None:
        self.text, self._device, self._icon = "", device, ""
        self._headline = Label("", BODY_BOLD, "warning", snug=True)
        self._detail = Paragraph("", CAPTION, "warning", max_lines=2)
        look = Look(ink="warning")
        self._review = Button("Review", partial(open_review, device), look=look)
        self._everything = Button("Show all", partial(device.state.search.set_pin, None), look=look)
        padding = [dp(56), 0, dp(8), 0]
        super().__init__(background="warning_fill", fit="height", padding=padding, spacing=dp(12))

    def update(self) -> None:
        device = self._device
        self.text, self._detail.text = device.banner or ("", "")
        self._headline.text = self.text
        widen = device.lists_too_few and not device.damaged.news
        self.show(self._headline, self._detail, self._everything if widen else self._review)
        if self._icon != device.summary[0]:
            self._icon = device.summary[0]
            self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        super().paint(painter, box)
        painter.icon(self._device.summary[0], 30, box.height / 2, "warning")


class SyncItem(Destination):
    def __init__(self, device: Device) -> None:
        super().__init__(*device.summary, partial(open_review, device))
        self._device = device

    def update(self) -> None:
        if (self.icon, self.text) != self._device.summary:
            self.icon, self.text = self._device.summary
            self.repaint()


class KeepButton(Button):
    def __init__(self, device: Device) -> None:
        super().__init__("", self._keep)
        self._device = device

    def _keep(self) -> None:
        if self._device.can_keep and not self._is_kept:
            self._device.keep()
        open_review(self._device)

    @property
    def _is_kept(self) -> bool:
        device, results = self._device, self._device.state.search.results
        return device.showing_kept or bool(results and device.keeping.covers(results))

    def update(self, *, cramped: bool = False) -> None:
        results = self._device.state.search.results
        kept = results and self._device.keeping.find(results.search)
        if not self._is_kept:
            words = "Update kept" if kept else "Keep offline"
        else:
            words = "Partly kept" if kept and not kept.complete else "Kept"
        self.icon = "cloud_check_outline" if words == "Kept" else "cloud_download_outline"
        self.text = "" if cramped else words
