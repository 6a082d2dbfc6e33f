"""Distances from the uniform law on the circle, which do not depend on where zero is.

A sample comes as cells in order round the circle, in turns. Each cell's share of the sample is
spread evenly over it, so exact angles, whose cells are points, give the classical statistics.
"""

from collections.abc import Callable

import numpy as np

from ..._core.elementwise import Real

# Maps cells on the probability scale (starts, ends, shares; a row for each sample) and the
# sample size to a statistic for each row.
type Statistic = Callable[[Real, Real, Real, float], Real]


def _departures(starts: Real, ends: Real, shares: Real) -> tuple[Real, Real]:
    """Return the gap between the two cdfs at the middle of each cell, and its change across it."""
    middles = np.cumsum(shares, axis=-1) - 0.5 * shares
    if ends is starts:
        return starts - middles, shares
    return 0.5 * (starts + ends) - middles, abs(ends - starts - shares)


def watson(starts: Real, ends: Real, shares: Real, size: float) -> Real:
    gaps, changes = _departures(starts, ends, shares)
    gaps -= np.einsum("...i,...i", gaps, shares)[..., None]
    gaps *= gaps
    gaps += changes * changes / 12.0
    return size * np.einsum("...i,...i", gaps, shares)


def kuiper(starts: Real, ends: Real, shares: Real, size: float) -> Real:
    gaps, changes = _departures(starts, ends, shares)
    present = shares > 0.0
    highest = (gaps + 0.5 * changes).max(axis=-1, where=present, initial=-np.inf)
    return highest - (gaps - 0.5 * changes).min(axis=-1, where=present, initial=np.inf)


STATISTICS: dict[str, Statistic] = {"watson": watson, "kuiper": kuiper}
