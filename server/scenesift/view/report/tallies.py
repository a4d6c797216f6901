"""Tables of counts, each split into confirmed and estimated."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from scenesift.model.retrieval.search.areas import AreaCount, Tally
from scenesift.model.retrieval.search.summary import Districts, Summary
from scenesift.view.report import sheet as look
from scenesift.view.report.sheet import BODY, LEFT, RIGHT, RULE, SMALL, STRONG, Sheet
from scenesift.view.wording import counted, time_taken

MAX_CONCEPTS, MAX_DISTRICTS = 15, 300
_ROW = 15
# A longer table may start at the foot of a page.
_ROWS_KEPT_TOGETHER = 16


class _Layout(NamedTuple):
    """Widths, and the right edge of each column under its heading."""

    name_width: float
    bar_width: float
    columns: dict[str, float]


class _Row(NamedTuple):
    name: str
    tally: Tally
    cells: Sequence[str]


_PLAIN = _Layout(170, 155, {"Confirmed": RIGHT - 116, "Estimated": RIGHT - 58, "All photos": RIGHT})
_BY_AREA = _Layout(
    150,
    55,
    {
        "Confirmed": RIGHT - 252,
        "Estimated": RIGHT - 204,
        "Matches of photos taken": RIGHT - 100,
        "Latest (local time)": RIGHT,
    },
)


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
    _draw_table(sheet, "What the photos show", note, "Concept", _PLAIN, _plain_rows(rows))


def draw_grades(sheet: Sheet, summary: Summary) -> None:
    """The rows add up to all the results."""
    graded = [(grade.capitalize(), tally) for grade, tally in summary.grades]
    if not any(tally.total for _, tally in graded):
        return
    found = Tally.of(summary.confirmed)
    rest = Tally(*(whole - sum(tally[n] for _, tally in graded) for n, whole in enumerate(found)))
    note = "Only people give grades. Confirmed and estimated are of the match"
    rows = _plain_rows([*graded, ("Not graded", rest)])
    _draw_table(sheet, "Photos by damage grade", note, "Grade", _PLAIN, rows)


def draw_places(sheet: Sheet, summary: Summary) -> None:
    """The rows add up to all the photos."""
    if summary.places:
        rows = _area_rows([*summary.places, *summary.elsewhere, *summary.unlocated])
        note = "Each photo counts at its nearest town"
        _draw_table(sheet, "Photos by place", note, "Place", _BY_AREA, rows)


def draw_districts(sheet: Sheet, summary: Summary, districts: Districts, *, filtered: bool) -> None:
    """If the search is `filtered`, a district may have photos that it left out."""
    seen = [each for each in districts.counts if each.taken]
    rows = _area_rows([*seen[:MAX_DISTRICTS], *districts.rest, *summary.unlocated])
    _draw_table(sheet, "Photos by district", f"From {districts.layer}", "District", _BY_AREA, rows)
    sheet.y += 4
    if left_out := len(seen[MAX_DISTRICTS:]):
        sheet.paragraph(f"Not listed: {counted(left_out, 'district')} with fewer matches.", BODY)
    if unseen := [each.name for each in districts.counts if not each.taken]:
        scope = " within this search's filters" if filtered else ""
        count = counted(len(unseen), "district")
        sheet.paragraph(f"Not photographed{scope}: {count}. That does not mean undamaged.", STRONG)
        sheet.paragraph(f"{'; '.join(unseen)}.", BODY, lines=40)


def _plain_rows(tallies: Sequence[tuple[str, Tally]]) -> list[_Row]:
    return [_Row(name, tally, [f"{tally.total:,}"]) for name, tally in tallies]


def _area_rows(counts: Sequence[AreaCount]) -> list[_Row]:
    return [
        _Row(name, tally, [f"{tally.total:,} of {taken:,}", _latest(latest)])
        for name, tally, taken, latest in counts
    ]


def _latest(time: datetime | None) -> str:
    return time_taken(time.replace(tzinfo=None)) if time else "No time"


def _draw_table(
    sheet: Sheet, title: str, note: str, kind: str, layout: _Layout, rows: Sequence[_Row]
) -> None:
    sheet.heading(title, note, above=_ROW * (min(len(rows), _ROWS_KEPT_TOGETHER) + 1))
    most = max((row.tally.total for row in rows), default=0)
    for number, (name, tally, cells) in enumerate(rows):
        if sheet.need(_ROW) or not number:
            sheet.text(LEFT, sheet.y + 6, kind, SMALL)
            for heading, x in layout.columns.items():
                sheet.text(x, sheet.y + 6, heading, SMALL, align="right")
            sheet.y += 11
        sheet.line(LEFT, sheet.y, RIGHT, sheet.y, RULE)
        y = sheet.y + 10.8
        sheet.text(LEFT, y, name, BODY, width=layout.name_width - 8)
        for count, colour in ((tally.total, look.ESTIMATED), (tally.confirmed, look.CONFIRMED)):
            if count:
                length = max(layout.bar_width * count / most, 0.8)
                sheet.box(LEFT + layout.name_width, y - 7, length, 7.5, colour)
        texts = (f"{tally.confirmed:,}", f"{tally.estimated:,}", *cells)
        styles = BODY, BODY, STRONG, BODY
        for x, text, style in zip(layout.columns.values(), texts, styles, strict=False):
            sheet.text(x, y, text, style, align="right")
        sheet.y += _ROW
