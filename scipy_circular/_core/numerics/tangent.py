"""The tangent of half an angle, which is most of the cost of most formulas here.

Long arrays read it from a table. That takes twice as long as `np.tan` on a processor with AVX-512,
but a fifth as long on the others, where NumPy calls the C library for each element.
"""

import math
from functools import cache

import numpy as np

from ..blocks import BLOCK, blockwise
from ..elementwise import Real, inside

# On fewer values, the fixed cost of the table's passes outweighs their gain.
_WORTH_THE_TABLE = 2000
_STEP, _NODES = 2.0**-10, 2**15
_REACH = (_NODES // 2 - 1) * _STEP
# Adding this rounds an angle to a multiple of the step, whose index is then in the last bits.
_ROUNDER = (1.5 * 2.0**52 + _NODES // 2) * _STEP
# Within half a step, tan(r/2) is r/2 + _CUBIC r**3 to 1e-16. The excess levels the error.
_CUBIC = 1.0 / 24.0 + 0.00086 * _STEP**2


@cache
def _table() -> Real:
    return np.tan((np.arange(_NODES) - _NODES // 2) * (0.5 * _STEP))


def half_tan(angle: Real) -> Real:
    """Return tan(angle/2), to three ulps; at a pole, as if the angle were off by 1e-18."""
    if type(angle) is float:
        return math.tan(0.5 * angle)
    if angle.size < _WORTH_THE_TABLE or not inside(angle, -_REACH, _REACH):
        return np.tan(np.multiply(angle, 0.5, dtype=float))
    if angle.strides[0] < angle.strides[-1]:  # `take` would lay its result out the other way.
        return half_tan(angle.T).T
    if angle.size > 4 * BLOCK:
        return blockwise(half_tan, [angle])
    node = np.add(angle, _ROUNDER, dtype=float)
    index = node.view(np.int64) & (_NODES - 1)
    result = _table().take(index, mode="wrap")
    node -= _ROUNDER
    rest = np.subtract(angle, node, out=node)
    small = np.square(rest, out=index.view(float))  # Fewer arrays stay in the cache.
    small *= _CUBIC
    small += 0.5
    small *= rest
    # The tangent of a sum.
    below = np.multiply(result, small, out=rest)
    result += small
    result /= np.subtract(1.0, below, out=below)
    return result


def haversine_half_sine(angle: Real) -> tuple[Real, Real]:
    """Return (1 - cos)/2 and sin/2, with all their digits near zero."""
    t = half_tan(angle)
    half_sine = t / (1.0 + t * t)
    t *= half_sine
    return t, half_sine


def versine_sine(angle: Real) -> tuple[Real, Real]:
    """Return 1 - cos and sin, likewise."""
    versine, sine = haversine_half_sine(angle)
    versine *= 2.0
    sine *= 2.0
    return versine, sine


def cos_sin(angle: Real) -> tuple[Real, Real]:
    """Return cosine and sine. NumPy vectorises neither for float64."""
    if type(angle) is float:
        return math.cos(angle), math.sin(angle)
    versine, sine = versine_sine(angle)
    return 1.0 - versine, sine
