"""The bisecting and the geometric median, each as a point of the unit disc in its direction."""

import numpy as np

from ..._core.elementwise import EPS, PI, TAU, Real

_MAX_STEPS = 500


def bisecting(angles: Real, weights: Real, slack: float) -> complex:
    """Average the angles whose diameter halves the sample, each taken at its heavier end.

    Angles are in radians, and those within `slack` of each other are the same.
    """
    order = np.argsort(angles % TAU)
    angles, weights = angles[order] % TAU, weights[order]
    turns = np.concatenate([angles - TAU, angles, angles + TAU])
    below = np.concatenate([[0.0], np.tile(weights, 3).cumsum()])

    def within(start: float, end: float) -> Real:
        return below[turns.searchsorted(angles + end)] - below[turns.searchsorted(angles + start)]

    rounding = 8.0 * EPS * len(angles) * weights.sum()
    sides = within(-PI - slack, slack), within(-slack, PI + slack)
    halves = np.minimum(*sides) >= 0.5 * weights.sum() - rounding
    # An observation has no say in its own end. Whole weights count several observations.
    own = weights if np.any(weights % 1.0) else 1.0
    near = within(slack - 0.5 * PI, 0.5 * PI - slack) - own
    far = within(0.5 * PI + slack, 1.5 * PI - slack)
    ends = np.where(far > near + rounding, -1.0, 1.0) * np.exp(1j * angles)
    return complex(np.average(ends[halves], weights=weights[halves]))


def geometric(angles: Real, weights: Real, slack: float) -> complex:
    """Return the point of the plane with the least mean distance to the angles' points."""
    points, shares = np.exp(1j * angles), weights / weights.sum()

    def mean_distance(centre: complex) -> float:
        return float(shares @ abs(points - centre))

    def pull(centre: complex) -> tuple[complex, Real, Real]:
        """Return the downhill slope, the directions to the points, and shares over distances."""
        distances = abs(points - centre)
        distances[distances <= slack] = np.inf
        directions = (points - centre) / distances
        return shares @ directions, directions, shares / distances

    centre = complex(shares @ points)
    for _ in range(_MAX_STEPS):
        # The total has a corner at each point, and a minimum there if the point outweighs the pull.
        nearest = points[abs(points - centre).argmin()]
        if abs(pull(nearest)[0]) < shares[abs(points - nearest) <= slack].sum() - 1e-12:
            return complex(nearest)
        slope, directions, stiffness = pull(centre)
        if abs(slope) < 8.0 * EPS:
            break
        # Weiszfeld's step always gains, but it crawls. Newton's, or a part of it, may gain more.
        total, skew = stiffness.sum(), stiffness @ directions**2
        step = slope / total
        if (determinant := total**2 - abs(skew) ** 2) > 0.0:
            newton = 2.0 * (total * slope + skew * slope.conjugate()) / determinant
            to_beat = mean_distance(centre + step) * (1.0 + 4.0 * EPS)
            parts = (newton * 0.5**n for n in range(20))
            step = next((part for part in parts if mean_distance(centre + part) <= to_beat), step)
        centre += step
        if abs(step) < 8.0 * EPS:
            break
    return centre
