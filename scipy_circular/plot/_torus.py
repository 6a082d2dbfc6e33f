"""Plots of the torus, cut open and laid flat."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._core.checks import check_choice, real_array
from .._core.hints import LawLike, OptionalArray, Resolution
from .._torus.base import rv_torus_frozen
from ._axes import curve_style, new_axes
from ._panels import add_key, draw_marginal, draw_pair
from ._regions import SHARES, checked_shares
from ._scene import Scene

_MOST_PANELS = 12
_GAP = 0.1  # Between panels, as a share of their side.


def torus(
    x: OptionalArray = None,
    dist: LawLike | None = None,
    *,
    weights: OptionalArray = None,
    resolution: Resolution = "auto",
    low: float | None = None,
    high: float | None = None,
    linear: Sequence[int] = (),
    labels: Sequence[str] | None = None,
    shares: ArrayLike = SHARES,
    marginals: bool = True,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw pairs of angles and a law's contours on the flat square, with the marginals.

    Parameters
    ----------
    x : array_like, shape (n, 2), optional
        The first column runs across and the second up. Rows with a NaN or masked value are left
        out. More than 20,000 rows are counted in cells, which are shaded by density.
    dist : frozen law of two components, optional
        It sets the default windows. A component may be on the line. A mixture colours each point
        by its likeliest component, and a dashed line bounds half of each component.
    weights : array_like, shape (n,), optional
        Weights or counts. A point's area is proportional to its weight.
    resolution : float, "auto" or a sequence of them, optional
        The step to which all columns, or each, were rounded. Histograms spread a row over its
        cell, and unweighted points are scattered within it. The default is the grid that each
        column lies on; 0 takes the values as exact.
    low, high : float, optional
        One turn in the data's unit, for every angle. The default is each marginal's window,
        or (-pi, pi), moved to where the data are fewest if its ends would split a cluster.
    linear : sequence of int, optional
        The columns that are not angles, if there is no `dist` to say so.
    labels : sequence of str, optional
        The components' names. The default is a DataFrame's column names, or symbols.
    shares : array_like, optional
        Each contour bounds the smallest region that holds one of these probabilities.
    marginals : bool, optional
        Whether to draw each component's histogram and density, above and to the right.
    ax : matplotlib axes, optional
        The default is a new figure.
    **style
        Passed to ``ax.scatter``, with ``ms`` for the largest point's size. Without data, ``lw``,
        ``ls`` and ``ec`` style the contours.

    Returns
    -------
    ax
        The marginals are in ``ax.child_axes``.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> winds = sc.kato_pewsey.on(0, 360)((200, 150), (0.5, 0.4), 0.6)
    >>> ax = plot.torus(winds.rvs(200, random_state=1), winds, labels=["6 am", "noon"])
    """
    scene = Scene.checked(x, dist, weights, (low, high), labels, linear, resolution, ax)
    scene.require_pair()
    shares, ax = checked_shares(shares), new_axes(ax, size=(5.6, 5.4))
    draw_pair(ax, scene, shares, 180, style)
    if marginals:
        for index, strip in enumerate(_strips(ax)):
            draw_marginal(strip, scene, index, upright=index == 0)
    for component, axis in zip(scene.components, (ax.xaxis, ax.yaxis), strict=True):
        component.mark(axis)
    if dist is not None:
        add_key(ax, shares, "lower left" if marginals else "upper left", (1.02, 1.02))
    ax.set_box_aspect(1.0)
    return ax


def _strips(ax: Any) -> list[Any]:
    """Return the axes of the two marginals. A second plot on `ax` shares those of the first."""
    strips = [child for child in ax.child_axes if child.get_label() == "marginal"]
    if not strips:
        strips.append(ax.inset_axes([0.0, 1.03, 1.0, 0.18], sharex=ax, label="marginal"))
        strips.append(ax.inset_axes([1.03, 0.0, 0.18, 1.0], sharey=ax, label="marginal"))
        for strip in strips:
            strip.tick_params(labelbottom=False, labelleft=False)
    return strips


def _grid(ax: Any, rows: int, columns: int, size: tuple[float, float]) -> tuple[Any, Any]:
    """Return blank axes, and the bounds of square panels that tile them, from the top left."""
    ax = new_axes(ax, size=size)
    width, height = (count * (1.0 + _GAP) - _GAP for count in (columns, rows))
    ax.set_axis_off()
    ax.set_box_aspect(height / width)
    step = 1.0 + _GAP
    return ax, {
        (i, j): [j * step / width, (rows - 1 - i) * step / height, 1.0 / width, 1.0 / height]
        for i, j in itertools.product(range(rows), range(columns))
    }


def _hide_labels(axis: Any) -> None:
    axis.set_tick_params(label1On=False)
    axis.set_label_text("")


