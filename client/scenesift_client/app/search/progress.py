"""The strip that follows an import, and the list of files it skipped."""

from collections.abc import Sequence

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.api import ClientError, ImportReport, Skipped
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.server import ServerState
from scenesift_client.app.state.wording import counted, progress_text
from scenesift_client.app.ui.base import Label, Paragraph, Row
from scenesift_client.app.ui.controls import LINK, QUIET, TARGET, Button
from scenesift_client.app.ui.focus import Focusable
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.scroller import Scroller
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, shortened, wrapped

_ROW_HEIGHT = 72


class SkippedList(Scroller, Focusable):
    """Paints only the rows in view, since a wrong folder can skip thousands of files."""

    def __init__(self, files: Sequence[Skipped]) -> None:
        extent = len(files) * _ROW_HEIGHT
        height = min(dp(extent), Window.height - dp(200))
        super().__init__(size_hint_y=None, height=height, extent=extent)
        self.files = files

    def arrange(self) -> None:
        self.repaint()

    def handle_key(self, key: str) -> bool:
        steps = {"up": -_ROW_HEIGHT, "down": _ROW_HEIGHT}
        steps |= {"pageup": -int(self.length), "pagedown": int(self.length)}
        self.glide_by(steps.get(key, 0))
        return key in steps

    def paint(self, painter: Painter, box: Box) -> None:
        first, width = int(self.offset // _ROW_HEIGHT), box.width - 20
        for row in range(first, min(first + int(box.height // _ROW_HEIGHT) + 2, len(self.files))):
            top, skipped = row * _ROW_HEIGHT - self.offset, self.files[row]
            reason = wrapped(skipped.reason, CAPTION, width, max_lines=2)
            y = top + 36 - 9 * len(reason)
            painter.fill(Box(0, top, width, 1), "divider")
            painter.text(shortened(skipped.file, BODY_BOLD, width, keep_end=True), 0, y, BODY_BOLD)
            for number, line in enumerate(reason):
                painter.text(line, 0, y + 20 + 18 * number, CAPTION, "muted")


class ImportStrip(Row):
    """It sits under the cards, so that its coming and going never moves them."""

    def __init__(self, server: ServerState) -> None:
        padding = [dp(52), 0, dp(8), 0]
        super().__init__(size_hint_y=None, height=dp(TARGET), padding=padding, spacing=dp(8))
        self._server = server
        self._message = Label("", BODY_BOLD)
        self._skipped = Button("", self._list_skipped, look=LINK)
        self._dismiss = Button("", server.dismiss_problems, icon="close", look=QUIET)
        self._painted_status = server.status

    def update(self) -> None:
        status = self._server.status
        if status is None or status == self._painted_status:
            return
        self._painted_status = status
        skipped = status.latest_import.skipped if status.latest_import else 0
        self._message.text = progress_text(status)
        self._skipped.text = f"{counted(skipped, 'file')} skipped"
        dismiss = None if self._server.working else self._dismiss
        self.show(self._message, self._skipped if skipped else None, dismiss)
        self.repaint()

    def paint(self, painter: Painter, box: Box) -> None:
        working, status = self._server.working, self._server.status
        painter.fill(box, "tint" if working else "warning_fill")
        if working:
            painter.icon("progress_upload", 28, box.height / 2, "primary")
        else:
            painter.icon("alert_outline", 28, box.height / 2, "warning")
        if status and (latest := status.latest_import) and latest.remaining:
            done = 1 - latest.remaining / max(latest.total, 1)
            painter.fill(box._replace(height=4), "divider")
            painter.fill(box._replace(height=4, width=box.width * done), "primary")

    def _list_skipped(self) -> None:
        def show(report: ImportReport) -> None:
            files = SkippedList(report.skipped)
            Dialog(f"{counted(len(report.skipped), 'file')} skipped", files, width=640).open(files)

        def explain(error: ClientError) -> None:
            Dialog("Cannot list the skipped files", Paragraph(str(error))).open()

        self._server.fetch_report(show, explain)
