"""Short arcs under many laws at once, as a fit to rounded angles needs, with no table for each."""

import numpy as np

from ..._core.elementwise import NAN, Real, patch, remainder
from ..._core.numerics.quadrature import gauss
from ..law import Law

# In radians: a little more than an eighth of a turn.
_LONGEST = 0.8
_TOLERANCE = 1e-11
_HALVINGS = 5


def arc_by_quadrature(law: Law, start: Real, end: Real, width: Real) -> Real:
    """Do as `Law.arc` does, for a density whose only narrow peak lies at zero."""
    if law.is_single or np.broadcast(start, end, width).ndim > 1:
        return Law.arc(law, start, end, width)
    start, end, width, *_ = np.broadcast_arrays(start, end, width, *law.arguments)
    mass = patch(
        np.full(width.shape, NAN), width <= _LONGEST, _integral, law, start, width, _HALVINGS
    )
    return patch(mass, np.isnan(mass), Law.arc, law, start, end, width)


def _integral(law: Law, start: Real, width: Real, halvings: int) -> Real:
    """Halve each arc until two of Gauss's rules agree on it; NaN if they do not."""

    def density(t: Real, law: Law, start: Real) -> Real:
        return law.pdf(remainder(start + t))

    def by_halves(law: Law, start: Real, width: Real) -> Real:
        if not halvings:
            return width * NAN
        half = 0.5 * width
        return sum(_integral(law, x, half, halvings - 1) for x in (start, start + half))

    coarse, fine = (gauss(density, width, order, law, start) for order in (7, 10))
    # Both rules can step over the peak.
    missed = abs(remainder(start + 0.5 * width)) <= 0.5 * width
    missed &= law.pdf(0.0 * start) * width > 4.0 * fine
    return patch(
        fine, missed | ~(abs(fine - coarse) < _TOLERANCE * fine), by_halves, law, start, width
    )
