"""Figures 3 and 5 of the ACBCF paper, and the wrong labels that questions leave, as SVG."""

from collections.abc import Sequence

import numpy as np

from scenesift.model.learning.context.experiment import MEASURES, QUESTION_METHODS, QuestionResults
from scenesift.view.evaluation_report.drawing import (
    BASELINE,
    OURS,
    PAPER,
    WIDTH_INCHES,
    legend_beside,
    new_axes,
    shorten,
    to_svg,
)

_PALE_PAPER = "#8CC4E6"
_LINES = {
    "individual": (BASELINE, "--"),
    "fusion": (PAPER, ":"),
    "random": (_PALE_PAPER, "s-"),
    "eq4": (PAPER, "^-"),
    "served": (OURS, "o-"),
}


def against_questions(questions: QuestionResults, measure: str) -> str:
    axes = new_axes(WIDTH_INCHES, 2.8)
    counts = range(1, questions.count + 1)
    for method, values in questions.scores[measure].items():
        colour, style = _LINES[method]
        axes.plot(
            counts, np.array(values, float), style, color=colour, label=QUESTION_METHODS[method]
        )
    axes.set(xlabel="Questions a photo", ylabel=MEASURES[measure], xticks=counts)
    if measure == "wrong_labels":
        axes.set_ylim(bottom=0)
    axes.ticklabel_format(axis="y", useOffset=False)
    legend_beside(axes)
    return to_svg(axes)


def against_beta(questions: QuestionResults) -> str:
    axes = new_axes(WIDTH_INCHES, 2.8)
    betas = [f"{beta:g}" for beta in questions.wrong_by_beta]
    axes.plot(betas, list(questions.wrong_by_beta.values()), "^-", color=PAPER, label="Eq. 4")
    for method in ("random", "served"):
        level = questions.scores["wrong_labels"][method][-1] or 0
        axes.axhline(level, color=_LINES[method][0], label=QUESTION_METHODS[method])
    axes.set(xlabel="β", ylabel=MEASURES["wrong_labels"], ylim=(0, None))
    legend_beside(axes)
    return to_svg(axes)


def gain_by_concept(questions: QuestionResults, names: Sequence[str]) -> str:
    axes = new_axes(WIDTH_INCHES, 1.1 + 0.2 * len(names))
    order, rows = np.argsort(questions.gains)[::-1], np.arange(len(names))
    colours = [PAPER if questions.opened[each] > 1 else BASELINE for each in order]
    axes.barh(rows, np.take(questions.gains, order), color=colours)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(rows, [shorten(names[each]) for each in order], parse_math=False)
    axes.set(xlabel="Change in average precision", ylim=(len(names) - 0.4, -0.6))
    for colour, label in (PAPER, "Gate mostly open"), (BASELINE, "Gate mostly shut"):
        axes.plot([], [], "s", color=colour, label=label)
    legend_beside(axes)
    return to_svg(axes)
