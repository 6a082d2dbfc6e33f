"""A circular family fitted to data."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import FitError

from .._circle.base import rv_circular
from .._circle.fitting.fitter import Fitter
from .._circle.fitting.options import fixed_parameters
from .._circle.fitting.search import mean_log_likelihood
from .._circle.frozen import rv_circular_frozen
from .._circle.law import in_radians
from .._core import scales
from .._core.checks import check_choice
from .._core.data.grid import Grid, checked_resolution, find_step, tally
from .._core.data.observations import Observations
from .._core.elementwise import INF, NAN, Real
from .._core.records import record
from . import probing
from .model import Model
from .tests.distances import Statistic
from .transform import turns

_METHODS = ("MLE", "MM")
# The likelihood's ridge forks within an interval only for so few angles, or if the direction's
# standard error in radians is well above this. In simulations, it was never below 0.8.
_FEW, _VAGUE = 20, 0.25


class CircleModel(Model):
    """`fixed` and `fitted` hold the shapes and then `loc`; the first has None for a free one."""

    angles: Real
    half_widths: Real

    def __init__(
        self,
        family: rv_circular | rv_circular_frozen,
        data: Any,
        guesses: tuple[Any, ...],
        resolution: Any,
        *,
        method: str = "MLE",
        weights: Any = None,
        nan_policy: str = "raise",
        **options: Any,
    ) -> None:
        if str(method).upper() not in _METHODS:
            check_choice("method", method, _METHODS)
        self.by_moments = method.upper() == "MM"
        self.title = repr(family)
        self._fix(family, guesses, options)
        self.free = [i for i, value in enumerate(self.fixed) if value is None]
        self.free_count = len(self.free)
        self.is_maximum = not self.by_moments or not self.free
        self.polar = self.has_formulas and self.free_count == 2
        self.batch = 500 if self.has_formulas else 10
        names = [*self.family._shape_names, "loc", "scale"]
        self.labels = [names[i] for i in self.free]

        observed = Observations(data, self.window, weights, None, nan_policy)
        observed.warn_if_degrees(stacklevel=4)
        self.spoiled = bool(observed.spoiled[0])
        self._keep(observed, resolution)
        if self.weights is not None:
            observed = self._rows(self.angles, self.weights, self.half_widths)
        observed.angles = self.angles[None]  # The caller may change the original later.
        self._observed = observed
        self.fitted = np.array(self._fit(guesses), dtype=float)
        self.values = self.fitted[self.free]
        self.params = record(names, [*self.fitted, self.scale])
        self.dist = self.family(*self.params)
        # A user's family searches from its guesses, and for a resample the fit is the best one.
        self.guesses = () if self.has_formulas else tuple(self.fitted[:-1])

    def _fix(self, family: Any, guesses: tuple[Any, ...], options: dict[str, Any]) -> None:
        shapes: list[Any]
        if isinstance(family, rv_circular_frozen):
            *shapes, loc, scale = family._parameters()
            if guesses or options or any(map(np.ndim, (*shapes, loc, scale))):
                raise ValueError(
                    f"the frozen law {family!r} must have scalar parameters, and takes no options "
                    "of fit; pass its family to estimate some of them"
                )
            family = family.dist
        else:
            shapes, loc, scale = fixed_parameters(family._shape_names, guesses, options)
        self.family, self.scale = family, 1.0 if scale is None else scale
        family._require_valid_fixed(shapes, loc or 0.0, self.scale)
        self.window = family._window if self.scale == 1.0 else family._window.scaled(self.scale)
        self.periods = (self.window.period,)
        self.has_formulas = isinstance(family._law, type)
        known = self.has_formulas and None not in shapes
        if loc is None and known and self._law(shapes).spread == INF:
            loc = 0.0  # A uniform law has no direction to estimate.
        self.fixed = [*shapes, loc]

    def _law(self, shapes: Sequence[Real]) -> Any:
        law = self.family._law
        return law(*in_radians(law, self.family._window, shapes))

    def _keep(self, observed: Observations, resolution: Any) -> None:
        """Keep the observations that count; rounded ones as distinct cells with their counts."""
        if not observed.counts[0] and not self.spoiled:
            raise ValueError("every angle is masked, omitted or weightless; pass at least one")
        kept = slice(None) if observed.weights is None or self.spoiled else observed.weights[0] > 0
        self.angles, self.weights, self.half_widths = (
            None if values is None else values[0, kept].copy()
            for values in (observed.angles, observed.weights, observed.half_widths)
        )
        self.size = len(self.angles) if self.weights is None else float(self.weights.sum())
        if not self.spoiled:
            self.check_size()
        self.censored = self.half_widths is not None
        self.grid = None
        if resolution is not None and self.censored:
            raise ValueError(
                "censored data take no resolution and no test of fit; pass rounded angles as "
                "they are, with resolution="
            )
        if isinstance(resolution, str) and resolution == "auto":
            resolution = find_step(self.angles, self.window.period)
        if resolution is not None and (step := checked_resolution(resolution, self.window.period)):
            self.grid = Grid.through(self.angles, step, self.window)
            self.angles, places = np.unique(self.angles, return_inverse=True)
            self.weights = np.bincount(places, self.weights).astype(float)
            self.half_widths = np.full(len(self.angles), 0.5 * step)
        if self.by_moments and self.censored:
            raise ValueError("method='MM' cannot fit censored data; use method='MLE'")

    def _rows(self, angles: Real, weights: Real, half_widths: Real) -> Observations:
        rows = Observations(angles, self.window, weights, axis=-1)
        if half_widths is not None:
            rows.half_widths = np.broadcast_to(half_widths, rows.angles.shape)
        return rows

    def _fitter(self, guesses: tuple[Any, ...]) -> Fitter:
        *shapes, loc = self.fixed
        return Fitter(self.family._law, self.family._window, self.by_moments, shapes, loc, guesses)

    def _fit(self, guesses: tuple[Any, ...]) -> Sequence[Any]:
        if self.spoiled or not self.free:
            return [NAN if value is None else value for value in self.fixed]
        try:
            return self._fitter(guesses).fit_one(self._observed)
        except FitError as error:
            advice = str(error).replace("their intervals as CensoredData", "resolution=")
            raise FitError(advice) from None

    @property
    def resolution(self) -> float | None:
        return None if self.grid is None else self.grid.step

    @property
    def terms(self) -> int:
        return len(self.angles)

    def exact_columns(self) -> list[Real]:
        return [self.angles] if self.half_widths is None and self.free else []

    @cached_property
    def scales(self) -> Sequence[scales.Scale]:
        every = probing.of_shapes(self.family, self.fitted[:-1].tolist())
        every.append(probing.direction(self.window.period))
        return [every[i] for i in self.free]

    @cached_property
    @np.errstate(all="ignore")
    def loglik(self) -> float:
        if self.spoiled or self.half_widths is not None:
            return float(self.log_likelihood(self.values[None])[0])
        terms = self.dist.logpdf(self.angles)
        return float(np.add.reduce(terms if self.weights is None else terms * self.weights))

    @cached_property
    def _about_fit(self) -> tuple[Any, float]:
        """The sample, from the fitted direction, and what the unit adds to its log-likelihood."""
        sample = self._observed.sample([0], self.fitted[-1])
        exact = self.size
        if self.half_widths is not None:
            exact = np.sum(
                (self.half_widths == 0.0) * (1.0 if self.weights is None else self.weights)
            )
        return sample, exact * np.log(self.window.radians_per_unit)

    def log_likelihood(self, points: Real) -> Real:
        if self.spoiled:
            return np.full(len(points), NAN)
        columns = self.fitted.tolist()
        for i, column in zip(self.free, points.T, strict=True):
            columns[i] = np.ascontiguousarray(column)
        *shapes, loc = columns
        valid = self.family._law.valid(*shapes)
        if not np.all(valid):
            heights = np.full(len(points), -INF)
            if np.any(valid):
                heights[valid] = self.log_likelihood(points[valid])
            return heights
        sample, unit_term = self._about_fit
        zeros = np.zeros(len(points), dtype=np.intp)
        directions = self.window.to_radians(loc - self.fitted[-1]) + zeros
        mean = mean_log_likelihood(self._law(shapes), sample, zeros, directions)
        return self.size * mean + unit_term

    def steer(self, axis: int, point: Real) -> Real:
        if not (self.polar and axis == 0 and point[0] > self.chart().top[0]):
            return point
        surface = self.chart().surface
        if self.size > _FEW and self.window.to_radians(surface.covariance[1, 1] ** 0.5) < _VAGUE:
            return point
        # A law narrower than the fit can settle on any cluster of the sample.
        shape = float(self.scales[0].natural(point[0]))
        fitter = Fitter(self.family._law, self.family._window, False, [shape], None)
        points = np.array([point, [point[0], fitter.fit_one(self._observed)[-1]]])
        return points[surface.height(points).argmax()]

    def arrange(self, values: Real, fixed: float | None = None) -> Any:
        fields = [np.float64(value if fixed is None else fixed) for value in self.params]
        for i, value in zip(self.free, values, strict=True):
            fields[i] = value
        return record(self.params._fields, fields)

    # Resampling.

    def _draw(self, rng: np.random.Generator, count: int) -> tuple[Real, Real]:
        """Return sorted samples like the data, as rows, with counts if they are rounded."""
        if self.censored:
            raise ValueError("censored data cannot be resampled; use method='profile'")
        angles = self.dist.rvs(size=(count, round(self.size)), random_state=rng)
        if self.grid is not None:
            return tally(self.grid.rounded(angles))
        angles.sort(axis=1)
        return angles, None

    def _refit(self, angles: Real, counts: Real, as_cells: bool) -> Real:
        if not self.free:
            return np.tile(self.fitted, (len(angles), 1))
        half_width = 0.5 * self.grid.step if self.grid and as_cells else None
        return self._fitter(self.guesses).fit_rows(self._rows(angles, counts, half_width))[0].T

    def refits(self, rng: np.random.Generator, count: int) -> Real:
        return self._refit(*self._draw(rng, count), as_cells=True)[:, self.free]

    def _measure(self, statistic: Statistic, angles: Real, counts: Real, fits: Real) -> Real:
        (rows,) = (~np.isnan(fits).any(axis=1)).nonzero()
        if not rows.size:
            return np.empty(0)
        angles, width = angles[rows], angles.shape[1]
        shares = np.full(width, 1.0 / width) if counts is None else counts[rows] / self.size
        edges = angles if self.grid is None else np.hstack(self.grid.edges(angles))
        levels = turns(self.family, self.window, self.scale, fits[rows], edges)
        starts, ends = (levels, levels) if self.grid is None else np.hsplit(levels, 2)
        return statistic(starts, ends, shares, self.size)

    @cached_property
    def _coarse(self) -> bool:
        """Whether a test must refit by the grouped likelihood.

        Where no cell holds much of the law, the plain fit to the cells' centres is as good for a
        test, provided that it is used for the data and the resamples alike.
        """
        if self.grid is None:
            return False
        mode, half = self.dist.mode(), 0.5 * self.grid.step
        heaviest = max(self.dist.prob(mode - half, mode + half), self.weights.max() / self.size)
        return bool(heaviest > 0.3 or self.grid.step > self.window.period / 12.0)

    def discrepancy(self, statistic: Statistic) -> float:
        angles = self.angles.astype(float)
        angles = self.window.wrap(angles) if self.grid is None else self.grid.rounded(angles)
        angles, places = np.unique(angles, return_inverse=True)
        rows = angles[None], np.bincount(places, self.weights)[None]
        fits = self.fitted[None]
        if self.grid is not None and not self._coarse:
            fits = self._refit(*rows, as_cells=False)
        (value,) = self._measure(statistic, *rows, fits)
        return float(value)

    def null_discrepancies(
        self, statistic: Statistic, rng: np.random.Generator, count: int
    ) -> Real:
        rows = self._draw(rng, count)
        return self._measure(statistic, *rows, self._refit(*rows, as_cells=self._coarse))
