"""Laws that are given by a density alone, of any shape."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
from scipy.optimize import minimize_scalar

from ..._core.elementwise import PI, TAU, Real, patch, remainder
from ..._core.numerics.panels import Panels, log_integrals, resolve
from ..._core.numerics.tangent import cos_sin
from ..law import UNDERFLOW, Law, Seam
from .table import Table

MAX_ORDER = 100_000
# A density that cannot be integrated this well is refused.
_WORST_ERROR = 1e-9
_FIRST_PANELS = 32

Method = TypeVar("Method", bound=Callable[..., Real])


def on_flat_arrays(method: Method) -> Method:
    """Give a method flat arrays, and give its result the shape of the largest argument."""

    @wraps(method)
    @np.errstate(all="ignore")
    def wrapper(self: Any, *values: Real) -> Real:
        largest = max(values, key=np.ndim)
        result = method(self, *map(np.ravel, values))
        return result.reshape(largest.shape) if type(largest) is np.ndarray else result.item()

    return cast(Method, wrapper)


def _mirrored(half: Panels) -> Panels:
    """Extend panels on [0, pi] to an even function's on [-pi, pi]."""
    reflected = half.series[::-1] * (-1.0) ** np.arange(half.series.shape[1])
    return Panels(
        np.concatenate([-half.edges[:0:-1], half.edges]),
        np.concatenate([reflected, half.series]),
        np.concatenate([half.masses[::-1], half.masses]),
        np.concatenate([half.rough[::-1], half.rough]),
        2.0 * half.error,
    )


