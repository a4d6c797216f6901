"""The colours of the light and dark themes. Widgets name a role, and look it up as they paint."""

from functools import cache
from typing import Literal

Role = Literal[
    "background",
    "surface",
    "tint",
    "divider",
    "text",
    "muted",
    "outline",
    "primary",
    "yes",
    "no",
    "warning",
    "warning_fill",
    "navigation",
    "navigation_text",
    "navigation_current",
    "brand",
    "white",
    "backdrop",
    "map",
    "highlight",
]

LIGHT_AND_DARK: dict[Role, tuple[str, str]] = {
    "background": ("F2F4F7", "0C1420"),
    "surface": ("FFFFFF", "172234"),
    "tint": ("E3EDFC", "1D365C"),
    "divider": ("D9DFE7", "2C3A50"),
    "text": ("101B2B", "F1F5FA"),
    "muted": ("475569", "AEBACB"),
    "outline": ("718096", "7C8BA1"),
    "primary": ("0B53B8", "8DBBFF"),
    "yes": ("146C3A", "6FD69A"),
    "no": ("B3261E", "FFA59C"),
    "warning": ("6B4100", "FFD27A"),
    "warning_fill": ("FFE3A3", "43300A"),
    "navigation": ("101B2B", "101B2B"),
    "navigation_text": ("AEBACB", "AEBACB"),
    "navigation_current": ("8DBBFF", "8DBBFF"),
    "brand": ("0B53B8", "0B53B8"),
    "white": ("FFFFFF", "FFFFFF"),
    "backdrop": ("101B2B", "05090F"),
    "map": ("EEEFE9", "253144"),
    "highlight": ("FFE14D", "FFE14D"),
}

_dark = False


def use(*, dark: bool) -> None:
    global _dark
    _dark = dark


def is_dark() -> bool:
    return _dark


def rgba(role: Role, opacity: float = 1) -> tuple[float, ...]:
    return (*_rgb(LIGHT_AND_DARK[role][_dark]), opacity)


@cache
def _rgb(code: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in bytes.fromhex(code))
