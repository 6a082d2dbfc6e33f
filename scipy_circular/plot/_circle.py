"""Plots on the circle."""

import math
import warnings
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import EllipseCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from .._circle.from_scipy import from_scipy
from .._core.data.dataset import Data
from .._core.elementwise import TAU, Real
from .._core.hints import Array, LawLike, OptionalArray, Orientation, Resolution
from .._core.window import Window
from ._axes import (
    CURVES,
    DATA,
    GRID,
    INK,
    POINTS,
    curve_style,
    label_turn,
    new_axes,
    point_style,
)
from ._bins import sectors
from ._clusters import colours_at, component_curves
from ._data import curve_angles, read_angles, support_of, window_of
from ._dial import Dial

_TALLEST_STACK = 14
_MOST_POINTS = 2000
_LINE_NAMES = {"ec": "mec", "edgecolor": "mec", "fc": "mfc", "facecolor": "mfc"}


def _radius(density_per_radian: Real) -> Real:
    """Return the radius at which area on the page is probability."""
    return np.sqrt(2.0 * density_per_radian)


def _make_room(ax: Any) -> None:
    ax.set_ylim(0.0, 1.06 * ax.dataLim.ymax)


def _label_rings(ax: Any, centres: Real, shares: Real, width: float, form: str) -> None:
    """Label a few rings, between two spokes, where the plot is lowest.

    `shares` are probabilities per `width` radians: per sector for a rose, per unit for a density.
    """
    edge = ax.get_rmax()
    spokes = np.sort(ax.get_xticks()) if len(ax.get_xticks()) else np.zeros(1)
    directions = spokes + 0.5 * np.diff(spokes, append=spokes[0] + TAU)
    nearness = np.exp(16.0 * np.cos(directions[:, None] - centres))
    nearby = nearness @ shares / nearness.sum(axis=1)
    ax.set_rlabel_position(np.degrees(directions[nearby.argmin()]))

    # Shares grow with the square of the radius, so these rings are about evenly spaced.
    reach = 0.5 * width * edge**2
    outer = max(t for t in MaxNLocator(10).tick_values(0.0, reach) if t < 0.78 * reach)
    rings = np.array([*(float(f"{reach * part:.1g}") for part in (0.12, 0.36)), outer])
    radii = _radius(rings / width)
    # A label on the rose's outline would hide it.
    clear = abs(radii - _radius(nearby.min() / width)) > 0.1 * edge
    labels = [form.format(share=ring, percent=100 * ring) for ring in rings[clear]]
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1.0}
    ax.set_yticks(radii[clear], labels, ha="center", va="center", bbox=backing)
    ax.tick_params(axis="y", labelsize="small", labelcolor=INK)
    ax.yaxis.set_zorder(1.5)  # Over the sectors, and under the curve.


def _resultant(data: Data, window: Window) -> tuple[float, float]:
    """Return the mean resultant's direction, in the window's unit, and its length."""
    mean = np.average(np.exp(1j * window.centred(data.values[:, 0])), weights=data.counts)
    return window.from_radians(np.angle(mean)), abs(mean)


def _probabilities(data: Data, dist: Any, start: float) -> tuple[Real, Real]:
    """Return the law's and the data's probabilities from `start` to halfway through each cell."""
    (period,), (step,) = data.periods, data.steps
    places = (data.values[:, 0] - start) % period
    order = places.argsort()
    lower, shares = places[order] - 0.5 * step, data.counts[order] / data.size
    # A cell that holds the start would count partly first and partly last, so start at its edge.
    shift = min(lower[0], 0.0) or max(lower[-1] + step - period, 0.0)
    shown = np.unique(np.linspace(0, len(order) - 1, _MOST_POINTS).round().astype(int))
    start, lower = start + shift, start + np.maximum(lower[shown], shift)
    fitted = dist.prob(start, lower) + 0.5 * dist.prob(lower, lower + step)
    return fitted, (np.cumsum(shares) - 0.5 * shares)[shown]