class TabulatedLaw(Law):
    """One law, whose angles are measured from `loc`, which need not be its mean direction.

    A subclass supplies `log_density` and `landmarks`. The table is built when first needed.
    """

    has_elements = False
    symmetric = False
    # Whether `log_density` is costly, or not normalised, so that `pdf` should read the table.
    interpolate = True
    # Whether the density is known to be even, so that half of it needs computing.
    even = False
    exact_mass: Callable[[Real, Real], Real] | None = None

    def log_density(self, angles: Real) -> Real:
        """Return the log density for a flat array in [-pi, pi]."""
        raise NotImplementedError

    def density(self, angles: Real) -> Real:
        return np.exp(self.log_density(angles))

    @cached_property
    def table(self) -> Table:
        breaks = np.union1d(PI * np.linspace(-1.0, 1.0, _FIRST_PANELS + 1), self.landmarks())
        if self.even:
            panels = _mirrored(resolve(self.density, np.unique(abs(breaks)), self.exact_mass))
        else:
            panels = resolve(self.density, breaks, self.exact_mass)
        total = panels.masses.sum()
        if not abs(total - 1.0) <= _WORST_ERROR or panels.error > _WORST_ERROR:
            raise ValueError(
                f"the density integrates to {total:.12g} ± {panels.error:.1g} over a turn, and "
                f"must give 1 within {_WORST_ERROR:g}; check its normaliser, and put any "
                "singularity or very narrow peak at loc (for a wrapped law, at 0 on the line)"
            )
        return Table(panels)

    def _read(
        self, angles: Real, direct: Callable[[Real], Real], finish: Callable[[Real], Real]
    ) -> Real:
        angles = remainder(angles)
        if not self.interpolate:
            return patch(np.full(angles.size, np.nan), angles == angles, direct, angles)
        panel, offset = self.table.locate(angles)
        rough = self.table.rough.take(panel) & (angles == angles)
        return patch(finish(self.table.density(panel, offset)), rough, direct, angles)

    @on_flat_arrays
    def pdf(self, angle: Real) -> Real:
        return self._read(angle, self.density, lambda density: density)

    @on_flat_arrays
    def logpdf(self, angle: Real) -> Real:
        return self._read(angle, self.log_density, np.log)

    @on_flat_arrays
    def arc(self, start: Real, end: Real, width: Real) -> Real:
        return self.table.arc(start, end, width) + 0.0 * (start + end)  # Passes NaN on.

    @on_flat_arrays
    def log_tiny_arc(self, start: Real, end: Real, width: Real) -> Real:
        start = np.broadcast_to(start, width.shape)
        marks = ((self.landmarks() - start[:, None]) % TAU).clip(0.0, width[:, None])
        breaks = np.sort(np.column_stack([0.0 * width, marks, width]), axis=1)
        result = log_integrals(lambda rows, t: self.logpdf(start[rows] + t), breaks)
        return np.where(width < UNDERFLOW, super().log_tiny_arc(start, end, width), result)

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        return self._advance(-q if upper else q, seam.start, seam.mean, seam.edge(upper))

    @on_flat_arrays
    def _advance(self, mass: Real, start: Real, origin: Real, edge: Real) -> Real:
        end, width = self.table.advance(start, mass)
        return (origin + TAU * np.rint((edge + width - origin - end) / TAU)) + end

    def draw(self, rng: Any, size: int | None) -> Real:
        return self._advance(rng.random(size), -PI, 0.0, -PI)

    # Summaries.

    def _mean_of(self, function: Callable[[Real], Real], breaks: Real = ()) -> Any:
        nodes, weights = self.table.rule(breaks)
        (present,) = weights.nonzero()
        with np.errstate(all="ignore"):
            return np.sum(weights[present] * function(nodes[present])).item()

    def _one_trig_moment(self, order: float) -> complex:
        if order > MAX_ORDER:
            raise ValueError(f"a numerical law has moments up to order {MAX_ORDER}, not {order:g}")

        def wave(angles: Real) -> Real:
            cosine, sine = cos_sin(order * angles)
            return cosine + 1j * sine

        return complex(self._mean_of(wave, np.linspace(-PI, PI, int(order) + 2)))

    @on_flat_arrays
    def trig_moment(self, order: Real) -> Real:
        orders, places = np.unique(order, return_inverse=True)
        return np.array([self._one_trig_moment(p) if p else 1.0 + 0j for p in orders])[places]

    @cached_property
    def _centre(self) -> float:
        moment = self.trig_moment(1.0)
        # With no mean direction, `loc` centres the turn, as it does for the uniform law.
        return float(np.angle(moment)) if abs(moment) > 1e-13 else 0.0

    def centre(self) -> Real:
        return self._centre

    @property
    def spread(self) -> Real:
        return 2.0 * self.circvar() ** 0.5

    def mode(self) -> Real:
        table, count = self.table, 33
        angles = table.edges[:-1, None] + table.widths[:, None] * np.linspace(0.0, 1.0, count)[:-1]
        angles = np.concatenate([[angles[-1, -1] - TAU], angles.ravel(), [PI]])
        best = 1 + int(np.argmax(self.pdf(angles[1:-1])))
        before, at, after = angles[best - 1 : best + 2].tolist()
        bounds, options = (before - at, after - at), {"xatol": 1e-9 * (after - before)}
        with np.errstate(all="ignore"):
            found = minimize_scalar(
                lambda t: -self.pdf(at + float(t)), bounds=bounds, options=options
            )
        mode = at + float(found.x) if -found.fun > self.pdf(at) * (1.0 + 1e-15) else at
        return self._centre + remainder(mode - self._centre)

    def circvar(self) -> Real:
        return self._mean_of(lambda angles: 2.0 * np.sin(0.5 * (angles - self._centre)) ** 2)

    def entropy(self) -> Real:
        return self._mean_of(lambda angles: -np.nan_to_num(self.logpdf(angles), posinf=0, neginf=0))

    def centred_moment(self, order: int, unit: Real) -> Real:
        def power(angles: Real) -> Real:
            return remainder(angles - self._centre) ** order

        return self._mean_of(power, [remainder(self._centre + PI)]) / np.power(unit, order)


class DensityLaw(TabulatedLaw):
    """The law of a normalised density function, or of a log density function."""

    interpolate = False

    def __init__(self, function: Callable[[Real], Real], log: bool, landmarks: Real = None) -> None:
        self._function = function
        self._log = log
        # With nothing known, look closely at `loc`, where a peak is most likely to be.
        self._landmarks = np.array([-1e-6, 0.0, 1e-6]) if landmarks is None else landmarks

    def landmarks(self) -> Real:
        return self._landmarks

    def _values(self, angles: Real) -> Real:
        return self._function(angles) + np.zeros_like(angles)

    def density(self, angles: Real) -> Real:
        return np.exp(self._values(angles)) if self._log else self._values(angles)

    def log_density(self, angles: Real) -> Real:
        return self._values(angles) if self._log else np.log(self._values(angles))
