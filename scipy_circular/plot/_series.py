"""Plots of angles in time order."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._core.hints import LawLike, OptionalArray
from .._inference.summaries.autocorrelation import autocorrelation, read_series
from .._models.series import SeriesLaw, check_count
from ._axes import CURVES, INK, POINTS, label_turn, new_axes
from ._clusters import cluster_colours
from ._data import window_of

_SIMULATED_STEPS = 100_000
_MOST_LAGS = 10_000


def series(
    x: ArrayLike,
    *,
    times: OptionalArray = None,
    groups: OptionalArray = None,
    states: OptionalArray = None,
    low: float | None = None,
    high: float | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw angles against time. No line crosses the seam, a gap, or the border of a group.

    Parameters
    ----------
    x : array_like
        One angle for each step, with NaN for a gap.
    times : array_like, optional
        Numbers or dates, one for each row. The default is the rows' numbers.
    groups : array_like, optional
        A label for each row. Each group is a series of its own.
    states : array_like of int, optional
        They colour the points; see the method `states` of a `hidden_markov` law.
    low, high : float, optional
        One turn in the data's unit. The default is (-pi, pi).
    ax : matplotlib axes, optional
        The default is a new figure.
    **style
        Passed to ``ax.plot``.

    Returns
    -------
    ax

    Examples
    --------
    >>> from scipy_circular import plot
    >>> ax = plot.series([340, 355, 10, float("nan"), 30, 20], low=0, high=360)
    """
    window = window_of(None, low, high)
    rows = read_series(x, window, groups)
    angles = rows.in_time(window.wrap(rows.values[:, 0]))
    for name, given in ("times", times), ("states", states):
        if given is not None and np.shape(given) != angles.shape:
            raise ValueError(f"{name} must have shape {angles.shape}, not {np.shape(given)}")
    when = rows.order if times is None else np.asarray(times)[rows.order]
    (cuts,) = np.nonzero(rows.firsts[1:] | (abs(np.diff(angles)) > 0.5 * window.period))
    ax = new_axes(ax, size=(8.0, 3.2))
    default = {"color": POINTS if states is None else "#AAAAAA", "linewidth": 0.7}
    style = {**default, "marker": ".", "markersize": 2.5, **normalize_kwargs(style, Line2D)}
    ax.plot(np.insert(when, cuts + 1, when[cuts]), np.insert(angles, cuts + 1, np.nan), **style)
    if states is not None:
        colours = cluster_colours(np.asarray(states, dtype=int)[rows.order])
        ax.scatter(when, angles, s=8.0, color=colours, linewidth=0.0, zorder=3)
    label_turn(ax.yaxis, window)
    ax.set(xlabel="step" if times is None else "time", ylabel=getattr(x, "name", None))
    return ax


def correlogram(
    x: ArrayLike,
    dist: LawLike | None = None,
    *,
    lags: int = 24,
    groups: OptionalArray = None,
    low: float | None = None,
    high: float | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw the `autocorrelation` of a series at each lag, beside that of a law.

    Parameters
    ----------
    x, groups, low, high, ax, **style
        As for `series`.
    dist : frozen law of a series of one angle, optional
        Its curve comes from 100,000 seeded, simulated steps. It sets the default window.
    lags : int, optional
        The longest lag, up to 10,000.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> law = sc.markov(sc.vonmises(1.0), sc.circcauchy(0.9))
    >>> ax = plot.correlogram(law.rvs(2000, random_state=1), law)
    """
    if not (dist is None or isinstance(dist, SeriesLaw)):
        raise ValueError(f"dist must be a frozen markov or hidden_markov law, not {dist!r}")
    if check_count("lags", lags, 1) > _MOST_LAGS:
        raise ValueError(f"lags must be at most {_MOST_LAGS:,}, not {lags}; thin the series")
    window, steps = window_of(dist and dist.stationary, low, high), np.arange(lags + 1)
    found = autocorrelation(x, steps, low=window.low, high=window.high, groups=groups)
    ax = new_axes(ax, size=(6.0, 3.5))
    default = {"color": POINTS, "marker": "o", "markersize": 3.5, "linestyle": "none"}
    ax.plot(steps, found, **{**default, "label": "data", **normalize_kwargs(style, Line2D)})
    if dist is not None:
        draws = dist.rvs(_SIMULATED_STEPS, random_state=0)
        expected = autocorrelation(draws, steps, low=window.low, high=window.high)
        ax.plot(steps, expected, color=CURVES[0], label="law, simulated")
        ax.legend(frameon=False)
    ax.axhline(0.0, color=INK, linewidth=0.8)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="lag", ylabel="autocorrelation")
    return ax
