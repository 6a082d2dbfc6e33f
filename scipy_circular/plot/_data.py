"""Data and laws, made ready to draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._circle.frozen import rv_circular_frozen
from .._core.data.dataset import Data, read
from .._core.elementwise import PI, Real
from .._core.window import Window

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


def read_rows(
    x: ArrayLike, windows: Sequence[Window | None], weights: ArrayLike | None, stacklevel: int
) -> Data:
    """Check the data, leaving out rows with NaN or masked values."""
    return read(x, windows, weights, "omit", stacklevel + 1)


def read_angles(x: ArrayLike, window: Window, weights: ArrayLike | None, resolution: Any) -> Data:
    """Check one column of angles, and take each for its cell if they lie on a grid."""
    if len(getattr(x, "columns", ())) > 1:
        raise ValueError(f"x is a table of shape {np.shape(x)}; pass one column, or use torus")
    data = read_rows(x, [window], weights, stacklevel=3)
    return data.rounded(resolution, always=not data.censored)


def curve_angles(dist: Any, window: Window) -> Real:
    """Return angles across the window that also resolve a narrow peak."""
    quantiles = window.wrap(dist.ppf(np.concatenate([_TAIL, _BODY, 1.0 - _TAIL])))
    return np.union1d(np.linspace(window.low, window.high, 721), quantiles)
