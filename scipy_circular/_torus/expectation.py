"""The expectation of a user's function, under a law of several components, over boxes."""

import itertools
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.integrate import IntegrationWarning
from scipy.special import expit, logit

from .._core.data.unit_vectors import spheres_in
from .._core.elementwise import INF, NAN, Real
from .._core.hints import Integrand, OptionalArray
from .._core.numerics.subdivision import MAX_DIMENSIONS, integrate_cells
from .._core.window import Window

type Function = Callable[[Real], Real]

_MAX_BOXES = 10_000
_SCOUTS, _DRAWS, _DRAWS_AT_ONCE = 512, 2**20, 2**15
# A tail is cut at so many spreads of its working scale. What lies in its last part must be slight.
_TAIL = np.array([2.0, 6.0, 20.0, 40.0])
_DOUBTFUL = 1e-3


class _Circle:
    """An angle is its own working value, and an arc is cut in two at the seam."""

    def __init__(self, window: Window, draws: Real) -> None:
        self.window = window
        self.breaks = np.quantile(window.wrap(draws), [0.25, 0.5, 0.75])

    def values(self, working: Real) -> tuple[Real, Real]:
        return working, 0.0

    def _span(self, lower: float, upper: float) -> tuple[float, float]:
        window = self.window
        start = window.low if lower == -INF else lower
        span = (window.high if upper == INF else upper) - start
        if span >= window.period:
            return window.low, window.period
        return window.wrap(start), span % window.period

    def pieces(self, lower: float, upper: float) -> list[tuple[float, float]]:
        (start, span), (low, high) = self._span(lower, upper), self.window.ends
        arcs = (start, min(start + span, high)), (low, start + span - self.window.period)
        return [piece for a, b in arcs for piece in _cut(a, b, self.breaks)]

    def holds(self, x: Real, lower: float, upper: float) -> Real:
        start, span = self._span(lower, upper)
        return (x - start) % self.window.period < span


class _Line:
    """The working value is a logit, a logarithm or an arcsinh, so that tails fall quickly."""

    def __init__(self, support: tuple[float, float], draws: Real) -> None:
        self.low, self.high = map(float, support)
        first, self.centre, third = np.quantile(draws, [0.25, 0.5, 0.75])
        self.width = third - first
        first, middle, third = self.working(np.array([first, self.centre, third]))
        offsets = (third - first) * np.concatenate([-_TAIL[::-1], [0.0], _TAIL])
        self.breaks = (middle + offsets).clip(-600.0, 600.0)

    @np.errstate(divide="ignore")
    def working(self, x: Real) -> Real:
        x, low, high = np.clip(x, self.low, self.high), self.low, self.high
        if low > -INF:
            return logit((x - low) / (high - low)) if high < INF else np.log(x - low)
        return -np.log(high - x) if high < INF else np.arcsinh((x - self.centre) / self.width)

    def values(self, z: Real) -> tuple[Real, Real]:
        """Return the values, and the logs of their slopes."""
        low, high = self.low, self.high
        if low > -INF and high < INF:
            return low + (high - low) * expit(z), np.log((high - low) * expit(z) * expit(-z))
        if low > -INF or high < INF:
            return (low + np.exp(z), z) if low > -INF else (high - np.exp(-z), -z)
        return self.centre + self.width * np.sinh(z), np.log(self.width * np.cosh(z))

    def pieces(self, lower: float, upper: float) -> list[tuple[float, float]]:
        start, end = self.working(np.array([lower, upper])).clip(*self.breaks[[0, -1]])
        return _cut(start, end, self.breaks)

    def holds(self, x: Real, lower: float, upper: float) -> Real:
        return (lower <= x) & (x < upper)


def _cut(start: float, end: float, breaks: Real) -> list[tuple[float, float]]:
    inner = [point for point in breaks.tolist() if start < point < end]
    return list(itertools.pairwise([start, *inner, end])) if start < end else []


def _axes(law: Any, draws: Real) -> list[_Circle | _Line]:
    columns = zip(law._windows(), law._supports(), draws.T, strict=True)
    return [_Circle(window, x) if window else _Line(ends, x) for window, ends, x in columns]


def _by_quadrature(law: Any, function: Function, lower: Real, upper: Real) -> Real:
    draws = law.rvs(_SCOUTS, random_state=np.random.default_rng(0))
    axes = _axes(law, draws)
    sides = [
        list(itertools.product(*(a.pieces(*ends) for a, *ends in zip(axes, *box, strict=True))))
        for box in zip(lower.tolist(), upper.tolist(), strict=True)
    ]
    owners = np.repeat(np.arange(len(sides)), [len(cells) for cells in sides])
    cells = np.reshape([cell for own in sides for cell in own], (-1, law.dim, 2))

    def integrand(working: Real) -> Real:
        columns, slopes = zip(
            *(a.values(z) for a, z in zip(axes, working, strict=True)), strict=True
        )
        points = np.transpose(columns)
        density = np.exp(law.logpdf(points) + sum(slopes))
        # Where there is no density the function may overflow, and a pole on an end has no mass.
        counted = (density > 0.0) & (density < INF)
        points = np.where(counted[:, None], points, draws[0])
        return function(points) * np.where(counted, density, 0.0)

    if not len(cells):
        return np.zeros((len(function(draws)), len(lower)))
    found = integrate_cells(integrand, cells, owners, len(lower))
    doubt = found.errors
    for j, axis in enumerate(axes):
        if isinstance(axis, _Line):
            outermost = (found.cells[:, j, 0] == axis.breaks[0]) | (
                found.cells[:, j, 1] == axis.breaks[-1]
            )
            doubt = np.maximum(doubt, found.share_in(outermost))
    seen = _in_boxes(axes, draws, lower, upper).sum(axis=1)
    # Draws show whether the nodes have missed a narrow ridge.
    expected = _SCOUTS * found.integrals[0]
    if np.any(doubt > _DOUBTFUL) or np.any(seen > expected + 6.0 * np.sqrt(expected) + 6.0):
        warnings.warn(
            "the expectation did not settle: it may be infinite, or the function or the law too "
            "rough; give a box, or average over draws from rvs",
            IntegrationWarning,
            stacklevel=5,
        )
    return found.integrals


