"""What the report's figures share."""

import warnings
from io import StringIO

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scenesift.model.library.content.intake import printable

PAPER, OURS, BASELINE = "#0072B2", "#D55E00", "#6B7280"
_LONGEST_NAME = 28
WIDTH_INCHES = 8.5


def new_axes(width: float, height: float) -> Axes:
    axes = Figure((width, height), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def to_svg(axes: Axes) -> str:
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


def shorten(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def legend_beside(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
