"""Finds a font for each script, since Kivy draws a label in one font and Roboto covers few."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kivy import kivy_data_dir

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/system/fonts",
    os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
)
_WIDE_COVERAGE = ("NotoSansCJK-Regular.ttc", "Arial Unicode.ttf")


@dataclass(frozen=True)
class Script:
    """`code` is from ISO 15924. With no installed file to hand, Kivy's DejaVu Sans is used."""

    code: str
    characters: str
    files: tuple[str, ...] = ()
    direction: str = "ltr"

    @property
    def font(self) -> str:
        if self is LATIN:
            return "Roboto"
        installed = (_installed_fonts().get(name) for name in self.files)
        return next(filter(None, installed), f"{kivy_data_dir}/fonts/DejaVuSans.ttf")


LATIN = Script("Latn", "")
_SCRIPTS = (
    Script("Arab", "\u0600-\u077f\ufb50-\ufdff\ufe70-\ufefc", direction="rtl"),
    Script("Hebr", "\u0590-\u05ff", direction="rtl"),
    Script("Deva", "\u0900-\u097f", ("NotoSansDevanagari-Regular.ttf", "Nirmala.ttf")),
    Script("Beng", "\u0980-\u09ff", ("NotoSansBengali-Regular.ttf", "Nirmala.ttf")),
    Script("Thai", "\u0e00-\u0e7f", ("NotoSansThai-Regular.ttf", "LeelawUI.ttf", "Thonburi.ttc")),
    Script("Hang", "\u1100-\u11ff\uac00-\ud7af", (*_WIDE_COVERAGE, "malgun.ttf")),
    Script(
        "Hani",
        "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef",
        (*_WIDE_COVERAGE, "msyh.ttc", "DroidSansFallbackFull.ttf"),
    ),
    # Phonetic letters, Armenian, Georgian, arrows and other symbols.
    Script("Zyyy", "\u0250-\u02ff\u0530-\u058f\u10a0-\u10ff\u2190-\u2211\u2213-\u27bf"),
)
# A run takes the spaces between its words along, or right-to-left words would swap places.
_RUN = re.compile("|".join(f"([{s.characters}]+(?: +[{s.characters}]+)*)" for s in _SCRIPTS))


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


def one_font_for(text: str) -> str:
    """Choose for a text field, which cannot mix fonts."""
    return next((script for _, script in runs(text) if script is not LATIN), LATIN).font


@cache
def _installed_fonts() -> dict[str, str]:
    folders = (Path(folder).expanduser() for folder in _FOLDERS)
    return {path.name: str(path) for folder in folders for path in folder.rglob("*.tt[fc]")}
