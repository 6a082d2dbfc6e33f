"""The shape of a sample: its quantiles, skewness and kurtosis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import real_array
from ..._core.data.observations import Axis
from ..._core.data.weights import are_relative
from ..._core.elementwise import NAN, TAU, Real, remainder
from ..._core.hints import Floats, NanPolicy, OptionalArray, Weighting, reduction
from ..._core.shape import kurtosis, shape_terms, skewness
from .median import NO_MEDIAN, midpoints
from .slices import Slices


def circquantile(
    samples: ArrayLike,
    q: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
    weights: OptionalArray = None,
    weighting: Weighting = "auto",
) -> Floats:
    """Return quantiles of a sample, on the turn that is centred on its median.

    The circle is cut opposite `circmedian`, and angles that lie on the cut count half at each
    end. The quantiles are then `numpy.quantile`'s, so they turn with the data.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    q : array_like
        Probabilities, from 0 to 1.
    high, low, axis, nan_policy, keepdims, weights : optional
        As for `circmean`.
    weighting : {"auto", "counts", "relative"}, optional
        Counts give the quantiles of the repeated angles. Relative weights are interpolated as
        counts of Kish's effective size. The default takes whole numbers as counts.

    Returns
    -------
    float or ndarray
        In [low, high), with the axes of `q` first. NaN, with a warning, if there is no median.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> sc.circquantile([340, 350, 0, 20, 40], [0.25, 0.5, 0.75], high=360)
    array([350.,   0.,  20.])
    """
    levels = real_array(q, "q").astype(float)
    if not np.all(inside := (levels >= 0.0) & (levels <= 1.0)):
        raise ValueError(f"q must lie from 0 to 1, such as 0.25, not {levels[~inside].flat[0]}")
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    relative = are_relative(None if weights is None else slices.weights, weighting)
    period, rows = slices.window.period, np.atleast_2d(slices.angles)
    counts = np.ones(rows.shape) if slices.weights is None else np.atleast_2d(slices.weights)
    if relative:
        counts = np.atleast_2d(slices.shares())
        counts = counts / np.square(counts).sum(axis=1, keepdims=True)
    slacks = np.atleast_1d(slices.window.from_radians(4.0 * slices.rounding()))
    medians: Real = np.array(midpoints(slices))
    found = np.full((levels.size, len(rows)), NAN)
    for i in np.flatnonzero(medians == medians):
        offsets = remainder(rows[i].astype(float) - medians[i], period)
        cut = abs(offsets) >= 0.5 * period - slacks[i]
        half = 0.5 * counts[i][cut].sum()
        order = np.flatnonzero(~cut)[offsets[~cut].argsort()]
        points = np.concatenate([[-0.5 * period], offsets[order], [0.5 * period]])
        masses = np.concatenate([[half], counts[i][order], [half]])
        found[:, i] = medians[i] + _quantiles(points, masses, levels.ravel())
    medians, found = (medians, found) if slices.angles.ndim == 2 else (medians[0], found[:, 0])
    slices.undefined_where(medians != medians, medians, NO_MEDIAN)
    results = np.array([slices.direction(angle) for angle in found])
    return results.reshape(levels.shape + slices.shape)[()]


def _quantiles(points: Real, counts: Real, levels: Real) -> Real:
    """Average sorted points over one observation's worth of weight, from (n - 1) q onwards.

    For whole counts, that is linear interpolation between the order statistics.
    """
    ends = counts.cumsum()
    found = []
    for start in max(ends[-1] - 1.0, 0.0) * levels:
        part = slice(ends.searchsorted(start, "right"), ends.searchsorted(start + 1.0) + 1)
        shares = np.diff(np.minimum(ends[part] - start, 1.0), prepend=0.0)
        found.append(points[part] @ shares / shares.sum())
    return np.array(found)


def _shape(slices: Slices, measure: Any) -> Real:
    offsets = np.subtract(slices.angles, slices.angles[..., :1], dtype=float)
    direction, length, _ = slices.resultant(offsets, exact_variance=False)
    sample = slices.sample(offsets)
    # A second step centres a narrow sample to its last digits.
    versine, sine = sample.versine_sine(direction)
    direction = direction + np.arctan2(sine, 1.0 - versine)
    moments = np.array(sample.means(lambda x, centre: shape_terms(x - centre), direction))
    flat = moments[0] <= slices.rounding() ** 2
    with np.errstate(all="ignore"):
        values = measure(*moments)
    reason = "the angles balance out or are all the same, so they have no shape about a direction"
    return slices.result(slices.undefined_where(flat | (length == 0.0), values, reason, 4))


@reduction
def circskew(
    samples: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return Mardia's skewness of a sample: mean sin 2(x - mean direction) over (1 - R)**1.5.

    Its sign is opposite to that of skewness on the line: a long tail towards larger angles makes
    it negative.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low, axis, nan_policy, keepdims, weights : optional
        As for `circmean`.

    Returns
    -------
    float or ndarray
        It has no unit. It is NaN, with a warning, if the angles balance out or are all the same.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circskew([350, 355, 0, 5, 60], high=360).round(2))
    -3.69
    """
    return _shape(Slices(samples, low, high, axis, nan_policy, keepdims, weights), skewness)


@reduction
def circkurtosis(
    samples: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return Mardia's kurtosis of a sample: (mean cos 2(x - mean direction) - R**4)/(1 - R)**2.

    It is 0 for a wrapped normal law, and positive for a sharper peak with heavier tails.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low, axis, nan_policy, keepdims, weights : optional
        As for `circmean`.

    Returns
    -------
    float or ndarray
        It has no unit. It is NaN, with a warning, if the angles balance out or are all the same.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circkurtosis([350, 355, 0, 5, 60], high=360).round(2))
    0.87
    """
    return _shape(Slices(samples, low, high, axis, nan_policy, keepdims, weights), kurtosis)
