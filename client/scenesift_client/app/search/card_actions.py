"""The row at the foot of a card. It is painted, not made of widgets, to keep scrolling smooth."""

from typing import NamedTuple

from scenesift_client.api import Verdict
from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import BODY_BOLD, CAPTION, CAPTION_BOLD
from scenesift_client.app.ui.theme import Role
from scenesift_client.app.ui.verdicts import VERDICTS

# In the narrowest card these are dp.
_SHARES: dict[Verdict, int] = {"up": 56, "down": 50, "wrong": 59, "flag": 75}
_LONE_FLAG_WIDTH = 120


class Actions(NamedTuple):
    """What the row offers, which follows from the verdict that stands."""

    verdict: Verdict | None = None
    can_rank: bool = False
    gone: bool = False
    allowed: bool = True
    flag_unsent: bool = False

    @property
    def only_undo(self) -> bool:
        return self.verdict in ("wrong", "flag")

    def targets(self, row: Box) -> dict[Verdict, Box]:
        """Place the buttons. Undo is the standing verdict's own button, across the row."""
        if self.gone or not self.allowed:
            return {}
        if self.verdict and self.only_undo:
            return {self.verdict: row}
        if not self.can_rank:
            return {"flag": row._replace(x=row.right - _LONE_FLAG_WIDTH, width=_LONE_FLAG_WIDTH)}
        boxes, x = {}, row.x
        for verdict, share in _SHARES.items():
            boxes[verdict] = row._replace(x=x, width=row.width * share / sum(_SHARES.values()))
            x = boxes[verdict].right
        return boxes

    def paint(self, painter: Painter, row: Box, lit: Verdict | None) -> None:
        painter.fill(row._replace(height=1), "divider")
        for verdict, box in self.targets(row).items():
            look, (x, y) = VERDICTS[verdict], box.centre
            chosen = verdict == self.verdict and not self.only_undo
            if chosen:
                painter.fill(box, look.colour)
            elif verdict == lit:
                painter.fill(box, "text", opacity=0.08)
            ink: Role = "surface" if chosen else "muted"
            if self.only_undo:
                painter.icon("undo", x - 23, y, "primary")
                painter.text("Undo", x - 3, y, BODY_BOLD, "primary")
            elif self.can_rank:
                painter.icon(look.icon_for(chosen=chosen), x, y - 10, ink, size=22)
                painter.text(
                    look.text, x, y + 12, CAPTION_BOLD if chosen else CAPTION, ink, align=0.5
                )
            else:
                painter.icon(look.icon_for(chosen=False), x - 36, y, ink, size=22)
                painter.text(look.text, x - 20, y, CAPTION, ink)
