"""What the checks need to know about a law of several components, learnt through its methods."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rv_continuous

from .._circle.frozen import rv_circular_frozen
from .._core.data.unit_vectors import spheres_in
from .._core.elementwise import EPS, PI, Real
from .._core.numerics.panels import log_integrals
from .._core.window import Window
from ._methods import Methods
from ._subject import LEVELS, checked_density, log_arcs, wobble
from ._verdict import Examined

FLOOR = 1e-250
_DRAWS = _SCATTERED = 4


class Axis(NamedTuple):
    """One component: where to cut its range, and its period, which is 0 on the line."""

    breaks: Real
    period: float

    @property
    def grain(self) -> float:
        """What a few roundings can do to a value."""
        return float(8.0 * EPS * max(abs(self.breaks).max(), self.period))

    def between(self, start: float, end: float) -> Axis:
        """Return the side that runs upwards from start to end, through the seam if need be."""
        if self.period:
            return Axis(np.linspace(start, end + self.period * (end < start), 8), self.period)
        return Axis(self.breaks.clip(start, end), 0.0)


def _on_the_line(law: Any) -> bool:
    family = getattr(law, "dist", None)
    circular = isinstance(law, rv_circular_frozen) or not isinstance(family, rv_continuous)
    return not (circular or getattr(family, "name", "") in ("vonmises", "wrapcauchy"))


def _is_list(window: Any) -> bool:
    return window is not None and any(ends is None or np.ndim(ends) for ends in window)


def is_multivariate(dist: Any, window: Any) -> bool:
    return getattr(dist, "dim", 1) > 1 or _is_list(window)


def _spheres(methods: Methods, dim: int) -> list[slice]:
    """Return the columns of each unit vector. Someone else's law shows one by its draws."""
    if hasattr(methods.law, "_windows"):
        return spheres_in(methods.law._windows())
    if not methods.has("rvs"):
        return []
    lengths = np.linalg.norm(methods.draws(_DRAWS, 0), axis=-1)
    return [slice(0, dim)] if (abs(lengths - 1.0) < 1e-12).all() else []


class Space(Examined):
    """Where a law lives. Each column is an angle, a number or a coordinate of a unit vector."""

    def __init__(self, dist: Any, window: Any) -> None:
        if not is_multivariate(dist, window):
            raise ValueError(
                f"{dist!r} has no `dim` above 1; if it has several components, pass a window for "
                "each, as in window=[(0, 360), (0, 360)]"
            )
        given = list(window) if _is_list(window) else [window] * dist.dim
        self.methods, self.dim = Methods(dist), getattr(dist, "dim", len(given))
        if len(given) != self.dim:
            raise ValueError(
                f"window has {len(given)} entries; give one for each of the {self.dim}"
            )
        self.spheres = _spheres(self.methods, self.dim)
        self.is_globe = self.dim == 3 and self.spheres == [slice(0, 3)]
        flat = [j for j in range(self.dim) if not any(s.start <= j < s.stop for s in self.spheres)]
        self.parts = [*(slice(j, j + 1) for j in flat), *self.spheres]
        self.windows = [self._window(j, w) if j in flat else None for j, w in enumerate(given)]
        self.periods = np.array([w.period if w else 0.0 for w in self.windows])

    def _window(self, index: int, ends: Any) -> Window | None:
        if ends is None:
            law = self.methods.law.marginal(index) if self.methods.has("marginal") else None
            if law is not None and _on_the_line(law):
                return None
            ends = getattr(law, "support", lambda: (-np.inf, np.inf))()
            if not np.isfinite(ends).all():
                self.assumed, ends = True, (-PI, PI)
        return Window.checked(*ends)

    def axis(self, index: int) -> Axis:
        if self.spheres:
            raise ValueError("this check takes no unit vectors; check_all runs those that do")
        if window := self.windows[index]:
            return Axis(np.linspace(*window.ends, 8), window.period)
        levels = [*LEVELS[:6], 0.5, *LEVELS[-6:]]
        return Axis(np.unique(self.methods.law.marginal(index).ppf(levels)), 0.0)

    def wrap(self, x: Real) -> Real:
        pairs = zip(self.windows, x.T, strict=True)
        return np.column_stack([w.wrap(column) if w else column for w, column in pairs])

    def gaps(self, a: Real, b: Real) -> Real:
        """Return a - b, the short way round for angles."""
        turns = np.rint((a - b) / np.where(self.periods > 0.0, self.periods, np.inf))
        return a - b - turns * self.periods


