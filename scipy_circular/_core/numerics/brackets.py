"""Many roots at once, each in a bracket that is already short."""

from collections.abc import Callable

import numpy as np

from ..elementwise import EPS, Real

_MAX_STEPS = 100


@np.errstate(all="ignore")
def close_in(function: Callable[[Real], Real], level: Real, ends: Real, values: Real) -> Real:
    """Return where a function meets each level, given pairs of ends and its values there.

    This is Anderson and Björck's false position. It reuses the values at the ends and allows
    infinite ones, neither of which SciPy's `find_root` does.
    """
    (a, b), (u, v) = ends, (value - level for value in values)
    roots, active = np.array(b), np.arange(len(b))
    least = 4.0 * EPS * (1.0 + abs(level))
    for _ in range(_MAX_STEPS):
        share = np.where(np.isfinite(v - u), v / (v - u), 0.5)
        roots[active] = c = b + share * (a - b)
        w = function(c) - level
        (going,) = ((abs(w) > least) & (abs(c - b) > 4.0 * EPS * abs(c))).nonzero()
        if not going.size:
            break
        same, shrink = (w > 0.0) == (v > 0.0), 1.0 - w / v
        a, u = np.where(same, a, b), np.where(same, u * np.where(shrink > 0.0, shrink, 0.5), v)
        a, u, b, v, level, least, active = (x[going] for x in (a, u, c, w, level, least, active))
    return roots
