"""Figures 2, 4, 5 and 6 of the HCFG paper, as SVG."""

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from scenesift.model.learning.experiment import METHODS, FeatureMap
from scenesift.model.retrieval.evaluation.experiments import FeatureResults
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

_COLOURS = {"words": OURS, "served": OURS, "svm": BASELINE, "scaled_svm": BASELINE}
_FOLD_COLOURS = ("#003F63", PAPER, "#8CC4E6")


def feature_groups(features: FeatureMap) -> str:
    axes = new_axes(WIDTH_INCHES / 2, 3.2)
    points = features.points
    for number, exemplar in enumerate(np.unique(features.exemplars)):
        members, colour = points[features.exemplars == exemplar], colormaps["tab10"](number % 10)
        # One line out to each member and back is far less SVG than a line for each.
        spokes = np.repeat(members, 2, axis=0)
        spokes[::2] = points[exemplar]
        axes.add_collection(LineCollection([spokes], colors=[colour], linewidths=0.3, alpha=0.4))
        axes.plot(*members.T, ".", color=colour, markersize=3)
        axes.plot(*points[exemplar], "o", color=colour, markeredgecolor="black", zorder=3)
    axes.set(xlabel="First component", ylabel="Second component", xticks=[], yticks=[])
    return to_svg(axes)


def groups_by_concept(results: FeatureResults) -> str:
    counts = np.array([[fold.groups for fold in each.folds] for each in results.concepts])
    axes = new_axes(WIDTH_INCHES, 1.1 + 0.28 * len(counts))
    rows = np.arange(len(counts))
    for fold, (column, colour) in enumerate(zip(counts.T, _FOLD_COLOURS, strict=True)):
        axes.barh(rows + (fold - 1) / 4, column, 1 / 4, color=colour, label=f"Fold {fold + 1}")
    axes.set_yticks(rows, [shorten(each.name) for each in results.concepts], parse_math=False)
    axes.set(xlabel="Groups", ylim=(len(counts) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_beside(axes)
    return to_svg(axes)


def precision_against_q(results: FeatureResults) -> str:
    axes = new_axes(WIDTH_INCHES, 3.2)
    counts = range(1, len(results.precision_by_q) + 1)
    axes.plot(counts, results.precision_by_q, "o-", color=PAPER, label="HCFG")
    for method, dashes in {"svm": "--", "served": ":"}.items():
        level = results.precision[method]
        axes.axhline(level, color=_COLOURS[method], linestyle=dashes, label=METHODS[method])
    axes.set(xlabel="Models fused (Q)", ylabel="MAP", xticks=counts)
    legend_beside(axes)
    return to_svg(axes)


def precision_by_method(results: FeatureResults) -> str:
    precision = results.precision
    axes = new_axes(WIDTH_INCHES, 2.8)
    colours = [_COLOURS.get(method, PAPER) for method in precision]
    bars = axes.barh([METHODS[each] for each in precision], list(precision.values()), color=colours)
    axes.bar_label(bars, fmt="%.3f", padding=4)
    axes.set(xlabel="MAP", xlim=(0, 1.08))
    axes.invert_yaxis()
    return to_svg(axes)
