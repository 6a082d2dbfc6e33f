"""Data and laws, made ready to draw."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.elementwise import PI, Real
from .._core.observations import Observations
from .._core.window import Window


def window_of(dist: Any, low: float | None, high: float | None) -> Window:
    """Choose the window: the one given, or else the law's, or else radians about zero."""
    own = None if dist is None else support_of(dist)
    if low is None and high is None:
        return own or Window(-PI, PI)
    if high is None:
        raise ValueError(f"low={low} needs a high too, one turn above it")
    window = Window.checked(low or 0.0, high)
    if own is not None and not np.isclose(own.period, window.period):
        raise ValueError(
            f"the law's window {own!r} and the data's {window!r} have different units; "
            f"convert the law with .on{window!r}"
        )
    return window


def support_of(dist: Any) -> Window:
    low, high = dist.support()
    if np.ndim(low) or not np.isfinite(high - low):
        raise ValueError(
            f"a plot needs one frozen circular law with valid scalar parameters: {dist!r}"
        )
    return Window.checked(low, high)


def observed(x: ArrayLike, window: Window, weights: ArrayLike | None) -> Observations:
    """Check the data, leaving out NaN and masked values."""
    data = Observations(x, window, weights, nan_policy="omit")
    if not data.counts[0]:
        raise ValueError("there is no angle to plot: all are NaN, masked or weightless")
    data.warn_if_degrees(stacklevel=3, remedy="low=0, high=360")
    return data


def sector_shares(data: Observations, bins: int) -> Real:
    """Return the share of the weight in each of `bins` sectors, the first centred on zero."""
    if bins != int(bins) or not 1 <= bins <= 10_000:
        raise ValueError(f"bins must be a whole number from 1 to 10000, not {bins}")
    # The nudge puts an angle on a boundary in the upper sector, whatever its unit's rounding.
    sectors = np.floor(data.angles[0].astype(float) * bins / data.window.period + (0.5 + 1e-9))
    weights = None if data.weights is None else data.weights[0]
    totals = np.bincount((sectors % bins).astype(np.intp), weights, int(bins))
    return totals / totals.sum()


def curve_angles(dist: Any, window: Window) -> Real:
    """Return angles across the window that also resolve a narrow peak."""
    quantiles = window.wrap(dist.ppf(np.concatenate([_TAIL, _BODY, 1.0 - _TAIL])))
    return np.union1d(np.linspace(window.low, window.high, 721), quantiles)


_TAIL, _BODY = np.geomspace(1e-9, 0.004, 25), np.linspace(0.005, 0.995, 199)
