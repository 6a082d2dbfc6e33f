"""What a family supplies: formulas in radians, with `loc` at zero."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np

from .._core.data.sample import Sample
from .._core.elementwise import (
    PI,
    Elementwise,
    Real,
    branch,
    exp,
    extremes,
    log,
    log1p,
    minimum,
    patch,
    remainder,
)
from .._core.numerics.quadrature import gauss
from .._core.parameters import Parameter
from .._core.window import Window

# Below this probability, intermediate results may have been subnormal.
UNDERFLOW = 1e-290


class Seam(Elementwise):
    """Where a window cuts a law, in radians.

    Attributes
    ----------
    start
        The seam, measured from `loc`, in [-pi, pi].
    mean
        `loc`, measured from the window's origin, in [-pi, pi].
    tail
        A place for the law to keep its probability beyond the seam.
    """

    tail: Real = None

    def __init__(self, window: Window, loc: Real) -> None:
        self.window = window
        loc = remainder(loc, window.period)
        self.start = window.centred(window.seam - loc)
        self.mean = window.centred(loc - window.origin)

    def angle(self, position: Real) -> Real:
        """Measure a position from `loc`, in [-pi, pi]."""
        return remainder(position - self.mean)

    def edge(self, upper: bool) -> Real:
        return self.window.top if upper else self.window.bottom

    def arc_to(self, position: Real, upper: bool) -> tuple[Real, Real, Real]:
        """Return the start, end and width of the part of the window below or above `position`."""
        if upper:
            return self.angle(position), self.start, self.window.top - position
        return self.start, self.angle(position), position - self.window.bottom


class Law(Elementwise):
    """A circular law, in radians from `loc`.

    The defaults here suit a law that is symmetric about zero and falls away from it.

    A law is built from its valid shapes, which are floats or arrays with one value for each
    element of the arguments. Methods leave their arguments unchanged, and return fresh arrays.
    """

    # The shapes, in order. One that is an angle reaches the law in radians, whatever the unit.
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    # What `valid` asks beyond the bounds, in words that follow "needs".
    constraint: ClassVar[str] = ""
    symmetric: ClassVar[bool] = True
    # Whether half the weight on one angle is enough to leave the likelihood without a maximum.
    heavy_tailed: ClassVar[bool] = False

    def __init__(self, *shapes: Real) -> None:
        pass

    @classmethod
    def valid(cls, *shapes: Real) -> Any:
        """Tell, element by element, whether the shapes, in radians, are allowed.

        A family whose shapes constrain each other extends this.
        """
        good: Any = True
        for parameter, shape in zip(cls.parameters, shapes, strict=True):
            good = parameter.allows(shape) if good is True else good & parameter.allows(shape)
        return good

    @property
    def spread(self) -> Real:
        """The angle over which the density falls from its mode; infinite if it is uniform."""
        raise NotImplementedError

    def landmarks(self) -> Real:
        """Return angles that close in on each peak and mark each jump, for scalar shapes."""
        spread = minimum(self.spread, 1.0)
        steps = spread * 8.0 ** np.arange(math.ceil(-math.log(spread, 8.0)))
        return np.concatenate([-steps, [0.0], steps])

    # Densities take any finite angle.

    def pdf(self, angle: Real) -> Real:
        return exp(self.logpdf(angle))

    def logpdf(self, angle: Real) -> Real:
        raise NotImplementedError

    # An arc runs upwards between two angles in [-pi, pi]. Its width, in [0, 2 pi], comes
    # separately, because the ends of a short arc are too coarse to give it.

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        """Return the probability of an arc."""
        raise NotImplementedError

    def log_tiny_arc(self, start: Real, end: Real, width: Real) -> Real:
        """Return the log probability of an arc whose probability underflows."""
        return log(width) + self.logpdf(start)

    def cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        """Return the probability below (or above) a position strictly inside the window."""
        return self.arc(*seam.arc_to(position, upper))

    def log_cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        """Return the log of `cumulative`, with all its digits near 0 and near 1."""

        def from_complement(law: Law, position: Real, seam: Seam) -> Real:
            return log1p(-law.cumulative(position, seam, not upper))

        p = self.cumulative(position, seam, upper)
        result = patch(log(p), p > 0.98, from_complement, self, position, seam)
        return patch(result, p < UNDERFLOW, Law.log_tiny_cumulative, self, position, seam, upper)

    def log_tiny_cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        return self.log_tiny_arc(*seam.arc_to(position, upper))

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        """Invert `cumulative`, for 0 < q < 1."""
        raise NotImplementedError

    def draw(self, rng: Any, size: int | None) -> Real:
        """Draw angles in [-pi, pi]; one float if `size` is None."""
        raise NotImplementedError

    def draw_about(self, loc: Real, window: Window, rng: Any, size: int | None) -> Real:
        """Draw angles about `loc` in the window's unit, in any turn."""
        x = window.from_radians(self.draw(rng, size))
        x += remainder(loc, window.period)
        return x

    # Summaries.

    def centre(self) -> Real:
        """Return the mean direction."""
        return 0.0

    def mode(self) -> Real:
        return 0.0

    def trig_moment(self, order: Real) -> Real:
        """Return E exp(i order angle), for a whole order >= 0."""
        raise NotImplementedError

    def circvar(self) -> Real:
        return 1.0 - self.trig_moment(1.0)

    def circstd(self) -> Real:
        def narrow(_: Law, variance: Real) -> Real:
            return log1p(-variance)

        def wide(law: Law, _: Real) -> Real:
            return log(abs(law.trig_moment(1.0)))

        variance = self.circvar()
        return (-2.0 * branch(variance < 0.9, narrow, wide, self, variance)) ** 0.5

    def entropy(self) -> Real:
        return self._expect_even(lambda angle, law: -law.logpdf(angle))

    def centred_moment(self, order: int, unit: Real) -> Real:
        """Return E (angle/unit)**order, on the turn centred on the mean direction."""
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

    # Estimation. All of it is optional, and None leaves the work to the search; `fitting.fitter`
    # describes these and the other hooks. Samples are known to have an estimate.

    @staticmethod
    def shape_from_resultant(length: Real, variance: Real) -> Real:
        """Return the one shape with this mean resultant length, given also 1 minus that length."""
        return None

    @classmethod
    def match_moments(cls, sample: Sample, fixed_direction: bool) -> Sequence[Real] | None:
        """Return the shapes and the direction (zero, if fixed) with the sample's first moments."""
        if fixed_direction:
            direction, variance = 0.0, minimum(sample.versine_sine()[0], 1.0)
            length = 1.0 - variance
        else:
            direction, length, variance = sample.resultant()
        shape = cls.shape_from_resultant(length, variance)
        return None if shape is None else (shape, direction)

    @classmethod
    def maximum_likelihood(cls, sample: Sample, fixed_direction: bool) -> Sequence[Real] | None:
        """Do the same by likelihood, for exact angles; sorted ones, if the law is heavy-tailed."""
        return None

    def best_direction(self, sample: Sample) -> Real | None:
        """Return the direction that fits exact angles best, or None to have it searched for."""
        return None


class LawFactory(Protocol):
    """Builds a family's laws. A `Law` subclass is one; numerical families have their own."""

    parameters: tuple[Parameter, ...]
    constraint: str

    def valid(self, *shapes: Real) -> Any: ...

    def __call__(self, *shapes: Real) -> Law: ...


def in_radians(law: LawFactory, window: Window, shapes: Sequence[Real]) -> list[Real]:
    """Convert those shapes that are angles from the window's unit."""
    if window.in_radians:
        return list(shapes)
    pairs = zip(law.parameters, shapes, strict=True)
    return [window.to_radians(shape) if p.is_angle else shape for p, shape in pairs]
