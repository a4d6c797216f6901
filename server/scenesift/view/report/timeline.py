"""The bars of photos over time, by each photo's own clock."""

import math
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenesift.model.retrieval.search.summary import Summary
from scenesift.view.report import sheet as look
from scenesift.view.report.sheet import LEFT, MUTED, RIGHT, RULE, SMALL, Sheet
from scenesift.view.report.spread import bulk, round_step
from scenesift.view.report.tallies import split
from scenesift.view.wording import moment

_HEIGHT = 105
_MAX_BARS, _MIN_BARS, _MAX_LABELS = 72, 6, 8
_NEVER_STRAY_SECONDS = 30 * 24 * 3600


class Step(NamedTuple):
    """`unit` is NumPy's, and the labels are the two lines under a bar."""

    name: str
    unit: str
    labels: tuple[str, str]


_STEPS = (
    Step("5 minutes", "5m", ("%H:%M", "%d %b %Y")),
    Step("hour", "h", ("%H:%M", "%d %b %Y")),
    Step("day", "D", ("%d %b", "%Y")),
    Step("7 days", "7D", ("%d %b", "%Y")),
    Step("month", "M", ("%b", "%Y")),
    Step("year", "Y", ("%Y", "")),
    Step("decade", "10Y", ("%Y", "")),
)


def bin_times(seconds: NDArray[np.float64]) -> tuple[Step, list[datetime], NDArray[np.int64]]:
    """Give the finest step that fits, each bar's start, and each photo's bar, if there is one."""
    times = seconds.astype("datetime64[s]")
    ends = bulk(seconds[:, None], _NEVER_STRAY_SECONDS).ravel().astype("datetime64[s]")
    for step in _STEPS:
        first, last = ends.astype(f"datetime64[{step.unit}]")
        if (count := int((last - first).astype(int)) + 1) <= _MAX_BARS:
            break
    starts = first + np.arange(max(count, _MIN_BARS))
    bars = (times.astype(starts.dtype) - first).astype(np.int64)
    return step, starts.astype("datetime64[s]").tolist(), bars


def time_span(summary: Summary) -> str:
    dated = summary.local_seconds[~np.isnan(summary.local_seconds)].astype("datetime64[s]")
    if not len(dated):
        return ""
    return " to ".join(dict.fromkeys(moment(end.item()) for end in (dated.min(), dated.max())))


def draw_timeline(sheet: Sheet, summary: Summary) -> None:
    dated = np.flatnonzero(~np.isnan(summary.local_seconds))
    if not len(dated):
        sheet.heading("When", "", above=20)
        sheet.paragraph("None of these photos has a time, so there is no timeline.", look.BODY)
        return
    sheet.heading("When", split(summary.tally(dated), "with a time"), above=_HEIGHT + 60)
    step, starts, bars = bin_times(summary.local_seconds[dated])
    shown = (bars >= 0) & (bars < len(starts))
    totals = np.bincount(bars[shown], minlength=len(starts))
    confirmed = np.bincount(bars[shown], summary.confirmed[dated[shown]], len(starts))

    left, floor = LEFT + 34, sheet.y + _HEIGHT + 6
    tick = max(1, int(round_step(totals.max() / 2)))
    top = math.ceil(totals.max() / tick) * tick
    for count in range(0, top + 1, tick):
        y = floor - _HEIGHT * count / top
        sheet.line(left, y, RIGHT, y, RULE if count else MUTED)
        sheet.text(left - 5, y + 3, f"{count:,}", SMALL, align="right")
    pitch = (RIGHT - left) / len(starts)
    for counts, colour in ((totals, look.ESTIMATED), (confirmed, look.CONFIRMED)):
        for bar in np.flatnonzero(counts).tolist():
            height = max(_HEIGHT * counts[bar] / top, 0.8)
            sheet.box(left + (bar + 0.12) * pitch, floor - height, pitch * 0.76, height, colour)
    # These divide a day of hours and a year of months, so the labels repeat evenly.
    stride = next((n for n in (1, 2, 3, 4, 6, 12) if n * _MAX_LABELS >= len(starts)), len(starts))
    previous = ""
    for bar in range(0, len(starts), stride):
        x = left + (bar + 0.5) * pitch
        upper, lower = (starts[bar].strftime(label) for label in step.labels)
        sheet.line(x, floor, x, floor + 3, MUTED)
        sheet.text(x, floor + 12, upper, SMALL, align="centre")
        sheet.text(x, floor + 22, "" if lower == previous else lower, SMALL, align="centre")
        previous = lower
    sheet.y = floor + 30

    note = f"Photos per {step.name}, in each photo's local time."
    if not shown.all():
        note += f" Dated far outside this span: {split(summary.tally(dated[~shown]))}."
    sheet.legend()
    sheet.paragraph(note, SMALL, left=LEFT + 130)
