"""Data and laws, made ready to draw."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._circle.frozen import rv_circular_frozen
from .._core.data.grid import checked_resolution
from .._core.data.observations import Observations
from .._core.elementwise import PI, Real
from .._core.window import Window

DEGREES = "low=0, high=360"
_TAIL, _BODY = np.geomspace(1e-9, 0.004, 25), np.linspace(0.005, 0.995, 199)


def window_of(dist: Any, low: float | None, high: float | None) -> Window:
    """Choose the window: the one given, or else the law's, or else radians about zero."""
    own = None if dist is None else support_of(dist)
    if low is None and high is None:
        return own or Window(-PI, PI)
    window = Window.given(low, high)
    if own is not None and not np.isclose(own.period, window.period):
        raise ValueError(
            f"the law's window {own!r} and the data's {window!r} have different units; "
            f"convert the law with .on{window!r}"
        )
    return window


def support_of(dist: Any) -> Window:
    if not isinstance(dist, rv_circular_frozen):
        raise ValueError(
            f"dist must be a frozen circular law, such as scipy_circular.vonmises(2.0), not "
            f"{dist!r}; use wrapped() for a law on the line, and torus for two angles"
        )
    low, high = dist.support()
    if np.ndim(low) or not np.isfinite(high - low):
        raise ValueError(
            f"a plot needs one frozen circular law with valid scalar parameters: {dist!r}"
        )
    return Window.checked(low, high)


def observed(x: ArrayLike, window: Window, weights: ArrayLike | None) -> Observations:
    """Check the data, leaving out NaN and masked values."""
    if len(getattr(x, "columns", ())) > 1:
        raise ValueError(f"x is a table of shape {np.shape(x)}; pass one column, or use torus")
    data = Observations(x, window, weights, nan_policy="omit")
    if not data.counts[0]:
        raise ValueError("there is no angle to plot: all are NaN, masked or weightless")
    data.warn_if_degrees(stacklevel=3, remedy=DEGREES)
    return data


def sector_shares(
    data: Observations, bins: int, resolution: float | None = None, offset: float = 0.0
) -> Real:
    """Return the share of the weight in each of `bins` sectors, the first centred on `offset`."""
    if not (isinstance(bins, Integral) and 1 <= bins <= 10_000):
        raise ValueError(f"bins must be a whole number from 1 to 10000, not {bins!r}")
    period = data.window.period
    # The nudge puts an angle on a boundary in the upper sector, whatever its unit's rounding.
    places = (data.angles[0].astype(float) - offset) * bins / period + (0.5 + 1e-9)
    weights = np.ones(len(places)) if data.weights is None else data.weights[0]
    weights = weights / weights.max()
    reach = np.zeros(len(places)) if data.half_widths is None else data.half_widths[0]
    if resolution is not None:
        reach = np.maximum(reach, 0.5 * checked_resolution(resolution, period))
    reach = np.minimum(reach / period, 0.5) * bins
    arcs = reach > 1e-6
    sectors = (np.floor(places[~arcs]) % bins).astype(np.intp)
    totals = np.bincount(sectors, weights[~arcs], bins)
    totals = totals + _spread(places[arcs] - reach[arcs], 2.0 * reach[arcs], weights[arcs], bins)
    return totals / totals.sum()


def _spread(starts: Real, lengths: Real, weights: Real, bins: int) -> Real:
    """Share each weight evenly along its arc, which is measured in sectors."""
    # The density steps up at an arc's start and down at its end, within two turns.
    starts, heights = starts % bins, weights / lengths
    sectors, parts = np.divmod(np.concatenate([starts, starts + lengths]), 1.0)
    sectors, steps = sectors.astype(np.intp), np.concatenate([heights, -heights])
    totals = np.cumsum(np.bincount(sectors, steps, 3 * bins), dtype=float)
    totals -= np.bincount(sectors, steps * parts, 3 * bins)
    # An empty sector can come out a rounding error below zero.
    return np.maximum(totals.reshape(3, bins).sum(axis=0), 0.0)


def curve_angles(dist: Any, window: Window) -> Real:
    """Return angles across the window that also resolve a narrow peak."""
    quantiles = window.wrap(dist.ppf(np.concatenate([_TAIL, _BODY, 1.0 - _TAIL])))
    return np.union1d(np.linspace(window.low, window.high, 721), quantiles)
