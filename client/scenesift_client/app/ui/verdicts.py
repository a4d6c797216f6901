"""How each verdict is named and drawn, on cards and in the photo view."""

from typing import NamedTuple

from scenesift_client.api import Verdict
from scenesift_client.app.state.box import Box
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.theme import Role


class VerdictLook(NamedTuple):
    """`icon` is the filled form, for a verdict that stands."""

    text: str
    long_text: str
    icon: str
    colour: Role

    def icon_for(self, *, chosen: bool) -> str:
        return self.icon if chosen else f"{self.icon}_outline"


VERDICTS: dict[Verdict, VerdictLook] = {
    "up": VerdictLook("Higher", "Rank higher", "thumb_up", "yes"),
    "down": VerdictLook("Lower", "Rank lower", "thumb_down", "muted"),
    "wrong": VerdictLook("Not this", "Not this", "close_circle", "no"),
    "flag": VerdictLook("Flag: hide", "Flag: hide", "flag", "no"),
}
VERDICT_KEYS: dict[str, Verdict] = {"1": "up", "2": "down", "3": "wrong", "f": "flag"}


def paint_cover(painter: Painter, box: Box, *, gone: bool, unsent: bool, frames: int) -> None:
    """Stand in for the picture of a flagged photo."""
    painter.fill(box, "divider")
    hidden = f"{frames:,} frames hidden" if frames > 1 else "Hidden from everyone"
    text = "No longer available" if gone else "Hidden here, not sent yet" if unsent else hidden
    painter.badge("eye_off_outline", text, *box.centre, "text")
