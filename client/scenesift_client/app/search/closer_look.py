"""The strip that says how many photos have been searched only as whole frames."""

from kivy.metrics import dp

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import counted
from scenesift_client.app.ui.base import Paragraph, Row
from scenesift_client.app.ui.controls import ACTION, TARGET, Button
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION


class CloserLookStrip(Row):
    """Show it while it is `wanted`. It sits under the cards, so it never moves them."""

    def __init__(self, state: AppState) -> None:
        padding = [dp(52), 0, dp(8), 0]
        super().__init__(size_hint_y=None, height=dp(TARGET), padding=padding, spacing=dp(8))
        self._state = state
        self._message = Paragraph("", CAPTION, max_lines=2)
        self._first = Button("Look at these first", self._look_closer, look=ACTION)

    @property
    def wanted(self) -> bool:
        results = self._state.search.results
        if not (results and results.first_page.awaiting_closer_look):
            return False
        # Names and grid squares are not looked for in the picture.
        readings = (each for term in results.first_page.terms for each in term.alternatives)
        return results.search.like is not None or any(not each.is_name for each in readings)

    def update(self) -> None:
        if not (results := self._state.search.results):
            return
        count, request = results.first_page.awaiting_closer_look, results.hurrying
        waiting = f"{counted(count, 'photo')} await{'s' * (count == 1)} a closer look."
        outlook = "Next in line." if results.hurried else "Small things may be missed."
        self._message.text = f"{waiting} {request.error or outlook}"
        self._first.disabled = request.busy
        offered = self._state.account.may_edit and not results.hurried
        self.show(self._message, self._first if offered else None)

    def paint(self, painter: Painter, box: Box) -> None:
        painter.fill(box, "surface")
        painter.fill(box._replace(height=1), "divider")
        painter.icon("magnify_scan", 28, box.height / 2, "muted")

    def _look_closer(self) -> None:
        if results := self._state.search.results:
            results.look_closer()
