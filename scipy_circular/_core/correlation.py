"""The four correlations of a pair of angles, for samples and for laws alike.

Each angle is measured from an origin amid its values, and described by its haversine and half its
sine, which, unlike its cosine, keep their digits when the spread is tiny. ``m[i][j]`` is the mean
product of two of (1, the first angle's two, the second's two). Each method returns its value, and
whether an angle varies too little to have one.
"""

from collections.abc import Callable
from typing import Any

from .elementwise import EPS, Real, atan2, sqrt
from .numerics.tangent import cos_sin

# Maps an angle's index and the variance of its half sine to the part that may be only rounding.
type Noise = Callable[[int, Real], Real]


def mean_vector(m: Any, i: int) -> tuple[Real, Real]:
    """Return the mean sine and cosine of the angle whose features are i and i + 1."""
    return 2.0 * m[0][i + 1], 1.0 - 2.0 * m[0][i]


def covariances(m: Any, i: int, j: int) -> tuple[Real, Real, Real, Real]:
    """Return those of the features i and i + 1 with j and j + 1, row by row."""
    mean, haversine, sine = m[0], m[i], m[i + 1]
    return (
        haversine[j] - mean[i] * mean[j],
        haversine[j + 1] - mean[i] * mean[j + 1],
        sine[j] - mean[i + 1] * mean[j],
        sine[j + 1] - mean[i + 1] * mean[j + 1],
    )


def whitening(m: Any, side: int, noise_in: Noise) -> tuple[Real, Real, Real]:
    """Return (p, q, r): p sine and q haversine + r sine are uncorrelated, of variance 1.

    One that does not vary gets factors of 0.
    """
    i = 2 * side + 1
    haversine, mixed, _, sine = covariances(m, i, i)
    mean, noise = m[0][i], noise_in(side, m[i + 1][i + 1])
    p = (sine > noise) / sqrt(sine + (sine <= noise))
    slope = mixed * p * p
    rest = haversine - slope * mixed
    # Two distinct angles lie on a line, which leaves only rounding here.
    least = 1e4 * EPS * (haversine + mean * mean) + 16.0 * noise * (sine + noise)
    q = (rest > least) / sqrt(abs(rest) + (rest <= least))
    return p, q, -q * slope


def _fisher_lee(m: Any, noise: Noise) -> tuple[Real, Any]:
    def determinant(i: int, j: int) -> Real:
        """Of the mean products of (cosine, half sine), with cosine = 1 - 2 haversine."""
        cosines = 1.0 - 2.0 * (m[0][i] + m[0][j]) + 4.0 * m[i][j]
        one_way, other_way = m[0][j + 1] - 2.0 * m[i][j + 1], m[0][i + 1] - 2.0 * m[j][i + 1]
        return cosines * m[i + 1][j + 1] - one_way * other_way

    a, b = determinant(1, 1), determinant(3, 3)
    flat = (a <= noise(0, a) + 64.0 * EPS * m[2][2]) | (b <= noise(1, b) + 64.0 * EPS * m[4][4])
    return determinant(1, 3) / sqrt(abs(a * b) + flat), flat


def _jammalamadaka_sarma(m: Any, noise: Noise) -> tuple[Real, Any]:
    turns = {i: cos_sin(atan2(*mean_vector(m, i))) for i in (1, 3)}

    def product(i: int, j: int) -> Real:
        """Of the half sines about the mean directions, each a mix of its angle's two features."""
        (c, s), (d, t), (hh, hs, sh, ss) = turns[i], turns[j], covariances(m, i, j)
        return s * (t * hh + d * hs) + c * (t * sh + d * ss)

    a, b = product(1, 1), product(3, 3)
    flat = (a <= noise(0, a)) | (b <= noise(1, b))
    return product(1, 3) / sqrt(abs(a * b) + flat), flat


def _canonical(m: Any, noise: Noise) -> tuple[Real, Real, Any]:
    """Return the sum and the difference of the two canonical correlations."""
    (p, q, r), (s, t, u) = whitening(m, 0, noise), whitening(m, 1, noise)
    haversines, with_sine, mixed, sines = covariances(m, 1, 3)
    with_sine, with_haversine = q * with_sine + r * sines, q * haversines + r * mixed
    k11, k12 = p * s * sines, p * (t * mixed + u * sines)
    k21, k22 = s * with_sine, t * with_haversine + u * with_sine
    flat = (p + q == 0.0) | (s + t == 0.0)
    return abs(k11 + k22 + 1j * (k12 - k21)), abs(k11 - k22 + 1j * (k12 + k21)), flat


def _jupp_mardia(m: Any, noise: Noise) -> tuple[Real, Any]:
    one, other, flat = _canonical(m, noise)
    return 0.5 * (one * one + other * other), flat


def _johnson_wehrly(m: Any, noise: Noise) -> tuple[Real, Any]:
    one, other, flat = _canonical(m, noise)
    return 0.5 * (one + other), flat


# No linear map of either angle's features changes these.
CANONICAL = {"jupp-mardia": _jupp_mardia, "johnson-wehrly": _johnson_wehrly}
METHODS = {
    "fisher-lee": _fisher_lee,
    **CANONICAL,
    "jammalamadaka-sarma": _jammalamadaka_sarma,
}
