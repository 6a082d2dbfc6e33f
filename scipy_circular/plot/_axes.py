"""Axes, labels and styles that all plots share."""

import math
from fractions import Fraction
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from .._core.elementwise import PI, TAU
from .._core.window import Window

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
DATA, INK = "#56B4E9", "#333333"
POINTS = "#0072B2"
CURVES = ["#D55E00", "#000000", "#009E73", "#CC79A7", "#0072B2", "#E69F00"]
DASHES = ["-", "--", "-.", ":"]
GRID = "#CCCCCC"
# Data are blue and laws are orange. Both scales darken steadily.
COOL = LinearSegmentedColormap.from_list("cool", ["#FFFFFF", "#A6D6F2", DATA, POINTS])
WARM = LinearSegmentedColormap.from_list("warm", ["#FFF6E5", "#F7B955", CURVES[0], "#4A1A00"])

_MARKER_NAMES = {
    "ms": "markersize",
    **dict.fromkeys(["mfc", "markerfacecolor"], "facecolor"),
    **dict.fromkeys(["mec", "markeredgecolor"], "edgecolor"),
    **dict.fromkeys(["mew", "markeredgewidth"], "linewidth"),
}


def new_axes(ax: Any, projection: str | None = None, size: tuple[float, float] = (5.0, 5.0)) -> Any:
    """Return `ax` if it has the right projection, or else the axes of a new figure."""
    if ax is None:
        layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1)
        return plt.figure(figsize=size, layout=layout).add_subplot(projection=projection)
    if ax.name != (projection or "rectilinear"):
        raise ValueError(
            f"this plot cannot go on {ax.name} axes; make them with "
            f"fig.add_subplot(projection={projection!r})"
        )
    return ax


def angle_label(value: float, window: Window) -> str:
    if math.isclose(window.period, TAU):
        turns = Fraction(value / PI).limit_denominator(12)
        if math.isclose(turns, value / PI, abs_tol=1e-9):
            top = {0: "0", 1: "π", -1: "-π"}.get(turns.numerator, f"{turns.numerator}π")
            text = top if turns.denominator == 1 else f"{top}/{turns.denominator}"
            return text.replace("-", "−")
    suffix = {360.0: "°", 24.0: " h"}.get(window.period, "")
    return f"{round(value, 12) + 0.0:.4g}{suffix}".replace("-", "−")


def label_turn(axis: Any, window: Window, closed: bool = True) -> None:
    """Make a straight axis span the window, with ticks in its unit, the last if `closed`."""
    ticks = np.linspace(window.low, window.high, 5)[: 4 + closed]
    quarter = window.period / 4.0
    if abs(math.remainder(window.low, quarter)) > 1e-9 * quarter:
        ticks = quarter * (math.ceil(window.low / quarter) + np.arange(4))
    axis.set_ticks(ticks, [angle_label(tick, window) for tick in ticks])
    axis.axes.set(**{f"{axis.axis_name}lim": window.ends})


def curve_style(ax: Any, style: dict[str, Any]) -> dict[str, Any]:
    """Give each further curve its own colour and dashes, unless the caller chose them."""
    n = sum(line.get_gid() != "component" for line in ax.lines)
    default = {"color": CURVES[n % len(CURVES)], "linestyle": DASHES[n % len(DASHES)]}
    return {**default, "linewidth": 1.8, **normalize_kwargs(style, Line2D)}


def point_style(style: dict[str, Any]) -> dict[str, Any]:
    """Spell out the style of a collection of points, which may be given as for a line's markers."""
    style = {_MARKER_NAMES.get(name, name): value for name, value in style.items()}
    style = normalize_kwargs(style, Collection)
    return style if "edgecolor" in style else {"linewidth": 0.0, **style}
