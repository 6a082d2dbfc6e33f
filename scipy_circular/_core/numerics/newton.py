"""Newton's method within bounds, from many starts at once, in any number of parameters.

It needs exact derivatives. `maximise` builds on it for a function that comes without them.
"""

from collections.abc import Callable

import numpy as np

from ..elementwise import INF, Real

# Maps points, one a row, and the indices of their starts, to values, gradients and Hessians.
type Surface = Callable[[Real, Real], tuple[Real, Real, Real]]

MAX_STEPS = 300
# After this many steps the top is evidently far, and they may lengthen.
_PATIENCE = 10
# The gain after one this small would be of the order of its square.
LAST_GAIN = 1e-11


def _uphill(gradient: Real, hessian: Real, moving: Real) -> tuple[Real, Real]:
    """Return Newton's step, with upward curvatures turned down, and twice its promised gain."""
    curvature = abs(hessian.diagonal(axis1=1, axis2=2))
    scale = moving / np.sqrt(curvature + 1e-30)
    bends, axes = np.linalg.eigh(hessian * scale[:, None] * scale[..., None])
    slopes = ((gradient * scale)[:, None] @ axes)[:, 0]
    # Where a ridge forks, its middle is level but bends upwards; a slope leads off it.
    slopes = np.copysign(np.maximum(abs(slopes), 0.1 * bends), slopes)
    along = slopes / np.maximum(abs(bends), 1e-13)
    return np.vecdot(axes, along[:, None]) * scale, np.vecdot(along, slopes)


@np.errstate(all="ignore")
def ascend(
    surface: Surface,
    starts: Real,
    lower: Real = -INF,
    upper: Real = INF,
    *,
    free: Real = True,
    unit: Real = 1.0,
    longest: float = INF,
    hopeless: float = INF,
    trusted: float = 1.0,
    last_gain: float = LAST_GAIN,
    max_steps: int = MAX_STEPS,
    confine: Callable[[Real, Real, Real], Real] | None = None,
) -> tuple[Real, Real]:
    """Climb from each start, and return the tops and their heights.

    Only the `free` parameters move, by at most `longest` times `unit` in a step. `free` and both
    bounds may have a row for each start. ``confine(points, trials, starts)`` may cut steps short.
    A start is given up once it lies more than `hopeless` below the best, and far more than its
    next step promises to gain.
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
    for count in range(max_steps):
        if count > _PATIENCE:
            longest *= 1.2
        moving = free & np.where(gradient > 0.0, points < upper, points > lower)
        step, gain = _uphill(gradient, hessian, moving)
        early = points + 0.3 * step
        if (barred := (early > upper) | (early < lower)).any():
            # A step that a bound cuts so short is no guide to the other axes.
            to_bound = np.where(barred, np.minimum(np.maximum(early, lower), upper) - points, 0.0)
            to_bound *= to_bound * gradient > 0.0
            step, gain = _uphill(gradient, hessian, moving & ~barred)
            step, gain = step + to_bound, gain + 2.0 * np.vecdot(to_bound, gradient)
        length = abs(step / unit).max(axis=1)
        shrink = damping / np.maximum(np.sqrt(np.maximum(gain / trusted, 1.0)), length / longest)
        trial = np.minimum(np.maximum(points + shrink[:, None] * step, lower), upper)
        if confine is not None:
            trial = confine(points, trial, active)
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
            if np.ndim(lower) == 2:
                lower, upper, free = lower[going], upper[going], free[going]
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


def best_in_group(groups: Real, scores: Real, count: int = 1, margin: float = INF) -> Real:
    """Return the indices of the `count` highest scores in each group, group by group.

    Those more than `margin` below their group's highest are left out.
    """
    order = np.lexsort((-scores, groups))
    if order.size < 2:
        return order
    groups, scores = groups[order], scores[order]
    firsts = groups.searchsorted(groups)
    return order[(np.arange(order.size) - firsts < count) & ~(scores < scores[firsts] - margin)]
