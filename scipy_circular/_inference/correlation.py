"""Correlation between two samples of angles."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import check_choice
from .._core.elementwise import EPS, TAU, Real, maximum, minimum, sqrt
from .._core.observations import Axis
from .pairs import Pairs, whitening

_NO_SPREAD = "a sample does not vary enough to have this correlation"


def _fisher_lee(pairs: Pairs, m: Any) -> tuple[Real, Any]:
    def determinant(i: int, j: int) -> Real:
        """Of the mean products of (cosine, half sine), with cosine = 1 - 2 haversine."""
        cosines = 1.0 - 2.0 * (m[0][i] + m[0][j]) + 4.0 * m[i][j]
        one_way, other_way = m[0][j + 1] - 2.0 * m[i][j + 1], m[0][i + 1] - 2.0 * m[j][i + 1]
        return cosines * m[i + 1][j + 1] - one_way * other_way

    a, b = determinant(1, 1), determinant(3, 3)
    flat = (a <= pairs.noise(0, a) + 64.0 * EPS * m[2][2]) | (
        b <= pairs.noise(1, b) + 64.0 * EPS * m[4][4]
    )
    return determinant(1, 3) / sqrt(abs(a * b) + flat), flat


def _jammalamadaka_sarma(pairs: Pairs, m: Any) -> tuple[Real, Any]:
    a, b = m[2][2], m[4][4]
    flat = (a <= pairs.noise(0, a)) | (b <= pairs.noise(1, b))
    return m[2][4] / sqrt(a * b + flat), flat


def _canonical(pairs: Pairs, m: Any) -> tuple[Real, Real, Any]:
    """Return the sum and the difference of the two canonical correlations."""
    c = m - m[0] * m[0][:, None]
    p, q, r = whitening(c, 1, pairs.noise(0, c[2][2]))
    s, t, u = whitening(c, 3, pairs.noise(1, c[4][4]))
    with_sine, with_haversine = q * c[1][4] + r * c[2][4], q * c[1][3] + r * c[2][3]
    k11, k12 = p * s * c[2][4], p * (t * c[2][3] + u * c[2][4])
    k21, k22 = s * with_sine, t * with_haversine + u * with_sine
    flat = (p + q == 0.0) | (s + t == 0.0)
    return np.hypot(k11 + k22, k12 - k21), np.hypot(k11 - k22, k12 + k21), flat


def _jupp_mardia(pairs: Pairs, m: Any) -> tuple[Real, Any]:
    one, other, flat = _canonical(pairs, m)
    return 0.5 * (one * one + other * other), flat


def _johnson_wehrly(pairs: Pairs, m: Any) -> tuple[Real, Any]:
    one, other, flat = _canonical(pairs, m)
    return 0.5 * (one + other), flat


_METHODS = {
    "fisher-lee": _fisher_lee,
    "jupp-mardia": _jupp_mardia,
    "johnson-wehrly": _johnson_wehrly,
    "jammalamadaka-sarma": _jammalamadaka_sarma,
}


def circcorr(
    a: ArrayLike,
    b: ArrayLike,
    method: str = "fisher-lee",
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: str = "propagate",
    keepdims: bool = False,
    weights: ArrayLike | None = None,
) -> Real:
    """Return the correlation between paired angles, in O(n) time.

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
    check_choice("method", method, _METHODS)
    pairs = Pairs(a, b, low, high, axis, nan_policy, keepdims, weights)
    pairs.require(3, "a correlation")
    value, flat = _METHODS[method](pairs, pairs.moments())
    slices = pairs.slices[0]
    # A perfect correlation can overstep its bound by rounding.
    value = minimum(maximum(value, -1.0), 2.0 if method == "jupp-mardia" else 1.0)
    value = slices.undefined_where(flat, value, _NO_SPREAD)
    if method == "jammalamadaka-sarma":
        balanced = (pairs.resultants[0].length == 0.0) | (pairs.resultants[1].length == 0.0)
        reason = "a sample has no mean direction, which this method needs and 'fisher-lee' does not"
        value = slices.undefined_where(balanced & ~flat, value, reason)
    return slices.result(value)
