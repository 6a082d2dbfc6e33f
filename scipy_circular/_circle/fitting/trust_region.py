"""Newton's method with a trust region, for many two-parameter maximisations at once.

The parameters are a direction and the logarithm of a spread. Steps and derivatives measure the
direction in units of `_step_unit`, so that a concentrated likelihood looks like any other.
The problems are independent and the step is in closed form, so one of them can run on floats.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..._core.elementwise import Real, any_true, clip, exp, full_like, maximum, minimum, where

# Maps (problems, direction, log spread) to six rows: the value, its two first derivatives, and
# its second derivatives (direction twice, mixed, spread twice).
type Surface = Callable[[Real, Real, Real], Sequence[Real]]

_MAX_STEPS = 200
# The step after one this short would be of the order of its square.
_LAST_STEP = 1e-6


def _step_unit(log_spread: Real) -> Real:
    return exp(minimum(log_spread, 0.0))


def _newton_step(local: Sequence[Real], free_direction: bool) -> tuple[Real, Real]:
    _, slope_1, slope_2, bend_1, mixed, bend_2 = local
    if not free_direction:
        step = slope_2 / (abs(bend_2) + 1e-100)
        return 0.0 * step, step
    # Shifting an upward curvature below zero keeps the step pointing uphill.
    highest = 0.5 * (bend_1 + bend_2) + abs(0.5 * (bend_1 - bend_2) + 1j * mixed)
    shift = maximum(2.0 * highest, 0.0) + 1e-14 * abs(bend_1 + bend_2) + 1e-100
    a, b = shift - bend_1, shift - bend_2
    determinant = a * b - mixed * mixed
    return (b * slope_1 + mixed * slope_2) / determinant, (
        a * slope_2 + mixed * slope_1
    ) / determinant


def climb(surface: Surface, log_spread: Real, free_direction: bool) -> Real:
    """Climb from direction zero and `log_spread`. Return both at the top, and the height."""
    several = type(log_spread) is np.ndarray
    problems: Real = np.arange(len(log_spread)) if several else 0
    tops = np.empty((3, len(log_spread) if several else 1))
    direction = full_like(log_spread, 0.0)
    radius, local = 1.0 + direction, surface(problems, direction, log_spread)
    for _ in range(_MAX_STEPS):
        turn, widen = _newton_step(local, free_direction)
        length = abs(turn + 1j * widen)
        shrink = radius / maximum(length, radius)
        length, widen = shrink * length, shrink * widen
        new_direction = direction + shrink * turn * _step_unit(log_spread)
        # On a normal law's likelihood, Newton's step in the log spread is short by its square.
        new_spread = log_spread + widen * (1.0 + clip(widen, -0.05, 0.05))

        last, going = length <= _LAST_STEP, length > _LAST_STEP
        ends = where(last, new_direction, direction), where(last, new_spread, log_spread)
        tops[:, problems] = *ends, local[0]
        if not (count := any_true(going)):
            break
        state = [direction, log_spread, *local]
        if several and count < len(problems):
            problems, radius, length, new_direction, new_spread, *state = (
                part[going]
                for part in (problems, radius, length, new_direction, new_spread, *state)
            )
        trial = [new_direction, new_spread, *surface(problems, new_direction, new_spread)]
        better = trial[2] > state[2]
        direction, log_spread, *local = map(partial(where, better), trial, state, strict=True)
        radius = where(better, clip(2.0 * length, radius, 2.0), 0.25 * length)
    return tops
