"""Figures 2, 4, 5 and 6 of the HCFG paper, as SVG."""

import warnings
from io import StringIO

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scenesift.model.learning.experiment import METHODS, FeatureMap
from scenesift.model.library.intake import printable
from scenesift.model.retrieval.evaluation.experiments import FeatureResults

_PAPER, _OURS, _BASELINE = "#0072B2", "#D55E00", "#6B7280"
_COLOURS = {"words": _OURS, "served": _OURS, "svm": _BASELINE, "scaled_svm": _BASELINE}
_FOLD_COLOURS = ("#003F63", _PAPER, "#8CC4E6")
_LONGEST_NAME = 28
_WIDTH_INCHES = 8.5


def _axes(width: float, height: float) -> Axes:
    axes = Figure((width, height), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    output = StringIO()
    # Text stays text, so the browser finds a font for any script, and names can be searched for.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = axes.get_figure(root=True)
        assert figure is not None
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(output, format="svg", metadata=unsigned)
    text = output.getvalue()
    return text[text.index("<svg") :]


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def feature_groups(features: FeatureMap) -> str:
    axes = _axes(_WIDTH_INCHES / 2, 3.2)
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
    return _svg(axes)


def groups_by_concept(results: FeatureResults) -> str:
    counts = np.array([[fold.groups for fold in each.folds] for each in results.concepts])
    axes = _axes(_WIDTH_INCHES, 1.1 + 0.28 * len(counts))
    rows = np.arange(len(counts))
    for fold, (column, colour) in enumerate(zip(counts.T, _FOLD_COLOURS, strict=True)):
        axes.barh(rows + (fold - 1) / 4, column, 1 / 4, color=colour, label=f"Fold {fold + 1}")
    axes.set_yticks(rows, [_short(each.name) for each in results.concepts], parse_math=False)
    axes.set(xlabel="Groups", ylim=(len(counts) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(axes)


def precision_against_q(results: FeatureResults) -> str:
    axes = _axes(_WIDTH_INCHES, 3.2)
    counts = range(1, len(results.precision_by_q) + 1)
    axes.plot(counts, results.precision_by_q, "o-", color=_PAPER, label="HCFG")
    for method, dashes in {"svm": "--", "served": ":"}.items():
        level = results.precision[method]
        axes.axhline(level, color=_COLOURS[method], linestyle=dashes, label=METHODS[method])
    axes.set(xlabel="Models fused (Q)", ylabel="MAP", xticks=counts)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(axes)


def precision_by_method(results: FeatureResults) -> str:
    precision = results.precision
    axes = _axes(_WIDTH_INCHES, 2.8)
    colours = [_COLOURS.get(method, _PAPER) for method in precision]
    bars = axes.barh([METHODS[each] for each in precision], list(precision.values()), color=colours)
    axes.bar_label(bars, fmt="%.3f", padding=4)
    axes.set(xlabel="MAP", xlim=(0, 1.08))
    axes.invert_yaxis()
    return _svg(axes)
