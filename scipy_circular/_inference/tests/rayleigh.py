"""Rayleigh's test of uniformity, for many slices at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import check_choice
from ..._core.data.grid import checked_resolution
from ..._core.data.observations import Axis
from ..._core.data.weights import are_relative
from ..._core.elementwise import TAU, Real
from ..._core.hints import Dependence, NanPolicy, OptionalArray, Resolution, Weighting
from ..._core.numerics.tangent import cos_sin
from ..dependence.design import Design
from ..summaries.slices import Slices
from .departures import Rayleigh, rayleigh_sf
from .result import HypothesisResult, outcome
from .samples import sampled_rows
from .uniformity import dependent_pvalue

# Whether a long slice is worth a test for dependence shows in so many pairs of neighbours.
_PAIRS = 4000


def rayleigh_test(
    x: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
    weights: OptionalArray = None,
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
) -> HypothesisResult:
    """Test whether angles are uniform, against a preference for one direction.

    Parameters
    ----------
    x : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to test, what NaN does, and what each angle counts for; see `circmean`.
    dependence, groups, weighting : optional
        As for `uniformity_test`, for each slice. `groups` has a label for each place in a slice.
    resolution : float or "auto", optional
        It is only checked: on any grid of three cells or more, the approximation is the same.

    Returns
    -------
    HypothesisResult
        It unpacks as ``statistic, pvalue``, floats or arrays. The statistic is n R². For
        independent angles the p-value is Zar's approximation, which is within 0.004 of the exact
        one from n = 10, and errs on the large side in the far tail.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> result = sc.rayleigh_test([22, 23, 23.5, 0, 1, 1.5, 2, 4, 9, 20], high=24)
    >>> print(result.statistic.round(2), result.pvalue.round(3))
    4.81 0.005
    """
    check_choice("dependence", dependence, ("auto", "serial", "none"))
    slices = Slices(x, low, high, axis, nan_policy, keepdims, weights)
    if not (isinstance(resolution, str) and resolution == "auto"):
        checked_resolution(resolution, slices.window.period)
    relative = are_relative(None if weights is None else slices.weights, weighting)
    n = float(slices.angles.shape[-1]) if slices.weights is None else slices.weights.sum(axis=-1)
    if relative:
        n = 1.0 / np.square(slices.shares()).sum(axis=-1)
    slices.require(n, 2, "the test needs at least 2 observations")
    _, length, variance = slices.resultant()
    statistic = n * length * length
    pvalue = rayleigh_sf(statistic, n, variance * (1.0 + length))
    doubtful: Any = relative or groups is not None or dependence == "serial"
    if not doubtful and dependence == "auto":
        doubtful = _may_be_series(slices)
    kinds = None
    if np.any(doubtful):
        count = slices.angles.size // slices.angles.shape[-1]
        pvalue, n = (np.array(np.broadcast_to(x, count)) for x in (pvalue, n))
        kinds = np.full(count, "nothing")
        for i in np.flatnonzero(np.broadcast_to(doubtful & ~np.asarray(slices.void), count)):
            rows = sampled_rows([slices], int(i), relative)
            if not (design := Design(rows, dependence, groups)).is_plain:
                pvalue[i], n[i] = dependent_pvalue(design, Rayleigh(rows.size, 0.0))
                kinds[i] = design.kind
        if slices.angles.ndim == 1:
            pvalue, n = pvalue[0], n[0]
    allowed_for = None
    if kinds is not None and np.any(kinds != "nothing"):
        allowed_for = kinds.reshape(slices.shape) if slices.shape else kinds.item()
    sizes = slices.result(n + 0.0 * statistic)
    return outcome(slices.result(statistic), slices.result(pvalue), sizes, allowed_for=allowed_for)


def _may_be_series(slices: Slices) -> Real:
    """Tell which slices have neighbours that are alike enough to deserve a test, one by one."""
    stride = 1 + slices.angles.shape[-1] // _PAIRS // 2 * 2
    ends = np.s_[..., :-1:stride], np.s_[..., 1::stride]
    cosine, sine = cos_sin(np.array([slices.radians(slices.angles[end]) for end in ends]))
    points = cosine + 1j * sine
    linked: Any = np.ones(points.shape[-1])
    if slices.weights is not None:
        linked = 1.0 * ((slices.weights[ends[0]] > 0.0) & (slices.weights[ends[1]] > 0.0))
    count = np.maximum(linked.sum(axis=-1), 1.0)
    points -= (np.vecdot(linked, points) / count)[..., None]
    points *= linked
    # A correlation of 1.4 to 2 standard errors, as the angles are narrow or wide.
    alike = np.vecdot(points[0], points[1]).real * np.sqrt(count)
    return (alike > 0.7 * np.vecdot(points, points).real.sum(axis=0)) | (
        count < linked.shape[-1] / 9
    )
