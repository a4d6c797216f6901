"""Finds a font for each script, since Kivy draws a label in one font and Roboto covers few."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kivy import kivy_data_dir
from noto_cjk_sans_jp_regular import FONT_PATH as CJK_FONT

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/system/fonts",
    os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
)


@dataclass(frozen=True)
class Script:
    """`code` is from ISO 15924. With none of `files` installed, the `bundled` font is used."""

    code: str
    characters: str
    files: tuple[str, ...] = ()
    direction: str = "ltr"
    bundled: str = f"{kivy_data_dir}/fonts/DejaVuSans.ttf"

    @property
    def font(self) -> str:
        if self is LATIN:
            return "Roboto"
        installed = (_installed_fonts().get(name) for name in self.files)
        return next(filter(None, installed), self.bundled)


LATIN = Script("Latn", "")
_SCRIPTS = (
    Script("Arab", "\u0600-\u077f\ufb50-\ufdff\ufe70-\ufefc", direction="rtl"),
    Script("Hebr", "\u0590-\u05ff", direction="rtl"),
    Script("Deva", "\u0900-\u097f", ("NotoSansDevanagari-Regular.ttf", "Nirmala.ttf")),
    Script("Beng", "\u0980-\u09ff", ("NotoSansBengali-Regular.ttf", "Nirmala.ttf")),
    Script("Thai", "\u0e00-\u0e7f", ("NotoSansThai-Regular.ttf", "LeelawUI.ttf", "Thonburi.ttc")),
    Script("Hang", "\u1100-\u11ff\uac00-\ud7af", bundled=str(CJK_FONT)),
    Script("Hani", "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef", bundled=str(CJK_FONT)),
    # Phonetic letters, Armenian, Georgian, arrows and other symbols.
    Script("Zyyy", "\u0250-\u02ff\u0530-\u058f\u10a0-\u10ff\u2190-\u2211\u2213-\u27bf"),
)
# A run takes the spaces between its words along, or right-to-left words would swap places.
_RUN = re.compile("|".join(f"([{s.characters}]+(?: +[{s.characters}]+)*)" for s in _SCRIPTS))
_EDGES = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)
_LETTER = "[0-9A-Za-z\u00c0-\u024f\u0660-\u0669\u06f0-\u06f9]"
_FORWARDS = re.compile(f"{_LETTER}+(?:(?:[.,:/\u066b\u066c-]|(?<=[A-Za-z]) ){_LETTER}+)*")
_MIRRORED = str.maketrans("()[]<>“”", ")(][><”“")


def runs(text: str) -> Iterator[tuple[str, Script]]:
    """Split text wherever the script changes."""
    done = 0
    for match in _RUN.finditer(text):
        if match.start() > done:
            yield text[done : match.start()], LATIN
        yield match[0], _SCRIPTS[(match.lastindex or 1) - 1]
        done = match.end()
    if done < len(text):
        yield text[done:], LATIN


def reading_order(text: str) -> list[tuple[str, Script]]:
    """Give the runs from left to right. A line that starts in Arabic or Hebrew runs leftwards."""
    ordered = list(runs(text))
    first = next((script for run, script in ordered if any(map(str.isalpha, run))), LATIN)
    if first.direction == "ltr":
        return ordered
    # Spaces and stops at a run's ends belong to the line, so they change sides too.
    turned = []
    for run, script in reversed(ordered):
        if script.direction == "ltr" and (parts := _EDGES.fullmatch(run)):
            start, end = (part[::-1].translate(_MIRRORED) for part in (parts[3], parts[1]))
            run = start + parts[2] + end
        turned.append((run, script))
    return turned


def shapeable(text: str, script: Script) -> str:
    """The shaper turns a whole right-to-left run round, so numbers and Latin are turned first."""
    return _FORWARDS.sub(lambda match: match[0][::-1], text) if script.direction == "rtl" else text


def one_script_for(text: str) -> Script:
    """Choose for a text field, which cannot mix fonts."""
    return next((script for _, script in runs(text) if script is not LATIN), LATIN)


@cache
def _installed_fonts() -> dict[str, str]:
    folders = (Path(folder).expanduser() for folder in _FOLDERS)
    return {path.name: str(path) for folder in folders for path in folder.rglob("*.tt[fc]")}