def rose(
    x: ArrayLike,
    dist: LawLike | None = None,
    *,
    weights: OptionalArray = None,
    bins: int | None = None,
    offset: float | None = None,
    resolution: Resolution = "auto",
    low: float | None = None,
    high: float | None = None,
    orientation: Orientation = None,
    ticks: int | None = None,
    axial: bool | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw an equal-area rose diagram: each sector's area is its share of the data.

    Parameters
    ----------
    x : array_like or scipy.stats.CensoredData
        Angles. NaN and masked values are left out. A censored angle is spread evenly over its arc.
    dist : frozen circular law, optional
        Its density is drawn over the rose on the same scale, and it sets the default window.
    weights : array_like, optional
        Weights or counts, with the shape of `x`.
    bins : int, optional
        The number of sectors in the window; 4, 8 or 16 suit a compass. The default is 24 for a
        24-hour window, and 16 for others. Angles on a grid of up to 24 cells get a sector a cell.
    offset : float, optional
        The centre of the first sector, in the data's unit. Half a sector puts an edge at zero.
        The default is zero, or the nearest point of the grid if the sectors are its cells.
    resolution : float or "auto", optional
        The step to which the angles were rounded. Each is spread evenly over its cell, so that a
        sector does not gain by holding more of the possible values than its neighbour. The default
        is the grid that they lie on, however fine; 0 takes them as exact.
    low, high : float, optional
        One turn in the data's unit. The default is the window of `dist`, or (-pi, pi).
    orientation : {"math", "compass", "clock"}, optional
        Zero to the right and anticlockwise; or zero up and clockwise, with compass points or
        times of day. The default is "clock" for a 24-hour window, and "math" for others.
        By default, axes that are already oriented, labelled or drawn on stay as they are.
    ticks : int, optional
        The number of labels round the circle, 8 by default. 16 names NNE, ENE and so on.
    axial : bool, optional
        Whether the window is half a turn, so that both ends of each axis are drawn. By default, a
        window of 180 or of pi is.
    ax : matplotlib polar axes, optional
        The default is a new figure.
    **style
        Passed to ``ax.bar``.

    Returns
    -------
    ax
        Its rings are labelled with the share that a sector reaching them would hold.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> wind = sc.vonmises.on(0, 360)(2.0, loc=340)
    >>> ax = plot.rose(wind.rvs(300, random_state=1), wind, orientation="compass")
    """
    dist = from_scipy(dist)
    window = window_of(dist, low, high)
    data, dial = read_angles(x, window, weights, resolution), Dial.of(window, axial)
    centres, shares = sectors(data, bins, offset, 24 if window.period == 24.0 else 16, most=24)
    clusters, centres = colours_at(dist, centres), dial.on_page(centres)
    shares, width = np.tile(shares, dial.copies), TAU / len(centres)
    ax, style = dial.axes(ax, orientation, ticks), normalize_kwargs(style, Patch)
    tints = DATA if clusters is None else 0.55 + 0.45 * clusters
    colour = style.pop("facecolor", tints)
    style = {"color": colour, "edgecolor": "white", "linewidth": 0.8, **style}
    ax.bar(centres, _radius(shares / width), width, **style)
    if dist is not None:
        density(dist, axial=axial, ax=ax)
    _make_room(ax)
    _label_rings(ax, centres, shares, width, "{percent:.3g}%")
    return ax


def density(
    dist: LawLike,
    *,
    unrolled: bool = False,
    orientation: Orientation = None,
    ticks: int | None = None,
    axial: bool | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw a density round the circle, on the scale of `rose`, or unrolled along the window.

    Round the circle, the area between the centre and the curve is probability. With no rose
    beneath it, the rings are labelled with the density per unit of the window.

    Parameters
    ----------
    dist : frozen circular law
        With scalar parameters.
    unrolled : bool, optional
        Whether to draw on ordinary axes, with the density per unit of the window.
    orientation, ticks, axial, ax
        As for `rose`.
    **style
        Passed to ``ax.plot``.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> ax = plot.density(sc.circcauchy(0.6), unrolled=True, label="Cauchy")
    >>> ax = plot.density(sc.wrapnorm(1.0), unrolled=True, ax=ax, label="normal")
    """
    dist = from_scipy(dist)
    window = support_of(dist)
    x = curve_angles(dist, window)
    if unrolled:
        ax = new_axes(ax, size=(6.0, 3.5))
        if ax.lines and not 0.5 < np.ptp(ax.get_xlim()) / window.period < 2.0:
            warnings.warn(
                f"the axes span {np.ptp(ax.get_xlim()):.4g} but this law's turn is "
                f"{window.period:.4g}; give the laws one unit with .on(low, high)",
                stacklevel=2,
            )
        ax.plot(x, dist.pdf(x), **curve_style(ax, style))
        for heights, own in component_curves(dist, x):
            ax.plot(x, heights, **own)
        label_turn(ax.xaxis, window)
        ax.set_ylabel("density")
        _make_room(ax)
    else:
        dial = Dial.of(window, axial)
        ax = dial.axes(ax, orientation, ticks)
        for heights, own in [(dist.pdf(x), curve_style(ax, style)), *component_curves(dist, x)]:
            radii = np.tile(_radius(heights * dial.turn.units_per_radian), dial.copies)
            ax.plot(dial.on_page(x), radii, **own)
        _make_room(ax)
        if not ax.patches:
            even = window.low + window.period * (np.arange(64) + 0.5) / 64
            heights, unit = np.tile(dist.pdf(even), dial.copies), 1.0 / dial.turn.units_per_radian
            _label_rings(ax, dial.on_page(even), heights, unit, "{share:.3g}")
    return ax


def dots(
    x: ArrayLike,
    dist: LawLike | None = None,
    *,
    bins: int | None = None,
    resolution: Resolution = "auto",
    low: float | None = None,
    high: float | None = None,
    orientation: Orientation = None,
    ticks: int | None = None,
    axial: bool | None = None,
    ax: Axes | None = None,
    color: ColorType | Array | None = None,
    **style: Any,
) -> Axes:
    """Stack the angles as dots outside the unit circle, and draw the mean resultant as an arrow.

    If a stack would be taller than 14, each dot stands for several angles, and a note says so.

    Parameters
    ----------
    x, resolution, low, high, orientation, ticks, axial, ax
        As for `rose`.
    dist : frozen circular law, optional
        It sets the default window, and a mixture colours each stack by its likeliest component.
    bins : int, optional
        The number of stacks in the window. The default has 72 on the page, or one at each point of
        a coarser grid.
    color : optional
        The colour of the dots.
    **style
        Other properties of the dots, such as ``ec``, ``lw`` and ``ms``.

    Returns
    -------
    ax

    Examples
    --------
    >>> from scipy_circular import plot
    >>> ax = plot.dots([23, 23.5, 0, 0, 1, 2.5, 7], low=0, high=24)
    """
    dist = from_scipy(dist)
    window = window_of(dist, low, high)
    data, dial = read_angles(x, window, None, resolution), Dial.of(window, axial)
    centres, shares = sectors(data, bins, None, 72 // dial.copies, most=72 // dial.copies)
    # Cells are shared between stacks. Rounding the running total keeps one dot for each angle.
    counts = np.diff(np.floor(np.cumsum(shares) * data.size + 0.499), prepend=0.0)
    per_dot = math.ceil(counts.max() / _TALLEST_STACK)
    # Rounding up keeps an outlier in sight.
    stacks = np.tile(np.ceil(counts / per_dot).astype(int), dial.copies)
    clusters, centres = colours_at(dist, centres), dial.on_page(centres)
    if color is None:
        color = (
            POINTS if clusters is None else np.vstack([clusters] * dial.copies).repeat(stacks, 0)
        )
    ax, size = dial.axes(ax, orientation, ticks), min(0.95 * TAU / len(stacks), 0.085)
    levels = np.concatenate([np.arange(height) for height in stacks])
    places = np.column_stack([np.repeat(centres, stacks), 1.0 + size * (levels + 0.6)])
    edge = 1.0 + size * (stacks.max() + 0.8)
    # In units of the axes' width, so that dots touch at any size of figure.
    diameter, units = 0.92 * size / (2.0 * edge), "width"
    style = {"facecolor": style.pop("c", color), **point_style(style)}
    if "markersize" in style:
        diameter, units = style.pop("markersize"), "points"
    style |= {"offsets": places, "offset_transform": ax.transData, "units": units}
    ax.add_collection(EllipseCollection(diameter, diameter, 0.0, **style))
    ax.plot(np.linspace(0.0, TAU, 361), np.ones(361), color=INK, linewidth=1.0)
    direction, length = _resultant(data, window)
    arrow = {"arrowstyle": "-|>", "color": CURVES[0], "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    for end in dial.on_page(direction):
        ax.annotate("", (end, length), (end, 0.0), arrowprops=arrow)
    ax.set(ylim=(0.0, edge), yticks=[])
    ax.spines["polar"].set_color(GRID)
    if per_dot > 1:
        ax.set_xlabel(f"one dot for up to {per_dot:,} angles", fontsize="small")
    return ax


def pp(
    x: ArrayLike,
    dist: LawLike,
    *,
    weights: OptionalArray = None,
    resolution: Resolution = "auto",
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw a probability-probability plot that does not depend on where zero is.

    Both probabilities are counted from the point opposite the law's mean direction, or the data's
    if the law has none. A good fit follows the diagonal.

    Parameters
    ----------
    x, weights, resolution
        As for `rose`, in the unit of `dist`. Equal angles, and those of one cell, make one point.
        At most 2000 evenly ranked points are drawn.
    dist : frozen circular law
        With scalar parameters.
    ax : matplotlib axes, optional
        The default is a new figure.
    **style
        Passed to ``ax.plot``.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> x = sc.circcauchy.rvs(0.7, loc=3, size=100, random_state=1)
    >>> ax = plot.pp(x, sc.vonmises(*sc.vonmises.fit(x)))
    """
    dist = from_scipy(dist)
    window = support_of(dist)
    data = read_angles(x, window, weights, resolution)
    if data.censored:
        raise ValueError("censored angles have no ranks for a P-P plot; use rose")
    directed = dist.mean_resultant_length() > 1e-9
    centre = float(dist.mean()) if directed else _resultant(data, window)[0]
    fitted, observed = _probabilities(data.in_order(), dist, centre - 0.5 * window.period)

    ax = new_axes(ax, size=(4.5, 4.5))
    style = normalize_kwargs({_LINE_NAMES.get(k, k): v for k, v in style.items()}, Line2D)
    style = {"linestyle": "none", "marker": "o", "markersize": 3, "color": POINTS, **style}
    ax.plot(fitted, observed, **style)
    ax.axline((0.0, 0.0), slope=1.0, color=INK, linewidth=0.8, zorder=1)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    ax.set(xlabel="probability under the law", ylabel="share of the data")
    return ax
