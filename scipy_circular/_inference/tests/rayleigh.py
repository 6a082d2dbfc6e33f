"""Rayleigh's test of uniformity."""

from numpy.typing import ArrayLike

from ..._core.data.observations import Axis
from ..._core.elementwise import TAU, exp, sqrt
from ..._core.records import SignificanceResult
from ..summaries.slices import Slices


def rayleigh_test(
    x: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: str = "propagate",
    keepdims: bool = False,
    weights: ArrayLike | None = None,
) -> SignificanceResult:
    """Test whether angles are uniform, against a preference for one direction.

    Parameters
    ----------
    x : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to test, what NaN does, and what each angle counts for; see `circmean`.
        Weights count observations, so their sum is the sample size.

    Returns
    -------
    statistic, pvalue : float or ndarray
        The statistic is n R². The p-value is Zar's approximation, which is within 0.004 of the
        exact one from n = 10, and errs on the large side in the far tail.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> result = sc.rayleigh_test([22, 23, 23.5, 0, 1, 1.5, 2, 4, 9, 20], high=24)
    >>> print(result.statistic.round(2), result.pvalue.round(3))
    4.81 0.005
    """
    slices = Slices(x, low, high, axis, nan_policy, keepdims, weights)
    n = float(slices.angles.shape[-1]) if slices.weights is None else slices.weights.sum(axis=-1)
    slices.require(n, 2, "the test needs at least 2 observations")
    _, length, variance = slices.resultant()
    statistic = n * length * length
    # sqrt(1 + 4n + 4n²(1 - R²)) - (1 + 2n), in a form that does not cancel.
    root = sqrt(1.0 + 4.0 * n * (1.0 + n * variance * (1.0 + length)))
    pvalue = exp(-4.0 * n * statistic / (root + 1.0 + 2.0 * n))
    return SignificanceResult(slices.result(statistic), slices.result(pvalue))
