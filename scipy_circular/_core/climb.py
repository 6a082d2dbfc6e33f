"""Newton's method with a trust region, for many two-parameter maximisations at once.

The parameters are a direction and the logarithm of a spread. Steps and derivatives measure the
direction in units of `step_unit`, so that a concentrated likelihood looks like any other.
"""

from collections.abc import Callable

import numpy as np

from .elementwise import Real

# Maps (problems, direction, log spread) to six rows: the value, its two first derivatives, and
# its second derivatives (direction twice, mixed, spread twice).
Surface = Callable[[Real, Real, Real], Real]

_MAX_STEPS = 200
# The step after one this short would be of the order of its square.
_LAST_STEP = 1e-6
_DIFFERENCE = 1e-4


def step_unit(log_spread: Real) -> Real:
    return np.exp(np.minimum(log_spread, 0.0))


def by_differences(height: Callable[[Real, Real, Real], Real]) -> Surface:
    """Make a surface from a function of (problems, direction, log spread) alone."""
    h = _DIFFERENCE
    turn, widen = h * np.array([[0, 1, -1, 0, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1]])[..., None]

    def surface(problems: Real, direction: Real, log_spread: Real) -> Real:
        centre, east, west, north, south, north_east, south_west = height(
            np.tile(problems, len(turn)),
            (direction + turn * step_unit(log_spread)).ravel(),
            (log_spread + widen).ravel(),
        ).reshape(len(turn), -1)
        across, up = east + west - 2.0 * centre, north + south - 2.0 * centre
        mixed = 0.5 * (north_east + south_west - 2.0 * centre - across - up)
        slopes = (east - west) / (2.0 * h), (north - south) / (2.0 * h)
        return np.array([centre, *slopes, across / h**2, mixed / h**2, up / h**2])

    return surface


def _newton_step(local: Real, free_direction: bool, free_spread: bool) -> tuple[Real, Real]:
    _, slope_1, slope_2, bend_1, mixed, bend_2 = local
    if not (free_direction and free_spread):
        slope, bend = (slope_1, bend_1) if free_direction else (slope_2, bend_2)
        step = slope / (abs(bend) + 1e-100)
        return step * free_direction, step * free_spread
    # Shifting an upward curvature below zero keeps the step pointing uphill.
    highest = 0.5 * (bend_1 + bend_2) + np.hypot(0.5 * (bend_1 - bend_2), mixed)
    shift = np.maximum(2.0 * highest, 0.0) + 1e-14 * abs(bend_1 + bend_2) + 1e-100
    a, b = shift - bend_1, shift - bend_2
    determinant = a * b - mixed * mixed
    return (b * slope_1 + mixed * slope_2) / determinant, (
        a * slope_2 + mixed * slope_1
    ) / determinant


def climb(
    surface: Surface, log_spread: Real, *, free_direction: bool = True, free_spread: bool = True
) -> tuple[Real, Real, Real]:
    """Climb from direction zero and `log_spread`. Return both at the top, and the height."""
    log_spread = log_spread.copy()
    direction, radius = np.zeros_like(log_spread), np.ones_like(log_spread)
    active = np.arange(log_spread.size)
    local = surface(active, direction, log_spread)
    for _ in range(_MAX_STEPS):
        turn, widen = _newton_step(local[:, active], free_direction, free_spread)
        length = np.hypot(turn, widen)
        shrink = np.minimum(1.0, radius[active] / length)
        length *= shrink
        new_direction = direction[active] + shrink * turn * step_unit(log_spread[active])
        widen *= shrink
        # On a normal law's likelihood, Newton's step in the log spread is short by its square.
        new_spread = log_spread[active] + widen * (1.0 + widen.clip(-0.05, 0.05))

        last = length <= _LAST_STEP
        direction[active[last]], log_spread[active[last]] = new_direction[last], new_spread[last]
        going = length > _LAST_STEP
        if not going.any():
            break
        active, length = active[going], length[going]
        new_direction, new_spread = new_direction[going], new_spread[going]

        trial = surface(active, new_direction, new_spread)
        better = trial[0] > local[0, active]
        moved = active[better]
        direction[moved], log_spread[moved] = new_direction[better], new_spread[better]
        local[:, moved] = trial[:, better]
        radius[active] = np.where(better, np.clip(2.0 * length, radius[active], 2.0), 0.25 * length)
    return direction, log_spread, local[0]


def best_in_group(groups: Real, scores: Real, count: int = 1) -> Real:
    """Return the indices of the `count` highest scores in each group, group by group."""
    order = np.lexsort((-scores, groups))
    ranked = groups[order]
    return order[np.arange(order.size) - np.searchsorted(ranked, ranked) < count]