class Joint(Examined):
    """A law under test, with its axes, and points from its mass and from all over its range."""

    def __init__(self, dist: Any, axes: Sequence[Axis], points: Real) -> None:
        self.dist, self.axes, self.points, self.dim = dist, axes, points, len(axes)
        self.methods = Methods(dist)

    @classmethod
    def of(cls, dist: Any, window: Any) -> Joint:
        space, rng = Space(dist, window), np.random.default_rng(0)
        axes = [space.axis(index) for index in range(space.dim)]
        places = (rng.uniform(0, len(axis.breaks) - 1, _SCATTERED) for axis in axes)
        points = np.transpose(
            [
                np.interp(x, range(len(a.breaks)), a.breaks)
                for x, a in zip(places, axes, strict=True)
            ]
        )
        if space.methods.has("rvs"):
            points = np.vstack([space.methods.draws(_DRAWS, rng), points])
        joint = cls(dist, axes, points)
        joint.assumed = space.assumed
        return joint

    def part(self, dist: Any, kept: Sequence[int]) -> Joint:
        """Return a law of some of the components, with the same points."""
        return Joint(dist, [self.axes[j] for j in kept], self.points[:, list(kept)])

    def marginal(self, kept: Sequence[int]) -> Joint:
        try:
            law = self.dist.marginal(list(kept) if len(kept) > 1 else kept[0])
        except ValueError:
            # A law need not offer every order: a product keeps each of its parts together.
            if list(kept) == sorted(kept):
                raise
            ordered = self.marginal(sorted(kept))
            law = SimpleNamespace(pdf=lambda x: ordered.pdf(x[:, np.argsort(kept)]))
        return self.part(law, kept)

    def pdf(self, x: Real) -> Real:
        return checked_density(self.methods, x[:, 0] if self.dim == 1 else x)

    def _log_pdf(self, x: Real) -> Real:
        density = self.pdf(x)
        logs, tiny = np.log(np.maximum(density, 1e-290)), density < 1e-290
        if tiny.any() and self.methods.has("logpdf"):
            # Where the density underflows, its log still shows the way to a narrow peak.
            logs[tiny] = np.fmin(self.methods.logpdf(x[tiny]), logs[tiny])
        return logs

    def wobble(self, x: Real, grains: float = 1.0) -> Real:
        """Return how much rounding the points can change the density."""
        steps = grains * np.diag([axis.grain for axis in self.axes])
        return sum(wobble(self.pdf, x, step) for step in steps)

    def _along(self, index: int, x: Real, log_density: Callable[[Real], Real]) -> tuple[Real, Real]:
        axis, peaks = self.axes[index], np.full(len(x), -np.inf)

        def integrand(rows: Real, values: Real) -> Real:
            points = x[rows]
            points[:, index] = values
            logs = log_density(points)
            np.maximum.at(peaks, rows, logs)
            return logs

        logs = (log_arcs if axis.period else log_integrals)(
            integrand, np.tile(axis.breaks, (len(x), 1))
        )
        return logs, 2.0 * axis.grain * np.exp(np.minimum(peaks - logs, 50.0))

    def integrate_out(self, index: int) -> tuple[Real, Real]:
        """Integrate over one axis at each point, and bound the relative effect of rounding."""
        logs, blur = self._along(index, self.points, self._log_pdf)
        return np.exp(logs), blur

    def mass(self) -> tuple[float, float]:
        """Integrate a law of two components, and bound the effect of rounding."""
        blurs = [0.0]

        def inner(points: Real) -> Real:
            logs, blur = self._along(1, points, self._log_pdf)
            blurs.append(float(np.max(blur, where=logs > -50.0, initial=0.0)))
            return logs

        logs, blur = self._along(0, self.points[:1], inner)
        return float(np.exp(logs[0])), float(blur[0] + max(blurs))
