"""What a family supplies: declared parameters and a log density, in radians from `loc`."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Protocol

import numpy as np

from .._core.data.sample import Sample
from .._core.elementwise import (
    TAU,
    Elementwise,
    Real,
    atan2,
    branch,
    exp,
    log,
    log1p,
    minimum,
    patch,
    remainder,
    where,
)
from .._core.numerics.panels import log_integrals
from .._core.parameters import Parameter
from .._core.shape import kurtosis, shape_terms, skewness
from .._core.window import CENTRED, Window
from .algebra.closure import Closure
from .numerical.elements import (
    equal_elements,
    on_flat_arrays,
    one_law_at_a_time,
    require_few_laws,
)
from .numerical.inversion import invert_cumulative, refine_quantile
from .numerical.levels import Levels
from .numerical.table import Table, tabulate
from .seam import Seam

# Below this probability, intermediate results may have been subnormal.
UNDERFLOW = 1e-290
# A shorter first moment gives no mean direction.
_NO_DIRECTION = 1e-13


class Law(Elementwise):
    """A circular law, in radians from `loc`.

    A family is a subclass that declares its `parameters` and writes `logpdf`. It may replace any
    other method with a closed form, and the rest make use of it: quantiles and draws come from its
    own `arc`, and the mean direction from its own `trig_moment`. What is left is read from a table
    of the density, one for each distinct set of shapes. The defaults assume nothing of the
    density's form, but a narrow peak away from zero needs `landmarks`.

    A law is built from its valid shapes, which become attributes under their declared names. They
    are floats, or arrays with one value for each element of the arguments. Methods leave their
    arguments unchanged, and return fresh arrays.
    """

    # The shapes, in order. One that is an angle reaches the law in radians, whatever the unit.
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    # What `valid` asks beyond the bounds, in words that follow "needs".
    constraint: ClassVar[str] = ""
    # Whether the density is even about zero, for all shapes.
    symmetric = False
    # The sums, multiples, images and divergences that have closed forms.
    closure: ClassVar[Closure] = Closure()
    # Whether half the weight on one angle is enough to leave the likelihood without a maximum.
    heavy_tailed: ClassVar[bool] = False

    def __init__(self, *shapes: Real) -> None:
        for parameter, shape in zip(self.parameters, shapes, strict=True):
            setattr(self, parameter.name, shape)

    @classmethod
    def valid(cls, *shapes: Real) -> Any:
        """Tell, element by element, whether the shapes, in radians, are allowed.

        A family whose shapes constrain each other extends this.
        """
        good: Any = True
        for parameter, shape in zip(cls.parameters, shapes, strict=True):
            good = parameter.allows(shape) if good is True else good & parameter.allows(shape)
        return good

    # Densities take any finite angle.

    def logpdf(self, angle: Real) -> Real:
        raise NotImplementedError

    def pdf(self, angle: Real) -> Real:
        return exp(self.logpdf(angle))

    def landmarks(self) -> Real:
        """Return angles that close in on each peak and mark each jump, for a single law."""
        # With nothing known, look closely at `loc`, where a peak is most likely to be.
        return np.array([-1e-6, 0.0, 1e-6])

    # The single laws behind the numerical defaults.

    @property
    def arguments(self) -> tuple[Real, ...]:
        """The shapes that would build this law again."""
        return tuple(getattr(self, parameter.name) for parameter in self.parameters)

    @property
    def is_single(self) -> bool:
        """Whether all elements follow one law."""
        return np.ndarray not in map(type, self.arguments)

    def shared(self) -> Any:
        """Return the copy of a single law that keeps its table from call to call."""
        family: Any = type(self)
        return _shared(family, *map(float, self.arguments)) if self.parameters else self

    def groups(self) -> Iterable[tuple[Law, Real]]:
        """Yield each distinct single law, with the elements that follow it."""
        shapes = np.array(np.broadcast_arrays(*self.arguments))
        distinct, labels = np.unique(shapes, axis=1, return_inverse=True)
        require_few_laws(distinct.shape[1])
        family: Any = type(self)
        for column, members in zip(distinct.T, equal_elements(labels.ravel()), strict=True):
            yield _shared(family, *column.tolist()), members

    @cached_property
    def table(self) -> Table:
        """A single law's density, as piecewise polynomials."""
        return tabulate(self.pdf, self.landmarks(), self.symmetric)

    # An arc runs upwards between two angles in [-pi, pi]. Its width, in [0, 2 pi], comes
    # separately, because the ends of a short arc are too coarse to give it.

    @one_law_at_a_time
    @on_flat_arrays
    def arc(self, start: Real, end: Real, width: Real) -> Real:
        """Return the probability of an arc."""
        return self.table.arc(start, end, width) + 0.0 * (start + end)  # Passes NaN on.

    @one_law_at_a_time
    @on_flat_arrays
    def log_tiny_arc(self, start: Real, end: Real, width: Real) -> Real:
        """Return the log probability of an arc whose probability underflows."""
        start, width = np.broadcast_arrays(start, width)
        marks = ((self.landmarks() - start[:, None]) % TAU).clip(0.0, width[:, None])
        breaks = np.sort(np.column_stack([0.0 * width, marks, width]), axis=1)
        result = log_integrals(lambda rows, t: self.logpdf(start[rows] + t), breaks)
        return np.where(width < UNDERFLOW, log(width) + self.logpdf(start), result)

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
        if type(self).arc is not Law.arc:
            return invert_cumulative(self, q, seam, upper)
        return self.table_quantile(q, seam, upper)

    def table_quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        edge = seam.edge(upper)
        position = self._advance(-q if upper else q, seam.start, seam.mean, edge)
        # The table works in angles from `loc`, which are too coarse beside an edge at zero.
        beside_zero = abs(position) + abs(edge) < 1e-3
        return patch(position, beside_zero, refine_quantile, self, q, seam, upper, position)

    @one_law_at_a_time
    @on_flat_arrays
    def _advance(self, mass: Real, start: Real, origin: Real, edge: Real) -> Real:
        end, width = self.table.advance(start, mass)
        return (origin + TAU * np.rint((edge + width - origin - end) / TAU)) + end

    def draw(self, rng: Any, size: int | None) -> Real:
        """Draw angles in [-pi, pi]; one float if `size` is None."""
        return self.quantile(rng.random(size), Seam(CENTRED, 0.0), False)

    def draw_about(self, loc: Real, window: Window, rng: Any, size: int | None) -> Real:
        """Draw angles about `loc` in the window's unit, in any turn."""
        x = window.from_radians(self.draw(rng, size))
        x += remainder(loc, window.period)
        return x

    # Closed forms that copulas and chains can use.

    def second_integral(self, angle: Real) -> Real | None:
        """Return a periodic function with second derivative 1 - 2 pi pdf, if one is known."""
        return None

    def mobius_beta(self) -> Real | None:
        """Return the real beta whose Möbius map carries the uniform law to this one, if any."""
        return None

    # Summaries.

    @one_law_at_a_time
    @on_flat_arrays
    def trig_moment(self, order: Real) -> Real:
        """Return E exp(i order angle), for a whole order >= 0."""
        orders, places = np.unique(order, return_inverse=True)
        moments = np.array([self.table.trig_moment(p) for p in orders])[places]
        return moments.real if self.symmetric else moments

    def centre(self) -> Real:
        """Return the mean direction. With none, `loc` centres the turn, as for the uniform law."""
        moment = self.trig_moment(1.0)
        return where(abs(moment) > _NO_DIRECTION, atan2(moment.imag, moment.real), 0.0)

    @one_law_at_a_time
    def mode(self) -> Real:
        """Return the highest point, on the turn centred on the mean direction."""
        centre = self.centre()
        return centre + remainder(self.table.highest_point(self.pdf) - centre)

    @cached_property
    def levels(self) -> Levels:
        """A single law's peaks and the slopes between them."""
        return Levels(self)

    @one_law_at_a_time
    @on_flat_arrays
    def enclosed(self, angle: Real) -> Real:
        """Return the probability of a higher density than at an angle in [-pi, pi]."""
        return self.levels.enclosed(angle)

    def circvar(self) -> Real:
        variance = 1.0 - abs(self.trig_moment(1.0))
        return patch(variance, variance < 0.01, Law._small_circvar, self)

    @one_law_at_a_time
    def _small_circvar(self) -> Real:
        centre = self.centre()
        return self.table.mean_of(lambda angles: 2.0 * np.sin(0.5 * (angles - centre)) ** 2)

    def circstd(self) -> Real:
        def narrow(_: Law, variance: Real) -> Real:
            return log1p(-variance)

        def wide(law: Law, _: Real) -> Real:
            return log(abs(law.trig_moment(1.0)))

        variance = self.circvar()
        return (-2.0 * branch(variance < 0.9, narrow, wide, self, variance)) ** 0.5

    def circskew(self) -> Real:
        variance = self.circvar()
        value = self._second_moment().imag / (variance + (variance < 0.01)) ** 1.5
        return patch(value, variance < 0.01, Law._narrow_skewness, self)

    def circkurtosis(self) -> Real:
        variance = self.circvar()
        excess = self._second_moment().real - (1.0 - variance) ** 4
        value = excess / (variance + (variance < 0.01)) ** 2
        return patch(value, variance < 0.01, Law._narrow_kurtosis, self)

    def _second_moment(self) -> Real:
        """Return the second trigonometric moment about the mean direction."""
        return self.trig_moment(2.0) * np.exp(-2j * self.centre())

    @one_law_at_a_time
    def _narrow_skewness(self) -> Real:
        return 0.0 if self.symmetric else skewness(*self._shape_moments())

    @one_law_at_a_time
    def _narrow_kurtosis(self) -> Real:
        return kurtosis(*self._shape_moments())

    def _shape_moments(self) -> Real:
        nodes, weights = self.table.rule()
        return np.array(shape_terms(nodes - self.centre())) @ weights

    @property
    def spread(self) -> Real:
        """An angle of about the law's width."""
        return 2.0 * self.circvar() ** 0.5

    @one_law_at_a_time
    def entropy(self) -> Real:
        return self.table.mean_of(lambda x: -np.nan_to_num(self.logpdf(x), posinf=0, neginf=0))

    @one_law_at_a_time
    def centred_moment(self, order: int, unit: Real) -> Real:
        """Return E (angle/unit)**order, on the turn centred on the mean direction."""
        if self.symmetric and order % 2:
            return 0.0
        centre = self.centre()
        antipode = remainder(centre + 0.5 * TAU)
        moment = self.table.mean_of(lambda x: remainder(x - centre) ** order, [antipode])
        return moment / np.power(unit, order)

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


@lru_cache(maxsize=64)
def _shared(family: Any, *shapes: float) -> Any:
    return family(*shapes)


class LawFactory(Protocol):
    """Builds a family's laws. A `Law` subclass is one; numerical families have their own.

    It may also declare `symmetric` and `closure`, as `Law` does.
    """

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
