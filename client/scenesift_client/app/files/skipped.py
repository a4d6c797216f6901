"""The list of files that were not added, each with its reason."""

from collections.abc import Sequence

from scenesift_client.api import Skipped
from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.rows import Rows
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, shortened, wrapped


class SkippedList(Rows):
    row_height = 72
    files: Sequence[Skipped] = ()

    def present(self, files: Sequence[Skipped]) -> None:
        if files != self.files:
            self.files = files
            self.recount(len(files))

    def paint_row(self, painter: Painter, box: Box, row: int) -> None:
        skipped = self.files[row]
        reason = wrapped(skipped.reason, CAPTION, box.width, max_lines=2)
        y = box.centre[1] - 9 * len(reason)
        painter.text(shortened(skipped.file, BODY_BOLD, box.width, keep_end=True), 0, y, BODY_BOLD)
        for number, line in enumerate(reason):
            painter.text(line, 0, y + 20 + 18 * number, CAPTION, "muted")
