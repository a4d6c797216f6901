"""The dialog that lists waiting changes and kept searches."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.widget import Widget

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.calls import Job
from scenesift_client.app.state.files.folders import readable
from scenesift_client.app.state.offline.damage import DamagedFile
from scenesift_client.app.state.offline.device import Device
from scenesift_client.app.state.offline.keeping import MAX_BYTES, MAX_PHOTOS
from scenesift_client.app.state.offline.shelf import KeptSearch
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.wording import counted, time_text
from scenesift_client.app.ui.base import Column, Paragraph, Row
from scenesift_client.app.ui.controls import FILLED, OUTLINED, Button
from scenesift_client.app.ui.option import Option
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.rows import Rows
from scenesift_client.app.ui.text import BODY, BODY_BOLD, CAPTION

_ROOM_AROUND_LIST = 340
_MAY_HAVE_ARRIVED = "It was sent with no reply, so the server may have it even if you discard it."


def ask(title: str, detail: str, choices: Sequence[tuple[str, Job]]) -> None:
    """The first choice is the safe one."""

    def choose(action: Job) -> None:
        dialog.close()
        action()

    buttons = [
        Button(text, partial(choose, action), look=OUTLINED if number else FILLED)
        for number, (text, action) in enumerate(choices)
    ]
    row = Row(Widget(), *reversed(buttons), spacing=dp(8), padding=[0, dp(12), 0, 0], fit="height")
    dialog = Dialog(title, Paragraph(detail, BODY, max_lines=8), row)
    dialog.open(buttons[0])


class DeviceList(Rows):
    def __init__(self, device: Device, leave: Job) -> None:
        super().__init__(size_hint_y=None, height=0)
        self.items: list[Write | KeptSearch | DamagedFile] = []
        self._device, self._leave = device, leave

    def update(self) -> None:
        device, writes = self._device, self._device.writes
        self.items = [
            *device.damaged.listed,
            *device.shelf.searches,
            *writes.refused,
            *writes.waiting,
        ]
        self.recount(len(self.items))
        self.height = min(dp(self.extent), Window.height - dp(_ROOM_AROUND_LIST))

    def paint_row(self, painter: Painter, box: Box, row: int) -> None:
        item, (_, y), room = self.items[row], box.centre, box.width - 72
        refused = isinstance(item, Write) and item.refusal is not None
        if isinstance(item, KeptSearch):
            icon, title, detail = "image_multiple_outline", item.title, self._progress(item)
        elif isinstance(item, DamagedFile):
            icon, (title, detail) = "file_alert_outline", item.words
        elif refused:
            icon, title, detail = "alert_circle_outline", item.text, f"Not saved. {item.refusal}"
        else:
            icon, title, detail = "clock_outline", item.text, "Waiting"
        painter.icon(icon, 16, y, "no" if refused else "primary")
        painter.text(title, 44, y - 10, BODY_BOLD, max_width=room)
        painter.text(detail, 44, y + 11, CAPTION, "no" if refused else "muted", max_width=room)
        painter.icon("chevron_right", box.right - 12, y, "muted")

    def choose(self, row: int) -> None:
        item, device, writes = self.items[row], self._device, self._device.writes
        if isinstance(item, KeptSearch):
            remove = partial(device.keeping.remove, item)
            choices = [("Open", partial(self._open, item)), ("Remove from device", remove)]
            ask(item.title, self._progress(item), choices)
            return
        if isinstance(item, DamagedFile):
            detail = f"{'. '.join(item.words)} The file was set aside as {readable(item.path)}"
            delete = partial(device.damaged.delete, item)
            ask("Damaged file", detail, [("Leave it there", lambda: None), ("Delete it", delete)])
            return
        discard = "Discard", partial(writes.discard, item)
        if item.refusal:
            again = "Try again", partial(writes.try_again, item)
            ask("Not saved", f"{item.text}. {item.refusal}", [again, discard])
        else:
            detail = f"{item.text}. {_MAY_HAVE_ARRIVED if item.tried else ''}"
            ask("Waiting to be sent", detail, [("Keep waiting", lambda: None), discard])

    def _open(self, kept: KeptSearch) -> None:
        self._leave()
        self._device.open(kept)

    def _progress(self, kept: KeptSearch) -> str:
        keeping, count = self._device.keeping, len(kept.photos)
        photos = counted(count, "photo") + (f" of {kept.total:,}" if kept.total > count else "")
        if kept.complete:
            when = time_text(kept.kept_at.astimezone(), datetime.now().astimezone())
            return f"Kept offline · {photos} · {when}"
        if self._device.offline:
            return f"Partly kept · {photos} · The rest needs a connection"
        if kept is not keeping.unfinished:
            return f"Next to download · {photos}"
        progress = "the map" if keeping.done == count else f"{keeping.done:,} of {count:,}"
        return f"Downloading {progress}. {keeping.download.error or ''}"


class Review(Dialog):
    def __init__(self, device: Device) -> None:
        self._device = device
        device.damaged.acknowledge()
        self._status, self._space = Paragraph("", BODY), Paragraph("", CAPTION, "muted")
        detail = f"Up to {MAX_PHOTOS:,} photos, with their keywords, questions and map"
        self._keep = Option(
            "cloud_download_outline", "Keep this search offline", detail, device.keep
        )
        self.list = DeviceList(device, self.close)
        writes = device.writes
        self._refused = Row(
            Widget(),
            Button("Discard all not saved", lambda: writes.discard(*writes.refused)),
            Button("Try all again", lambda: writes.try_again(*writes.refused)),
            spacing=dp(8),
            fit="height",
        )
        self._body = Column(spacing=dp(12), padding=[0, 0, dp(8), 0], fit="height")
        super().__init__("On this device", self._body, width=640)
        self.update()

    def update(self) -> None:
        device, keeping, writes = self._device, self._device.keeping, self._device.writes
        results = device.state.search.results
        waiting = f"{counted(len(writes.waiting), 'change')} waiting to be sent."
        if device.offline:
            status = f"No connection to {writes.backend.client.url}. {waiting}"
        elif writes.waiting:
            status = f"{waiting} {writes.hold_up or ''}"
        else:
            status = "Nothing is waiting to be sent."
        self._status.text = f"{status} {keeping.listing.error or ''}".strip()
        megabytes = device.shelf.used_bytes / 2**20
        self._space.text = f"Kept searches use {megabytes:,.0f} MiB of {MAX_BYTES >> 30} GiB."
        kept = results and keeping.find(results.search)
        text = "Update the kept copy of this search" if kept else "Keep this search offline"
        busy = keeping.listing.busy or bool(kept and not kept.complete)
        if (text, busy) != (self._keep.text, self._keep.disabled):
            self._keep.text, self._keep.disabled = text, busy
            self._keep.repaint()
        self.list.update()
        self._body.show(
            self._status,
            self._keep if device.can_keep else None,
            self.list if self.list.items else None,
            self._refused if len(writes.refused) > 1 else None,
            self._space if device.shelf.searches else None,
        )


def open_review(device: Device) -> None:
    Review(device).open()
