"""Newton's method within bounds, from many starts at once, in any number of parameters."""

from collections.abc import Callable

import numpy as np

from .elementwise import INF, Real

# Maps points, one a row, and the indices of their starts, to values, gradients and Hessians.
Surface = Callable[[Real, Real], tuple[Real, Real, Real]]

_MAX_STEPS = 300
# The gain after one this small would be of the order of its square.
_LAST_GAIN = 1e-11


def _uphill(gradient: Real, hessian: Real, moving: Real) -> Real:
    """Return Newton's step, with upward curvatures turned down so that it always climbs."""
    curvature = abs(hessian.diagonal(axis1=1, axis2=2))
    scale = moving / np.sqrt(curvature + 1e-30)
    bends, axes = np.linalg.eigh(hessian * scale[:, None] * scale[..., None])
    along = (gradient * scale)[:, None] @ axes / np.maximum(abs(bends), 1e-13)[:, None]
    return (axes * along).sum(axis=2) * scale


@np.errstate(all="ignore")
def ascend(
    surface: Surface,
    starts: Real,
    lower: Real = -INF,
    upper: Real = INF,
    *,
    free: Real = True,
    longest: float = INF,
    hopeless: float = INF,
) -> tuple[Real, Real]:
    """Climb from each start, and return the tops and their heights.

    Only the `free` parameters move, by at most `longest` in a step. A start is given up once it
    lies more than `hopeless` below the best, and far more than its next step promises to gain.
    """
    tops = np.array(starts, dtype=float)
    active = np.arange(len(tops))
    points, damping = tops.copy(), np.ones(len(tops))
    values, gradient, hessian = surface(points, active)
    heights = values.copy()
    for _ in range(_MAX_STEPS):
        moving = free & np.where(gradient > 0.0, points < upper, points > lower)
        step = _uphill(gradient, hessian, moving)
        gain, length = (step * gradient).sum(axis=1), abs(step).max(axis=1)
        shrink = damping * np.minimum(1.0 / np.sqrt(np.maximum(gain, 1.0)), longest / length).clip(
            max=1.0
        )
        trial = np.minimum(np.maximum(points + shrink[:, None] * step, lower), upper)
        arrived = shrink * gain <= _LAST_GAIN
        going = ~arrived & (values + 20.0 * gain + hopeless >= heights.max())
        if not going.all():
            tops[active] = np.where((arrived & (length < 1e-4))[:, None], trial, points)
            if not going.any():
                return tops, heights
            active, points, trial, damping, values, gradient, hessian = (
                part[going] for part in (active, points, trial, damping, values, gradient, hessian)
            )
        local = surface(trial, active)
        better = local[0] > values
        if better.all():
            points, (values, gradient, hessian) = trial, local
        else:
            for old, new in zip((points, values, gradient, hessian), (trial, *local), strict=True):
                old[better] = new[better]
        heights[active] = values
        damping = np.where(better, np.minimum(3.0 * damping, 1.0), 0.25 * damping)
    tops[active] = points
    return tops, heights
