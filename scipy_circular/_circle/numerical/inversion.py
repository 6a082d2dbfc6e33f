"""Quantiles from a law's own cdf, by Newton's method within a bracket."""

import numpy as np

from ..._core.elementwise import (
    EPS,
    INF,
    PI,
    Real,
    branch,
    clip,
    minimum,
    patch,
    reciprocal,
    remainder,
    where,
)
from ..._core.numerics.interpolation import WORTH_A_TABLE
from ..seam import Seam
lazy from ..law import Law

_GRID = 1025


def invert_cumulative(law: Law, q: Real, seam: Seam, upper: bool) -> Real:
    """Return the position with probability `q` below (or above) it."""

    def from_other_edge(law: Law, q: Real, seam: Seam, upper: bool) -> Real:
        return _from_edge(law, 1.0 - q, seam, not upper)

    # The lighter side has the digits.
    return branch(q > 0.5, from_other_edge, _from_edge, law, q, seam, upper)


def _from_edge(law: Law, q: Real, seam: Seam, upper: bool) -> Real:
    return refine_quantile(law, q, seam, upper, _first_guess(law, q, seam, upper))


def refine_quantile(law: Law, q: Real, seam: Seam, upper: bool, x: Real) -> Real:
    """Find the quantile from a guess `x`."""
    bracket = seam.window.bottom, seam.window.top
    x = clip(x, *bracket)
    return _newton(law, q, seam, upper, x, law.pdf(seam.angle(x)), *bracket, INF, INF)


def _first_guess(law: Law, q: Real, seam: Seam, upper: bool) -> Real:
    edge = seam.edge(upper)
    if np.size(q) < WORTH_A_TABLE or not law.is_single or np.ndim(seam.start):
        step = minimum(q * reciprocal(law.pdf(seam.start)), PI)
        return edge - step if upper else edge + step
    bottom, top = seam.window.bottom, seam.window.top
    marks = remainder(law.landmarks() - seam.start - PI) + (PI + bottom)
    grid = np.union1d(np.linspace(bottom, top, _GRID), marks)
    grid = grid[(grid > bottom) & (grid < top)][:: -1 if upper else 1]
    levels = np.concatenate([[0.0], law.cumulative(grid, seam, upper), [1.0]])
    return np.interp(q, levels, np.concatenate([[edge], grid, [seam.edge(not upper)]]))


def _newton(
    law: Law,
    q: Real,
    seam: Seam,
    upper: bool,
    x: Real,
    density: Real,
    low: Real,
    high: Real,
    last: Real,
    before_last: Real,
) -> Real:
    """Take one step, and go on with the elements that need another."""
    excess = law.cumulative(x, seam, upper) - q
    excess = -excess if upper else excess
    low, high = where(excess < 0.0, x, low), where(excess > 0.0, x, high)
    aim = x - excess * reciprocal(density)
    # Steps that leave the bracket, go back to its far end or do not shrink give way to bisection.
    inside = ((aim > low) & (aim < high)) | (aim == x)
    trusted = inside & (abs(aim - x) < 0.5 * before_last)
    aim = where(trusted, aim, 0.5 * (low + high))
    step, new_density = abs(aim - x), law.pdf(seam.angle(aim))
    # A short Newton step errs by less than its length times the density's change along it.
    exact = trusted & (abs(excess) < 1e-3 * q) & (abs(new_density - density) * step < EPS * q)
    going = where(exact, False, (aim > low) & (aim < high) & (step > 0.0))
    return patch(aim, going, _newton, law, q, seam, upper, aim, new_density, low, high, step, last)
