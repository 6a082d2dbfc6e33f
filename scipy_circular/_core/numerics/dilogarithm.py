"""The real part of the dilogarithm in the unit disc. SciPy's takes up to 10 µs a value there."""

import math

from ..elementwise import PI, Real, atan2, log, remainder, where
from .tangent import versine_sine

# Bernoulli's numbers B_2k, for k from 9 down to 1.
_BERNOULLI = 43867 / 798, -3617 / 510, 7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6
_SERIES = [number / math.factorial(19 - 2 * n) for n, number in enumerate(_BERNOULLI)]


def real_dilogarithm(r: float, angle: Real) -> Real:
    """Return the sum of r**n cos(n angle)/n**2, for 0 <= r < 1, to an absolute 1e-15.

    Li2(z) is a series in log(1 - z), which converges fast for Re z <= 1/2. Beyond, Euler's
    reflection swaps z and 1 - z.
    """
    angle = remainder(angle)
    versine, sine = versine_sine(angle)
    rest = (1.0 - r) + r * versine
    size, phase = 0.5 * log((1.0 - r) ** 2 + (2.0 * r) * versine), atan2(-r * sine, rest)
    near, log_r = rest < 0.5, math.log(max(r, 0.5))  # No smaller r is near 1.
    u = where(near, log_r, size) + 1j * where(near, angle, phase)
    square = u * u
    total = _SERIES[0] * square
    for coefficient in _SERIES[1:]:
        total += coefficient
        total *= square
    total += 1.0
    total *= u
    series = total.real + 0.25 * square.real
    return where(near, (PI * PI / 6.0 - log_r * size) + angle * phase + series, -series)
