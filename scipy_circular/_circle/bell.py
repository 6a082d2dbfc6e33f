"""Smooth laws that are symmetric about zero and fall away from it."""

import math
from collections.abc import Callable

import numpy as np

from .._core.elementwise import PI, Real, extremes, log, minimum
from .._core.numerics.quadrature import gauss
from .law import Law


class BellLaw(Law):
    """A bell whose `spread` is known, so that a fixed rule integrates it for many laws at once."""

    symmetric = True

    @property
    def spread(self) -> Real:
        """The angle over which the density falls from its mode; infinite if it is uniform."""
        raise NotImplementedError

    def landmarks(self) -> Real:
        spread = minimum(self.spread, 1.0)
        steps = spread * 8.0 ** np.arange(math.ceil(-math.log(spread, 8.0)))
        return np.concatenate([-steps, [0.0], steps])

    def log_tiny_arc(self, start: Real, end: Real, width: Real) -> Real:
        return log(width) + self.logpdf(start)

    def centre(self) -> Real:
        return 0.0

    def mode(self) -> Real:
        return 0.0

    def enclosed(self, angle: Real) -> Real:
        distance = minimum(abs(angle), PI)
        return self.arc(-distance, distance, 2.0 * distance) * (self.spread < math.inf)

    def circvar(self) -> Real:
        return 1.0 - self.trig_moment(1.0)

    def entropy(self) -> Real:
        return self._expect_even(lambda angle, law: -law.logpdf(angle))

    def centred_moment(self, order: int, unit: Real) -> Real:
        return 0.0 if order % 2 else self._expect_even(lambda x, _, unit: (x / unit) ** order, unit)

    def _expect_even(self, function: Callable[..., Real], *args: Real) -> Real:
        """Average an even ``function(angle, law, *args)``, on panels doubling from the mode."""

        def integrand(t: Real, law: Law, start: Real, *args: Real) -> Real:
            density = law.pdf(start + t)
            return np.where(density > 0.0, density * function(start + t, law, *args), 0.0)

        first = minimum(self.spread, 1.0)
        count = math.ceil(math.log2(PI) - math.log2(extremes(first)[0])) + 1
        edges = [0.0 * first, *(minimum(first * 2.0**n, PI) for n in range(count))]
        panels = list(zip(edges, edges[1:], strict=False))
        if type(first) is float:  # One law's panels can be the elements of one call.
            panels = [tuple(np.array(panels).T)]
        parts = [gauss(integrand, end - start, 28, self, start, *args) for start, end in panels]
        return 2.0 * (math.fsum(parts[0]) if type(first) is float else sum(parts))
