"""What is drawn over a photo: small badges, the team's marks, and the part that matched."""

from scenesift_client.api import Damage, Region
from scenesift_client.app.state.box import Box
from scenesift_client.app.state.wording import DAMAGE
from scenesift_client.app.ui.painter import Painter
from scenesift_client.app.ui.text import CAPTION_BOLD, text_width
from scenesift_client.app.ui.theme import Role

PRIORITY_ICON, DAMAGE_ICON = "star", "home_alert"
BADGE_HEIGHT = 28


def paint_badge(
    painter: Painter,
    icon: str,
    text: str,
    corner: tuple[float, float],
    align: float = 0,
    colours: tuple[Role, Role] = ("navigation", "white"),
) -> None:
    """`corner` is the top left one, or with an `align` of 1 the top right."""
    width, (fill, ink) = text_width(text, CAPTION_BOLD) + 38, colours
    box = Box(corner[0] - width * align, corner[1], width, BADGE_HEIGHT)
    painter.fill(box, fill, radius=8)
    painter.icon(icon, box.x + 17, box.centre[1], ink, size=18)
    painter.text(text, box.x + 30, box.centre[1], CAPTION_BOLD, ink)


def paint_priority(painter: Painter, corner: tuple[float, float]) -> None:
    paint_badge(painter, PRIORITY_ICON, "Priority", corner, 0, ("warning_fill", "warning"))


def paint_damage(painter: Painter, damage: Damage, corner: tuple[float, float]) -> None:
    """`corner` is the top right one."""
    grave = damage in ("major", "destroyed")
    colours: tuple[Role, Role] = ("no", "surface") if grave else ("surface", "text")
    paint_badge(painter, DAMAGE_ICON, DAMAGE[damage], corner, 1, colours)


def paint_region(painter: Painter, region: Region, frame: Box, within: Box) -> None:
    """Outline a part of the picture that fills `frame`, as far as it lies `within` the view."""
    left, top = frame.x + region[0] * frame.width, frame.y + region[1] * frame.height
    right, bottom = frame.x + region[2] * frame.width, frame.y + region[3] * frame.height
    left, top = max(left, within.x), max(top, within.y)
    box = Box(left, top, min(right, within.right) - left, min(bottom, within.bottom) - top)
    if min(box.width, box.height) > 4:
        # Dark on both sides of light, to show on any ground.
        painter.outline(box, "navigation", radius=6, width=4)
        painter.outline(box.inset(1), "highlight", radius=5, width=2)
