"""The correlation of a series of angles with its own past."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import real_array
from ..._core.data.dataset import count_columns, read
from ..._core.elementwise import NAN, TAU, Real
from ..._core.hints import Array, Floats, OptionalArray
from ..._core.window import Window
from ..._models.series import Series, series_table


def read_series(x: ArrayLike, window: Window, groups: Any) -> Series:
    """Check one column of angles in time order, with NaN for its gaps."""
    if np.ndim(x) == 0 or count_columns(x) != 1:
        raise ValueError(f"a series must be one column of angles, not of shape {np.shape(x)}")
    rows = read(x, [window], None, "omit", 3)
    return Series.of(series_table(x, rows, None), rows, groups)


def _correlation(before: Real, after: Real) -> float:
    """Return Fisher and Lee's coefficient of pairs of points on the unit circle."""
    if len(before) < 3:
        return NAN
    # From their mean directions, concentrated angles keep their digits.
    first, second = (z * np.exp(-1j * np.angle(z.sum())) for z in (before, after))
    a, b = (np.array([z.real, z.imag]) for z in (first, second))
    spread = np.linalg.det(a @ a.T) * np.linalg.det(b @ b.T)
    varies = all(np.any(z != z[0]) for z in (before, after))
    return float(np.linalg.det(a @ b.T) / np.sqrt(spread)) if varies and spread > 0.0 else NAN


@overload
def autocorrelation(
    x: ArrayLike,
    lags: int = 1,
    *,
    high: float = TAU,
    low: float = 0.0,
    groups: OptionalArray = None,
) -> np.float64: ...
@overload
def autocorrelation(
    x: ArrayLike,
    lags: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0.0,
    groups: OptionalArray = None,
) -> Array: ...
def autocorrelation(
    x: ArrayLike,
    lags: ArrayLike = 1,
    *,
    high: float = TAU,
    low: float = 0.0,
    groups: OptionalArray = None,
) -> Floats:
    """Return Fisher and Lee's correlation between the angles of a series that lie `lags` apart.

    Parameters
    ----------
    x : array_like
        One angle for each step in time. NaN marks a gap, which keeps its place.
    lags : int or array_like of int, optional
        Numbers of steps, from 0.
    high, low : float, optional
        One turn in the data's unit.
    groups : array_like, optional
        A label for each row. Each group is a series of its own, and no pair spans two.

    Returns
    -------
    float or ndarray
        With the shape of `lags`. It is NaN where there are fewer than 3 pairs, or no spread.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> walk = sc.markov(sc.circuniform(), sc.circcauchy(0.9)).rvs(20_000, random_state=1)
    >>> sc.autocorrelation(walk, [0, 1, 6]).round(1)
    array([1. , 0.8, 0.3])
    """
    steps, window = real_array(lags, "lags"), Window.checked(low, high)
    if not np.all(np.isfinite(steps) & (steps >= 0) & (steps == np.floor(steps))):
        raise ValueError(f"lags must be whole numbers of at least 0, not {lags!r}")
    series = read_series(x, window, groups)
    points = np.exp(1j * series.in_time(window.centred(series.values[:, 0])))
    known, group, found = ~np.isnan(points), np.cumsum(series.firsts), []
    for lag in np.minimum(steps, len(points)).astype(int).ravel():
        before, after = slice(len(points) - lag), slice(lag, None)
        paired = known[before] & known[after] & (group[before] == group[after])
        found.append(_correlation(points[before][paired], points[after][paired]))
    return np.reshape(found, np.shape(steps))[()]
