"""The list of priority photos, each with its whole note."""

from scenesift.model.retrieval.search.priorities import priority_records
from scenesift.model.retrieval.search.results import Results
from scenesift.model.retrieval.search.summary import Summary
from scenesift.view.report.gallery import time_and_place
from scenesift.view.report.sheet import BODY, LEFT, RIGHT, RULE, SMALL, STRONG, Sheet
from scenesift.view.wording import file_or_frame

MAX_LISTED = 100
_INDENT = LEFT + 18
# Enough for the longest note that can be written.
_NOTE_LINES = 45


def draw_priorities(sheet: Sheet, results: Results, summary: Summary) -> None:
    if not (total := summary.priority.total):
        return
    note = "The worst damage first"
    if total > MAX_LISTED:
        note = f"{MAX_LISTED} of {total:,}, the worst damage first. An export has them all"
    sheet.heading("Priority photos", note, above=40)
    numbers = {each.id: number for number, each in enumerate(summary.best, 1)}
    for record in priority_records(results, MAX_LISTED):
        sheet.need(40)
        if record.id in numbers:
            sheet.badge(LEFT + 5.5, sheet.y + 6.5, numbers[record.id], is_priority=True)
        facts = [record.usng or "No position", record.damage and f"Damage: {record.damage}"]
        sheet.paragraph("  ·  ".join(filter(None, facts)), STRONG, left=_INDENT)
        sheet.paragraph(record.priority_note or "", BODY, left=_INDENT, lines=_NOTE_LINES)
        name = file_or_frame(record.filename, record.offset_seconds)
        sheet.paragraph(f"{time_and_place(record)}. {name}", SMALL, left=_INDENT, lines=2)
        sheet.line(LEFT, sheet.y + 3, RIGHT, sheet.y + 3, RULE)
        sheet.y += 7
