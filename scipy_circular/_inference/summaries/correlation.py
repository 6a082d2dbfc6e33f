"""Correlation between two samples of angles, or between angles and values on the line."""

from typing import Literal

from numpy.typing import ArrayLike

from ..._core.checks import check_choice
from ..._core.correlation import CANONICAL, METHODS
from ..._core.data.observations import Axis
from ..._core.elementwise import TAU, maximum, minimum
from ..._core.hints import Floats, NanPolicy, OptionalArray, reduction
from .pairs import Pairs

_NO_SPREAD = "a sample does not vary enough to have this correlation"


@reduction
def circcorr(
    a: ArrayLike,
    b: ArrayLike,
    method: Literal[
        "fisher-lee", "jupp-mardia", "johnson-wehrly", "jammalamadaka-sarma", "circular-linear"
    ] = "fisher-lee",
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return the correlation between paired angles, or angles and magnitudes, in O(n) time.

    Parameters
    ----------
    a, b : array_like
        Angles of one shape and one unit. A pair is left out if either angle is.
    method : str, optional
        - "fisher-lee", in [-1, 1]: 1 for a rotation and -1 for a reflection.
        - "jammalamadaka-sarma", in [-1, 1]: the correlation of the sines about the mean
          directions, which must exist.
        - "johnson-wehrly", in [0, 1]: the largest canonical correlation of the unit vectors.
        - "jupp-mardia", in [0, 2]: the sum of the squared canonical correlations.
        - "circular-linear", in [0, 1]: `b` is on the line, in any unit, as a speed is. It is the
          multiple correlation of `b` with the cosine and the sine of `a`.
    high, low, axis, nan_policy, keepdims, weights
        As for `circmean`.

    Returns
    -------
    float or ndarray
        NaN, with a warning, where the correlation is undefined.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circcorr([350, 10, 40, 120], [20, 0, 330, 250], high=360).round(6))
    -1.0
    """
    check_choice("method", method, (*METHODS, "circular-linear"))
    linear = method == "circular-linear"
    # A value on the line has one canonical correlation with a unit vector.
    method = "johnson-wehrly" if linear else method
    pairs = Pairs(a, b, low, high, axis, nan_policy, keepdims, weights, linear)
    pairs.require(3, "a correlation")
    moments = pairs.canonical_moments() if method in CANONICAL else pairs.moments()
    value, flat = METHODS[method](moments, pairs.noise)
    slices = pairs.slices[0]
    # A perfect correlation can overstep its bound by rounding.
    value = minimum(maximum(value, -1.0), 2.0 if method == "jupp-mardia" else 1.0)
    value = slices.undefined_where(flat, value, _NO_SPREAD)
    if method == "jammalamadaka-sarma":
        balanced = pairs.balanced(moments, 0) | pairs.balanced(moments, 1)
        reason = "a sample has no mean direction, which this method needs and 'fisher-lee' does not"
        value = slices.undefined_where(balanced > flat, value, reason)
    return slices.result(value)
