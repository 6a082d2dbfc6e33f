"""The tangent of an array, which is most of the cost of most formulas here.

On x86, NumPy vectorises it only for AVX-512, and otherwise calls the C library on each element.
Thirty passes of vectorised arithmetic are then three times faster, and as accurate to a few ulps.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.introspect import opt_func_info

_KERNEL = opt_func_info("^tan$", "float64").get("tan", {}).get("dd", {})
# NumPy was built with an AVX-512 kernel, and cannot use it on this processor.
LACKS_AVX512: bool = _KERNEL.get("current", "").startswith("baseline") and any(
    name in _KERNEL["available"].partition("baseline")[0] for name in ("X86_V4", "AVX512")
)

# On shorter arrays, the passes' fixed cost outweighs the gain.
_WORTH_THE_PASSES = 4000
_IN_CACHE = 12_000
_PI_LOW = 1.2246467991473532e-16  # pi less its float.
# (tan(x)/x - 1) (pi**2/4 - z)/z is this ratio of cubics in z = x**2, to 4e-17 for |x| <= pi/2.
# They interpolate it at Chebyshev points. The lower one starts with z**3.
_UPPER = 0.9774844847550511, -282.03025904457354, 17671.02833283714, -249864.2041898404
_LOWER = -301.3816341283558, 19879.899948379574, -303798.4430203849


def rational_tan(x: Any) -> Any:
    reach = np.maximum.reduce(abs(x), axis=None)
    if not reach < 2.5 * math.pi:  # Only multiples of pi up to two are exact below.
        return np.tan(x)
    low: Any = 0.0
    if reach > 0.5 * math.pi:
        half_turns = np.rint(x * (1.0 / math.pi))
        x, low = x - half_turns * math.pi, half_turns * _PI_LOW
    # The distances to the two poles. Their small parts come last, when nothing can round them away.
    denominator, other = 0.5 * math.pi - x, 0.5 * math.pi + x
    denominator += 0.5 * _PI_LOW + low
    other += 0.5 * _PI_LOW - low
    denominator *= other
    x = x - low
    z = x * x
    result, lower = z * _UPPER[0], np.add(z, _LOWER[0], out=other)
    for coefficient in _UPPER[1:]:
        result += coefficient
        result *= z
    for coefficient in _LOWER[1:]:
        lower *= z
        lower += coefficient
    denominator *= lower
    result /= denominator
    result *= x
    result += x
    return result


def tan_by_length(x: Any) -> Any:
    if type(x) is not np.ndarray or x.size < _WORTH_THE_PASSES:
        return np.tan(x)
    if x.size <= 2 * _IN_CACHE:
        return rational_tan(x)
    result = x.copy("K")
    for part in np.array_split(result.ravel("K"), x.size // _IN_CACHE):
        part[...] = rational_tan(part)
    return result


array_tan = tan_by_length if LACKS_AVX512 else np.tan
