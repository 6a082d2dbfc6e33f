"""What the checks need to know about a law of several components, learnt through its methods."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rv_continuous

from .._circle.frozen import rv_circular_frozen
from .._core.elementwise import EPS, PI, Real
from .._core.numerics.panels import log_integrals
from .._core.window import Window
from ._subject import LEVELS, checked_density, log_arcs, wobble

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


def _on_the_line(law: Any) -> bool:
    family = getattr(law, "dist", None)
    circular = isinstance(law, rv_circular_frozen) or not isinstance(family, rv_continuous)
    return not (circular or getattr(family, "name", "") in ("vonmises", "wrapcauchy"))


def _axis(dist: Any, index: int, ends: Any) -> Axis:
    if ends is None:
        law = dist.marginal(index) if hasattr(dist, "marginal") else None
        if law is not None and _on_the_line(law):
            return Axis(np.unique(law.ppf([*LEVELS[:6], 0.5, *LEVELS[-6:]])), 0.0)
        ends = getattr(law, "support", lambda: (-PI, PI))()
        ends = ends if np.isfinite(ends).all() else (-PI, PI)
    window = Window.checked(*ends)
    return Axis(np.linspace(*window.ends, 8), window.period)


def _is_list(window: Any) -> bool:
    return window is not None and any(ends is None or np.ndim(ends) for ends in window)


def is_multivariate(dist: Any, window: Any) -> bool:
    return getattr(dist, "dim", 1) > 1 or _is_list(window)


class Joint:
    """A law under test, with its axes, and points from its mass and from all over its range."""

    def __init__(self, dist: Any, axes: Sequence[Axis], points: Real) -> None:
        self.dist, self.axes, self.points, self.dim = dist, axes, points, len(axes)

    @classmethod
    def of(cls, dist: Any, window: Any) -> "Joint":
        if not is_multivariate(dist, window):
            raise ValueError(
                f"{dist!r} has no `dim` above 1; if it has several components, pass a window for "
                "each, as in window=[(0, 360), (0, 360)]"
            )
        windows = list(window) if _is_list(window) else [window] * dist.dim
        if len(windows) != (dim := getattr(dist, "dim", len(windows))):
            raise ValueError(f"window has {len(windows)} entries; give one for each of the {dim}")
        axes = [_axis(dist, index, ends) for index, ends in enumerate(windows)]
        rng = np.random.default_rng(0)
        places = (rng.uniform(0, len(axis.breaks) - 1, _SCATTERED) for axis in axes)
        points = np.transpose(
            [
                np.interp(x, range(len(a.breaks)), a.breaks)
                for x, a in zip(places, axes, strict=True)
            ]
        )
        if hasattr(dist, "rvs"):
            points = np.vstack([dist.rvs(size=_DRAWS, random_state=rng), points])
        return cls(dist, axes, points)

    def part(self, dist: Any, kept: Sequence[int]) -> "Joint":
        """Return a law of some of the components, with the same points."""
        return Joint(dist, [self.axes[j] for j in kept], self.points[:, list(kept)])

    def marginal(self, kept: Sequence[int]) -> "Joint":
        return self.part(self.dist.marginal(list(kept) if len(kept) > 1 else kept[0]), kept)

    def pdf(self, x: Real) -> Real:
        return checked_density(self.dist, x[:, 0] if self.dim == 1 else x)

    def _log_pdf(self, x: Real) -> Real:
        density = self.pdf(x)
        logs, tiny = np.log(np.maximum(density, 1e-290)), density < 1e-290
        if tiny.any() and hasattr(self.dist, "logpdf"):
            # Where the density underflows, its log still shows the way to a narrow peak.
            logs[tiny] = np.fmin(self.dist.logpdf(x[tiny]), logs[tiny])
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
            blurs.append(np.max(blur, where=logs > -50.0, initial=0.0))
            return logs

        logs, blur = self._along(0, self.points[:1], inner)
        return float(np.exp(logs[0])), float(blur[0] + max(blurs))
