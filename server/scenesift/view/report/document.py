"""The report's opening, and the order of its sections."""

import threading

import numpy as np

from scenesift.model.retrieval.search.areas import Tally
from scenesift.model.retrieval.search.filters import Search
from scenesift.model.retrieval.search.results import Results
from scenesift.model.retrieval.search.summary import Summary, summarise
from scenesift.view.exports.about import awaiting_closer_look, search_facts
from scenesift.view.report import sheet as look
from scenesift.view.report.gallery import draw_gallery
from scenesift.view.report.lettering import Style
from scenesift.view.report.map import draw_map
from scenesift.view.report.priorities import draw_priorities
from scenesift.view.report.sheet import BODY, INK, LEFT, MUTED, SMALL, WIDTH, Sheet
from scenesift.view.report.tallies import (
    draw_concepts,
    draw_districts,
    draw_grades,
    draw_places,
    split,
)
from scenesift.view.report.timeline import draw_timeline, time_span
from scenesift.view.tiles import TileSource
from scenesift.view.wording import counted, time_taken

_TITLE = "Situation report"
# Every report shares the fonts, which are not safe for threads.
_drawing = threading.Lock()


def write_report(results: Results, tiles: TileSource, layer_id: int | None = None) -> bytes:
    """Counts are grouped by the layer given, or else by the oldest with districts."""
    summary, facts = summarise(results, layer_id), search_facts(results)
    made = facts.pop("Made")
    if span := time_span(summary):
        facts["Matches taken"] = f"{span} (local time)"
    if (everywhere := summary.everywhere).latest:
        facts["Coverage"] = (
            f"{counted(everywhere.taken, 'photo')}, the latest {time_taken(everywhere.latest)}"
        )
    with _drawing:
        footer = f"Made with SceneSift on {made}. Every count is of photos, not of structures."
        sheet = Sheet(f"{_TITLE}: {facts['Search']}", footer)
        _draw_title(sheet, facts, made)
        if len(results):
            _draw_figures(sheet, summary)
        if summary.undecided:
            sheet.paragraph(_left_out(results, summary.undecided), look.STRONG)
            sheet.y += 5
        sheet.paragraph(" ".join(_cautions(results, summary)), SMALL if len(results) else BODY)
        if len(results) or len(summary.coverage.ids):
            draw_map(sheet, summary, tiles)
        draw_priorities(sheet, results, summary)
        if summary.districts and (summary.districts.counts or summary.districts.rest):
            draw_districts(sheet, summary, summary.districts, filtered=_is_filtered(results.search))
        if len(results):
            draw_grades(sheet, summary)
            draw_timeline(sheet, summary)
            draw_concepts(sheet, summary)
            draw_places(sheet, summary)
            draw_gallery(
                sheet, summary.best, results.library.store, priority=summary.priority.total
            )
        return sheet.finish()


def _is_filtered(search: Search) -> bool:
    periods = search.start, search.end, search.arrived_from, search.arrived_to
    return any((*periods, search.area, search.pin, search.incident, search.batch))


def _draw_title(sheet: Sheet, facts: dict[str, str], made: str) -> None:
    sheet.text(LEFT, sheet.y + 20, _TITLE, Style(23, INK, bold=True))
    sheet.text(look.RIGHT, sheet.y + 20, made, Style(9.5, MUTED), align="right")
    sheet.box(LEFT, sheet.y + 30, WIDTH, 2, INK)
    sheet.y += 42
    for heading, line in facts.items():
        sheet.text(LEFT, sheet.y + BODY.size, heading, Style(BODY.size, MUTED))
        style = look.STRONG if heading in ("Search", "Incident") else BODY
        sheet.paragraph(line, style, left=LEFT + 72, lines=12)
        sheet.y += 2
    sheet.y += 8


def _draw_figures(sheet: Sheet, summary: Summary) -> None:
    found = Tally.of(summary.confirmed)
    figures = (
        (found.total, f"found, of {summary.everywhere.taken:,} taken", INK),
        (found.confirmed, "confirmed by a person", look.CONFIRMED),
        (found.estimated, "estimated, not confirmed", look.ESTIMATED),
    )
    gap, height = 8, 50
    width = (WIDTH - 2 * gap) / len(figures)
    for column, (count, meaning, colour) in enumerate(figures):
        x = LEFT + column * (width + gap)
        sheet.box(x, sheet.y, width, height, look.TINT)
        sheet.box(x, sheet.y, 3.5, height, colour)
        sheet.text(x + 13, sheet.y + 24, counted(count, "photo"), Style(16, INK, bold=True))
        sheet.text(x + 13, sheet.y + 39, meaning, Style(9, MUTED))
    sheet.y += height + 8
    if summary.priority.total:
        sheet.paragraph(f"Marked priority: {split(summary.priority)}.", look.STRONG)
    for which, column_values in (("position", summary.latitudes), ("time", summary.local_seconds)):
        unknown = summary.tally(np.isnan(column_values))
        whole = f"Every photo found has a {which}."
        sheet.paragraph(f"No {which}: {split(unknown)}." if unknown.total else whole, BODY)
    sheet.y += 5


def _left_out(results: Results, count: int) -> str:
    search = results.search
    asked = {"time": search.start or search.end, "position": search.area or search.district}
    lacking = " or ".join(which for which, bound in asked.items() if bound)
    return f"Left out for lack of a {lacking}: {counted(count, 'more photo')} that may belong here."


def _confirming(results: Results) -> str:
    if results.scores is not None:
        return "said that the photo matches the search"
    if results.search.priority or results.search.damage:
        return "marked the photo"
    return "confirmed at least one of the photo's keywords"


def _cautions(results: Results, summary: Summary) -> list[str]:
    if not len(results):
        notes = [
            f"None detected in the {counted(results.searched, 'photo')} searched.",
            "That does not show that there is none on the ground.",
        ]
    else:
        notes = [
            "Counts are of photos, not of structures, people or events: one building can be in "
            "many photos, and a place that nobody photographed is in none. "
            "A frame of a video counts as a photo.",
            f"Confirmed: a person {_confirming(results)}.",
            "Estimated: found by software, which can be wrong and can miss things.",
        ]
    if results.scores is not None and (unlikely := int(np.count_nonzero(results.scores <= 0))):
        notes.append(f"The estimate includes {counted(unlikely, 'photo')} unlikely to match.")
    if summary.unanalysed:
        notes.append(f"Not yet analysed: {counted(summary.unanalysed, 'photo')} in the collection.")
    return notes + awaiting_closer_look(results)
