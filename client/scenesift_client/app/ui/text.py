"""Measures, shortens, wraps and renders text. Markup is never interpreted."""

from bisect import bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from fonticon_mdi7 import MDI7
from kivy.core.text import Label
from kivy.metrics import dp, sp

from scenesift_client.app.ui.fonts import Script, reading_order, runs, shapeable

# No line on a screen is longer, and measuring costs time by the character.
_MAX_LINE_CHARACTERS = 500


class Style(NamedTuple):
    size: int
    bold: bool = False


QUESTION = Style(28, bold=True)
HEADING = Style(20, bold=True)
BODY = Style(16)
BODY_BOLD = Style(16, bold=True)
CAPTION = Style(14)
CAPTION_BOLD = Style(14, bold=True)
SMALL = Style(12)


def text_width(text: str, style: Style) -> float:
    """Measure one line, in dp."""
    pixels = sum(_ruler(style, script).get_extents(run)[0] for run, script in runs(text))
    return float(pixels / dp(1))


def shortened(text: str, style: Style, width: float, *, keep_end: bool = False) -> str:
    """Put text on one line of at most `width` dp."""
    text = " ".join(text.split())
    if len(text) <= _MAX_LINE_CHARACTERS and text_width(text, style) <= width:
        return text
    if keep_end:
        return shortened(text[::-1], style, width)[::-1]
    return text[: _fitting(text, style, width - text_width("…", style))].rstrip() + "…"


def wrapped(text: str, style: Style, width: float, max_lines: int) -> list[str]:
    rest = " ".join(text.split())
    lines: list[str] = []
    while rest and len(lines) < max_lines - 1:
        end = max(_fitting(rest, style, width), 1)
        if end < len(rest) and (space := rest.rfind(" ", 0, end + 1)) > 0:
            end = space
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, shortened(rest, style, width)] if rest else lines


@lru_cache(maxsize=1024)
def rendered(text: str, style: Style) -> list[Label]:
    """Draw one line in white, a label for each script in it."""
    labels = [_label(run, style, script) for run, script in reading_order(text)]
    for label in labels:
        label.refresh()
    return labels


@cache
def rendered_icon(name: str, size: int) -> Label:
    """Draw one of the Material Design Icons in white."""
    _, glyph = getattr(MDI7, name).split(".")
    label = Label(text=glyph, font_name=MDI7.__font_file__, font_size=dp(size), font_hinting=None)
    label.refresh()
    return label


def _fitting(text: str, style: Style, width: float) -> int:
    """Count the leading characters that fit."""
    lengths = range(1, min(len(text), _MAX_LINE_CHARACTERS) + 1)
    return bisect_right(lengths, width, key=lambda length: text_width(text[:length], style))


@cache
def _ruler(style: Style, script: Script) -> Label:
    return _label("", style, script)


def _label(text: str, style: Style, script: Script) -> Label:
    label = Label(
        text=shapeable(text, script),
        font_name=script.font,
        font_size=sp(style.size),
        bold=style.bold,
        font_hinting="light",
        # SDL places glyphs on whole pixels, where kerning can swallow a space.
        font_kerning=False,
        font_script_name=script.code,
        font_direction=script.direction,
    )
    label.resolve_font_name()
    return label