def pairs(
    x: OptionalArray = None,
    dist: LawLike | None = None,
    *,
    weights: OptionalArray = None,
    resolution: Resolution = "auto",
    low: float | None = None,
    high: float | None = None,
    linear: Sequence[int] = (),
    labels: Sequence[str] | None = None,
    shares: ArrayLike = SHARES,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw every pair of d components as `torus` does, with the marginals on the diagonal.

    Parameters
    ----------
    x : array_like, shape (n, d), optional
        Up to 12 columns.
    dist : frozen law of d components, optional
    weights, resolution, low, high, linear, labels, shares, ax, **style
        As for `torus`.

    Returns
    -------
    ax
        The panels are in ``ax.child_axes``, row by row: the lower triangle and the diagonal.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> copula = sc.trivariate_copula(-2, -1, 0.5)
    >>> len(plot.pairs(copula.rvs(300, random_state=1), copula).child_axes)
    6
    """
    scene = Scene.checked(x, dist, weights, (low, high), labels, linear, resolution)
    shares, dim = checked_shares(shares), len(scene.components)
    if dim > _MOST_PANELS:
        raise ValueError(
            f"{dim} components are too many to read; choose up to {_MOST_PANELS} columns, and "
            "check that each observation is a row"
        )
    ax, bounds = _grid(ax, dim, dim, (1.9 * dim + 1.0,) * 2)
    for (row, column), place in bounds.items():
        if column > row:
            continue
        panel = ax.inset_axes(place)
        if row == column:
            draw_marginal(panel, scene, row)
        else:
            draw_pair(panel, scene.pair(column, row), shares, 90, style)
            scene.components[row].mark(panel.yaxis, crowded=True)
        scene.components[column].mark(panel.xaxis, crowded=True)
        panel.tick_params(axis="x", labelrotation=45)
        if row < dim - 1:
            _hide_labels(panel.xaxis)
        if column > 0:
            _hide_labels(panel.yaxis)
    if dist is not None:
        add_key(ax, shares, "upper right", (1.0, 1.0))
    return ax


def slices(
    dist: rv_torus_frozen,
    given: int = 0,
    at: OptionalArray = None,
    *,
    low: float | None = None,
    high: float | None = None,
    labels: Sequence[str] | None = None,
    shares: ArrayLike = SHARES,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw the law of the other components at several values of one.

    A law of three components gives a row of contour plots, and a law of two gives a set of curves.

    Parameters
    ----------
    dist : frozen law of two or three components
        A copula, or any other. For a larger law, take a `marginal` first.
    given : int, optional
        The index of the component that is held fixed.
    at : array_like, optional
        Up to 12 values of it. The default is its quantiles at 1/8, 3/8, 5/8 and 7/8.
    low, high, labels, shares, ax
        As for `torus`.
    **style
        Such as ``lw`` and ``ls``, for the curves or the contours.

    Returns
    -------
    ax
        Contour plots are in ``ax.child_axes``.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> ax = plot.slices(sc.trivariate_copula.on(0, 360)(-2, -1, 0.5), given=2, at=[90, 180])
    >>> [panel.get_title()[-4:] for panel in ax.child_axes]
    [' 90°', '180°']
    """
    scene, shares = Scene.checked(None, dist, None, (low, high), labels), checked_shares(shares)
    if dist.dim > 3:
        raise ValueError(
            f"slices take two or three components, not {dist.dim}; pass dist.marginal([0, 1, 2])"
        )
    check_choice("given", given, range(dist.dim))
    free = list(scene.components)
    held = free.pop(given)
    if at is None:
        at = dist.marginal(given).ppf(np.arange(1, 8, 2) / 8.0)
    values = real_array(at, "at").ravel().tolist()
    if not 1 <= len(values) <= _MOST_PANELS:
        raise ValueError(f"at must hold from 1 to {_MOST_PANELS} values, not {len(values)}")
    laws = [dist.conditional({given: value}) for value in values]
    titles = [f"{held.label} = {held.text(value)}" for value in values]

    if len(free) == 1:
        ax = new_axes(ax, size=(7.0, 3.5))
        for law, title in zip(laws, titles, strict=True):
            nodes = free[0].nodes(law, 360)
            ax.plot(nodes, law.pdf(nodes), **curve_style(ax, {"label": title, **style}))
        free[0].mark(ax.xaxis)
        ax.set(ylabel="conditional density", ylim=(0.0, None))
        ax.legend(loc="upper left", bbox_to_anchor=(1.0, 1.0), frameon=False)
        return ax

    ax, bounds = _grid(ax, 1, len(laws), (2.3 * len(laws) + 1.6, 3.1))
    for law, title, place in zip(laws, titles, bounds.values(), strict=True):
        panel = ax.inset_axes(place)
        draw_pair(panel, Scene(free, None, law), shares, 120, style)
        for component, axis in zip(free, (panel.xaxis, panel.yaxis), strict=True):
            component.mark(axis, crowded=True)
        panel.set_title(title, fontsize="medium")
        if place[0] > 0.0:
            _hide_labels(panel.yaxis)
    add_key(ax, shares, "upper left", (1.005, 1.0))
    return ax
