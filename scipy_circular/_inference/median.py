"""The circular median: the direction with the least mean arc distance to the data."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.elementwise import EPS, NAN, TAU, Real, remainder
from .._core.observations import Axis
from .slices import Slices


def circmedian(
    samples: ArrayLike,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: str = "propagate",
    *,
    keepdims: bool = False,
    weights: ArrayLike | None = None,
) -> Real:
    """Return the direction with the least mean arc distance to a sample, in O(n log n) time.

    If a whole arc ties, as between the middle two of an even number of angles, the median is its
    midpoint. Of separate ties, it is the one nearest to the mean direction. If that does not
    decide, it is NaN, with a warning. The parameters are those of `circmean`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circmedian([350, 355, 5, 20, 40], high=360))
    5.0
    """
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    window = slices.window
    rows = np.atleast_2d(remainder(slices.angles.astype(float), window.period))
    shares = [None] * len(rows) if slices.weights is None else np.atleast_2d(slices.shares())
    slacks = np.atleast_1d(window.from_radians(2.0 * slices.rounding()))
    ties = [_minima(*row, window.period) for row in zip(rows, shares, slacks, strict=True)]
    medians = np.array([tied[0] if len(tied) == 1 else NAN for tied in ties])
    if undecided := [i for i, tied in enumerate(ties) if len(tied) > 1]:
        direction, length, _ = map(np.atleast_1d, slices.resultant())
        for i in undecided:
            distances = abs(window.centred(ties[i] - window.from_radians(direction[i])))
            nearest, second = np.sort(distances)[:2]
            if (second - nearest) * length[i] > 4.0 * window.to_radians(slacks[i]):
                medians[i] = ties[i][distances.argmin()]
    median = medians if slices.angles.ndim == 2 else float(medians[0])
    reason = "several directions are equally central, so there is no median"
    return slices.direction(slices.undefined_where(median != median, median, reason))


def _minima(angles: Real, shares: Real, slack: float, period: float) -> Real:
    """Return the midpoint of each arc on which the total distance is least.

    The total is piecewise linear and bends upwards only at the data. Its slopes are sums of
    weights, so they find local minima even where rounding hides the differences in the total.
    """
    angles = np.where(angles >= 0.5 * period, angles - period, angles)
    if shares is None:
        points, weights = np.unique(angles, return_counts=True)
        level = 0.0
    else:
        points, places = np.unique(angles[shares > 0.0], return_inverse=True)
        weights = np.bincount(places, shares[shares > 0.0])
        level = 8.0 * EPS * len(points)
    count = len(points)
    two_turns, twice = np.concatenate([points, points + period]), np.tile(weights, 2)
    mass = np.concatenate([[0.0], np.cumsum(twice)])
    total, passed = mass[count], mass[1 : count + 1]
    # An angle at the antipode comes nearer whichever way the direction moves.
    beyond = np.searchsorted(two_turns, points + (0.5 * period + slack))
    before = np.searchsorted(two_turns, points + (0.5 * period - slack))
    slope_up = total - 2.0 * (mass[beyond] - passed)
    slope_down = 2.0 * (mass[before] - passed + weights) - total
    (local,) = ((slope_up >= -level) & (slope_down >= -level)).nonzero()

    if len(local) > 1:
        moment = np.concatenate([[0.0], np.cumsum(twice * two_turns)])
        at, ahead, split, behind = points[local], local + 1, beyond[local], local + count
        distances = moment[split] - moment[ahead] - at * (mass[split] - mass[ahead])
        distances += (at + period) * (mass[behind] - mass[split]) - (moment[behind] - moment[split])
        local = local[distances <= distances.min() + total * slack * (4.0 + count**0.5)]
    flat = (slope_up[local] <= level) & (np.roll(local, -1) == (local + 1) % count)
    starts, ends = local[~np.roll(flat, 1)], local[~flat]
    if len(ends) and ends[0] < starts[0]:
        ends = np.roll(ends, -1)
    return points[starts] + 0.5 * ((points[ends] - points[starts]) % period)
