"""The strip that follows an import, and the list of files it skipped."""

from kivy.core.window import Window
from kivy.metrics import dp

from scenesift_client.api import ClientError, ImportReport
from scenesift_client.app.files.skipped import SkippedList
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.server import ServerState
from scenesift_client.app.state.wording import counted, progress_text
from scenesift_client.app.ui.base import Label, Paragraph, Row
from scenesift_client.app.ui.controls import LINK, QUIET, TARGET, Button
from scenesift_client.app.ui.overlay import Dialog
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD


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
            height = min(dp(len(report.skipped) * SkippedList.row_height), Window.height - dp(200))
            files = SkippedList(size_hint_y=None, height=height)
            files.present(report.skipped)
            Dialog(f"{counted(len(report.skipped), 'file')} skipped", files, width=640).open(files)

        def explain(error: ClientError) -> None:
            Dialog("Cannot list the skipped files", Paragraph(str(error))).open()

        self._server.fetch_report(show, explain)
