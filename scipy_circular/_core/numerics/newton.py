"""Newton's method within bounds, from many starts at once, in any number of parameters."""

from collections.abc import Callable

import numpy as np

from ..elementwise import INF, Real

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
    trusted: float = 1.0,
    last_gain: float = _LAST_GAIN,
) -> tuple[Real, Real]:
    """Climb from each start, and return the tops and their heights.

    Only the `free` parameters move, by at most `longest` in a step. A start is given up once it
    lies more than `hopeless` below the best, and far more than its next step promises to gain.
    A step that promises more than `trusted` is shortened, and one that promises less than
    `last_gain` is counted in the height without a check. The defaults suit a mean log-likelihood.
    """
    tops = np.array(starts, dtype=float)
    active = np.arange(len(tops))
    points, damping = tops.copy(), np.ones(len(tops))
    values, gradient, hessian = surface(points, active)
    heights = values.copy()
    # A last step that is long for its gain lies along a flat ridge, and is not taken.
    short = 30.0 * last_gain**0.5
    for _ in range(_MAX_STEPS):
        moving = free & np.where(gradient > 0.0, points < upper, points > lower)
        step = _uphill(gradient, hessian, moving)
        gain, length = (step * gradient).sum(axis=1), abs(step).max(axis=1)
        shrink = damping / np.maximum(np.sqrt(np.maximum(gain / trusted, 1.0)), length / longest)
        trial = np.minimum(np.maximum(points + shrink[:, None] * step, lower), upper)
        arrived = shrink * gain <= last_gain
        going = ~arrived & (values + 20.0 * gain + hopeless >= heights.max())
        if not going.all():
            tops[active] = np.where((arrived & (length < short))[:, None], trial, points)
            heights[active] += np.where(arrived, 0.5 * shrink * gain, 0.0)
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