def _in_boxes(axes: list[_Circle | _Line], draws: Real, lower: Real, upper: Real) -> Real:
    inside = np.ones((len(lower), len(draws)), dtype=bool)
    for box, j in zip(*((lower > -INF) | (upper < INF)).nonzero(), strict=True):
        inside[box] &= axes[j].holds(draws[:, j], lower[box, j].item(), upper[box, j].item())
    return inside


def _by_draws(law: Any, function: Function, lower: Real, upper: Real) -> Real:
    rng, total, axes = np.random.default_rng(0), 0.0, None
    count = min(_DRAWS, 16 * _DRAWS // law.dim)
    batches = -(-count // _DRAWS_AT_ONCE)
    for _ in range(batches):
        draws = law.rvs(_DRAWS_AT_ONCE, random_state=rng)
        axes = axes or _axes(law, draws)
        total = total + function(draws) @ _in_boxes(axes, draws, lower, upper).T
    return total / (batches * _DRAWS_AT_ONCE)


class Expectations:
    """The method `expect` of a frozen law of several components."""

    def _quadrature(self: Any, function: Function, lower: Real, upper: Real) -> Real:
        """Integrate each row of ``function(points)`` against the law, a column for each box."""
        return _by_quadrature(self, function, lower, upper)

    def expect(
        self: Any,
        func: Integrand,
        lb: OptionalArray = None,
        ub: OptionalArray = None,
        *,
        conditional: bool = False,
    ) -> np.float64:
        """Return the expectation of a function of the components, over a box or over many.

        Up to three components it is found by adaptive quadrature, to about 1e-7 of the mean of
        ``abs(func)`` for two and 1e-5 for three, and far better if `func` is smooth. For more, or
        with a sphere, it is the mean over a million seeded draws (fewer beyond 16 components); if
        `func` needs only a few of them, take their `marginal` first.

        Parameters
        ----------
        func : callable
            It takes points of shape (n, dim), with angles in the window, and returns n numbers, or
            an array with n rows.
        lb, ub : array_like, optional
            The corners of a box, as for `prob`, with the components on the last axis. An infinite
            end is no bound. Give a narrow range as a box, since quadrature may miss its indicator.
        conditional : bool, optional
            Whether to divide by the box's probability, which gives the mean within it.

        Returns
        -------
        float or ndarray
            With the axes of the boxes, and then any of `func`.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> wind = sc.abe_ley.on(0, 360)(240, 1.0, 0.3, 2.0, 6.0)
        >>> lb, ub = [[180, 0], [0, 0]], [[360, np.inf], [180, np.inf]]
        >>> wind.expect(lambda x: x[:, 1], lb, ub, conditional=True).round(1)
        array([8.7, 4.7])
        """
        if not callable(func):
            raise TypeError(f"func must be a function of points, not {func!r}")
        lower, upper = np.broadcast_arrays(
            np.full(self.dim, -INF) if lb is None else self._points(lb, "lb").astype(float),
            np.full(self.dim, INF) if ub is None else self._points(ub, "ub").astype(float),
        )
        boxes, lower, upper = lower.shape[:-1], *(x.reshape(-1, self.dim) for x in (lower, upper))
        if np.isnan(lower).any() or np.isnan(upper).any() or len(lower) > _MAX_BOXES:
            raise ValueError(
                f"lb and ub must give at most {_MAX_BOXES:,} boxes and hold no NaN, but they give "
                f"{len(lower):,}; an infinite end is no bound"
            )
        trial = self.rvs(self.dim + 5, random_state=np.random.default_rng(0))
        example = np.asarray(func(trial))
        if example.ndim and len(example) != len(trial):
            raise ValueError(
                f"func must return one value for each row of its points, but for shape "
                f"{trial.shape} it gave {example.shape}; write x[:, 1] for the second component"
            )

        def with_mass(points: Real) -> Real:
            values = np.broadcast_to(func(points), (len(points), *example.shape[1:]))
            return np.vstack([np.ones(len(points)), values.reshape(len(points), -1).T])

        with np.errstate(all="ignore"):
            drawn = self.dim > MAX_DIMENSIONS or spheres_in(self._windows())
            method = partial(_by_draws, self) if drawn else self._quadrature
            mass, *values = method(with_mass, lower, upper)
            found = np.divide(values, np.where(mass != 0.0, mass, NAN) if conditional else 1.0)
        return found.T.reshape((*boxes, *example.shape[1:]))[()]
