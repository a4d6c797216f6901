"""Tables of counts, each split into confirmed and estimated."""

from collections.abc import Sequence

import numpy as np

from scenesift.model.retrieval.search.summary import Summary, Tally
from scenesift.view.report import sheet as look
from scenesift.view.report.sheet import BODY, LEFT, RIGHT, RULE, SMALL, STRONG, Sheet
from scenesift.view.wording import counted

MAX_CONCEPTS, MAX_PLACES = 15, 12
_ROW = 15
_NAME_WIDTH, _BAR_WIDTH = 170, 155
_COLUMNS = {"Confirmed": RIGHT - 116, "Estimated": RIGHT - 58, "All photos": RIGHT}


def split(tally: Tally, which: str = "") -> str:
    """Such as "5 photos with a time (2 confirmed, 3 estimated)"."""
    photos = f"{counted(tally.total, 'photo')} {which}".strip()
    return f"{photos} ({tally.confirmed:,} confirmed, {tally.estimated:,} estimated)"


def draw_concepts(sheet: Sheet, summary: Summary) -> None:
    if not (rows := summary.concepts[:MAX_CONCEPTS]):
        return
    note = "A photo can show several things"
    if len(summary.concepts) > len(rows):
        note = f"The commonest {len(rows)} of {len(summary.concepts)} concepts. {note}"
    _draw_table(sheet, "What the photos show", note, "Concept", rows)


def draw_places(sheet: Sheet, summary: Summary) -> None:
    """The rows add up to all the results."""
    if not (named := summary.places[:MAX_PLACES]):
        return
    unlocated = np.isnan(summary.latitudes)
    rest = np.subtract(summary.tally(~unlocated), np.sum([tally for _, tally in named], axis=0))
    others = [("Elsewhere", Tally(*rest.tolist())), ("No position", summary.tally(unlocated))]
    rows = [*named, *(row for row in others if row[1].total)]
    _draw_table(sheet, "Photos by place", "Each photo counts at its nearest town", "Place", rows)


def _draw_table(
    sheet: Sheet, title: str, note: str, kind: str, rows: Sequence[tuple[str, Tally]]
) -> None:
    sheet.heading(title, note, above=_ROW * (len(rows) + 1))
    sheet.text(LEFT, sheet.y + 6, kind, SMALL)
    for name, x in _COLUMNS.items():
        sheet.text(x, sheet.y + 6, name, SMALL, align="right")
    sheet.y += 11
    most = max(tally.total for _, tally in rows)
    for name, tally in rows:
        sheet.line(LEFT, sheet.y, RIGHT, sheet.y, RULE)
        y = sheet.y + 10.8
        sheet.text(LEFT, y, name, BODY, width=_NAME_WIDTH - 8)
        for count, colour in ((tally.total, look.ESTIMATED), (tally.confirmed, look.CONFIRMED)):
            if count:
                sheet.box(
                    LEFT + _NAME_WIDTH, y - 7, max(_BAR_WIDTH * count / most, 0.8), 7.5, colour
                )
        cells = zip(_COLUMNS.values(), (*tally, tally.total), (BODY, BODY, STRONG), strict=True)
        for x, count, style in cells:
            sheet.text(x, y, f"{count:,}", style, align="right")
        sheet.y += _ROW
