"""A regression's direction against one covariate."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from .._core.checks import check_choice
from .._core.elementwise import Real, remainder
from .._core.hints import Array, Covariates, Numbers
from .._inference.estimate import Estimate
from .._inference.intervals import student
from .._models.regression.covariates import encode, gaps
from ._axes import CURVES, POINTS, label_turn, new_axes

_NODES = 400


def _band(result: Estimate, design: Real, level: float) -> tuple[Real, Real]:
    """Return the fitted directions, and the half-widths of their intervals by the delta method."""
    model, window = result._model, result.dist.family._window

    def direction(values: Real) -> Real:
        return model.fitted.law_at(values)._in_radians(design)[1]

    values = model.fitted.values
    centre, steps = direction(values), [1e-7 * scale.reach for scale in model.fitted.scales]
    slopes = np.array([remainder(direction(values + s) - centre) for s in np.diag(steps)]).T / steps
    errors = np.sqrt(np.vecdot(slopes @ result.covariance, slopes))
    reach = np.minimum(student(model, level).mean() * errors, np.pi)
    return window.from_radians(centre), window.from_radians(reach)


def regression(
    result: Estimate,
    covariate: str | None = None,
    *,
    along: tuple[Numbers, Callable[[Array], Covariates]] | None = None,
    confidence_level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Draw the angles against a covariate, with the fitted direction and its pointwise band.

    Parameters
    ----------
    result : Estimate
        What `regress` returns. ``result.plot()`` calls this.
    covariate : str, optional
        The default is the first. The others are held at their medians or commonest categories.
    along : (array_like, callable), optional
        In its place, a value for each row and a function that turns such values into `X`, as for
        an hour and its `harmonics`.
    confidence_level : float, optional
        That of the band.
    ax : matplotlib axes, optional
        The default is a new figure.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> ax = sc.regress(sc.vonmises, [0.1, 0.5, 0.4, 1.1, 0.9, 1.6], [1, 2, 3, 4, 5, 6]).plot()
    """
    law, specification = result._regression(), result._model.specification
    window, table = law.family._window, specification.table  # type: ignore[attr-defined]
    if not 0.0 < confidence_level < 1.0:
        raise ValueError(f"confidence_level must lie between 0 and 1, not {confidence_level!r}")
    name, kept = covariate or next(iter(table)), result._model.data.kept
    check_choice("covariate", name, table)
    shown = ~gaps(table) if kept is None else kept
    x, levels = (table[name], law.terms[name]) if along is None else (np.asarray(along[0]), None)
    if x.shape != shown.shape:
        raise ValueError(f"along needs a value for each of {len(shown)} rows, not shape {x.shape}")
    x, is_angle = x[shown], law.link == "mobius" and along is None
    if levels is None:
        x = window.wrap(x) if is_angle else x
        low, high = window.ends if is_angle else (x.min(), x.max())
        nodes = np.linspace(low, high, _NODES)
    else:
        nodes = np.array(levels, dtype=object)
    if along is None:
        held = {
            key: np.repeat(_typical(column[shown]), len(nodes)) for key, column in table.items()
        }
        design = encode(held | {name: nodes}, law.terms)
    else:
        design = law._design(along[1](nodes))
    centre, reach = _band(result, design, confidence_level)

    ax = new_axes(ax, size=(6.0, 4.5))
    if levels is not None:
        x, nodes = np.array([levels.index(label) for label in x]), np.arange(len(levels)) + 0.15
        ax.set_xticks(range(len(levels)), levels)
    # Tied rows share a dot whose area counts them, since hours and rounded angles fill a grid.
    dots, counts = np.unique(x + 1j * window.wrap(result.data.ravel()[shown]), return_counts=True)
    areas = counts * min(12.0, 60.0 / counts.max())
    ax.scatter(dots.real, dots.imag, areas, POINTS, alpha=0.6, linewidth=0)
    # A copy in each turn that reaches the window leaves one edge and comes in at the other.
    centre = np.unwrap(centre, period=window.period)
    first, last = (np.array([centre.min(), centre.max()]) - window.low) // window.period
    for turn in np.arange(first - 1, last + 2):
        y = centre - turn * window.period
        if levels is None:
            ax.fill_between(nodes, y - reach, y + reach, color=CURVES[0], alpha=0.25, linewidth=0)
            ax.plot(nodes, y, color=CURVES[0], linewidth=1.8)
        else:
            ax.errorbar(nodes, y, reach, fmt="o", color=CURVES[0])
    label_turn(ax.yaxis, window)
    if is_angle:
        label_turn(ax.xaxis, window)
    ax.set(xlabel=name if along is None else getattr(along[0], "name", ""), ylabel="direction")
    return ax


def _typical(column: Real) -> Real:
    if column.dtype != object:
        return np.median(column, keepdims=True)
    labels, counts = np.unique(column, return_counts=True)
    return labels[[counts.argmax()]]
