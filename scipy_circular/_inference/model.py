"""A family fitted to data: all that estimates, intervals and tests see."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.stats import CensoredData, FitError

from .._circle.from_scipy import from_scipy
from .._core.data.dataset import Data, count_columns, read, shape_of
from .._core.elementwise import NAN, Real
from .._core.numerics.bulk import prominence
from .._core.parametrisation import Chart
from .._core.scipy_private import censored_parts
from .._core.specification import Residuals, Specification
from .._core.window import Window
from .._models.regression.specification import RegressionSpecification
from .._models.series import Series, series_table
from .dependence.design import Design, Spread, Terms
from .dependence.order import features
from .simulation import Simulator

_SCORE_STEP = 1e-6
# With more parameters, the scores of all rows take too long for a summary or a check.
MAX_SCORES = 150
_IF_NOT_COUNTS = "if they are not counts, pass weighting='relative'"
# The options that say how to read the rows, and not how to fit them.
ROW_OPTIONS = ("weights", "nan_policy", "dependence", "groups", "weighting")


def specify(family: Any, data: Any, args: Sequence[Any], options: dict[str, Any]) -> Specification:
    """Settle a family's options, and check that it has as many components as the data."""
    family = from_scipy(family)
    if not hasattr(family, "_specify"):
        raise TypeError(
            "family must be a distribution of scipy_circular, such as scipy_circular.vonmises, "
            f"not a {type(family).__module__}.{type(family).__name__}; the calls are "
            "estimate(family, data) and compare(data, families)"
        )
    if options.pop("axis", None) is not None:
        raise ValueError("only estimate takes an axis; pass one sample at a time")
    if "X" in options:
        specification: Specification = RegressionSpecification(family, *args, **options)
    else:
        specification = family._specify(count_columns(data), *args, **options)
    shape = shape_of(data) if hasattr(data, "shape") or isinstance(data, Sequence) else ()
    if len(specification.windows) == 1 and sum(n > 1 for n in shape) > 1:
        raise ValueError(
            f"{family!r} is a law of one angle, but the data have shape {shape}; "
            "pass one column, ravel them to pool them, or use a family on the torus"
        )
    return specification


def fit_model(
    family: Any,
    data: Any,
    args: Sequence[Any],
    resolution: Any,
    options: dict[str, Any],
    always_round: bool = False,
    law: Any = None,
    ranked: bool = False,
) -> Model:
    reading, options = split_options(options)
    specification = specify(family, data, args, options)
    specification = specification.for_ranking() if ranked else specification
    windows, is_copula = specification.windows, specification.is_copula
    if specification.is_series:
        reading.setdefault("nan_policy", "omit")
    design = read_design(data, windows, is_copula, specification.speed, 4, **reading)
    rows = design.rows.rounded(resolution, always=always_round or specification.needs_cells)
    if specification.is_series:
        table = series_table(data, design.rows, specification.speed, whole_rows=ranked)
        rows, design = in_series(table, rows, resolution, reading)
    return Model(specification, specification.arranged(design.rows, rows), law, design)


def in_series(
    table: Real, like: Data, resolution: Any, reading: dict[str, Any]
) -> tuple[Series, Design]:
    """Return all the rows in time order, rounded `like` the complete ones, and their design."""
    groups = reading.get("groups")
    series = Series.of(table, like, groups, resolution)
    filled = np.where(np.isnan(series.values), like.values[0], series.values)
    rows = Data(filled, like.windows, kept=series.kept)
    return series, Design(rows, reading.get("dependence", "auto"), groups)


def split_options(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options of `read_design`, and those of the family's fit."""
    reading = {name: options[name] for name in ROW_OPTIONS if name in options}
    return reading, {name: value for name, value in options.items() if name not in reading}


def read_design(
    data: Any,
    windows: Sequence[Window | None],
    copula: bool,
    speed: int | None,
    stacklevel: int,
    weights: Any = None,
    nan_policy: str = "raise",
    dependence: str = "auto",
    groups: Any = None,
    weighting: str = "auto",
) -> Design:
    regrouped = (
        isinstance(data, CensoredData) and sum(map(bool, map(len, censored_parts(data)))) > 1
    )
    if regrouped and groups is not None:
        raise ValueError(
            "CensoredData regroups mixed kinds of observation, so groups cannot be matched to "
            "them; give every observation as an interval of positive width"
        )
    rows = read(data, windows, weights, nan_policy, stacklevel, copula, weighting, speed)
    return Design(rows, dependence, groups)


def _warn_of_reused_data(law: Any, data: Data) -> None:
    """A marginal that was made from its own column has parameters that nothing counts."""
    for j, marginal in enumerate(getattr(law, "marginals", ())):
        if hasattr(marginal, "_is_made_from") and marginal._is_made_from(
            Data(data.values[:, j : j + 1], data.windows[j : j + 1], data.weights)
        ):
            warnings.warn(
                f"marginal {j}, {marginal!r}, was made from these same data but counts as known, "
                "so the likelihood, the AIC and the intervals are too good. Compare only models "
                "that share it, or use held-out rows",
                UserWarning,
                stacklevel=5,
            )
            return


class Model:
    """A log-likelihood that is a sum over rows, its fit, simulation and uniform residuals.

    Attributes
    ----------
    law
        The fitted law. It is found unless it is given.
    fitted
        Its estimated numbers. A point is a row of other values for them.
    design
        The rows in the caller's order, and what their uncertainty must allow for.
    """

    def __init__(
        self,
        specification: Specification,
        data: Data,
        law: Any = None,
        design: Design | None = None,
    ) -> None:
        self.specification, self.data, self.size = specification, data, data.size
        self.design = design or Design(data, "none")
        if specification.is_conditional:
            self.design = self.design.for_model(self._all_scores, specification.is_series)
        self.law = specification.fit(data) if law is None else law
        self.fitted = specification.parametrise(self.law)
        self._charts: dict[tuple[int, ...], Chart] = {}
        free = self.fitted.free_count
        if data.weights is not None and not data.spoiled and self.size < max(free, 1):
            raise ValueError(
                f"these weights are worth {self.size:.3g} observations, too few for {free} "
                f"parameters; {'add data' if data.relative else _IF_NOT_COUNTS}"
            )
        _warn_of_reused_data(self.law, data)
        self.likelihood = self.law._likelihood(data)
        self.likelihood.refine(self.law)
        self.loglik: float = NAN if data.spoiled else self.likelihood.total(self.law)

    def named(self, law: Any) -> Any:
        """Give a joint law the names of the data's columns."""
        names = self.data.names
        return law.named(names) if names and hasattr(law, "named") else law

    def log_likelihood(self, points: Real) -> Real:
        """Return it for each point; -inf for an invalid one."""
        return self.likelihood.at(self.fitted, points)

    def chart(self, index: int = 0) -> Chart:
        """Return the log-likelihood on working scales, with this number among its axes."""
        key = tuple(self.fitted.axes_with(index))
        if key not in self._charts:
            allows = self.likelihood.constraint(self.fitted)
            self._charts[key] = Chart(self.fitted, self.log_likelihood, index, allows)
        return self._charts[key]

    @np.errstate(all="ignore")
    def scores(self, data: Data) -> Real:
        """Return the slope of each row's term along each axis of ``chart()``; 0 at a constraint."""
        likelihood = self.law._likelihood(data)
        likelihood.order = self.likelihood.order
        scores = np.zeros((len(self._neighbours), len(data.values)))
        for slopes, (up, down, length) in zip(scores, self._neighbours, strict=True):
            if up is not down:
                slopes[:] = (likelihood.terms(up) - likelihood.terms(down)) / length
        return np.where(np.isfinite(scores), scores, 0.0)

    @cached_property
    def _neighbours(self) -> list[tuple[Any, Any, float]]:
        """For each axis, the laws a short step up and down it, and how far apart they are."""
        chart, found = self.chart(), []
        for step in np.diag([_SCORE_STEP * scale.reach for scale in chart.scales]):
            ends, laws = chart.inside(chart.top + np.outer([1.0, -1.0], step)), []
            for end, values in zip(ends, chart.natural(ends), strict=True):
                try:
                    laws.append(self.fitted.law_at(values))
                except ValueError:
                    laws.append(self.law)
                    end[:] = chart.top
            found.append((laws[0], laws[1], float(np.sum(ends[0] - ends[1]))))
        return found

    def _all_scores(self) -> Real:
        return self.scores(self.data)

    # Uncertainty.

    @cached_property
    def plain_covariance(self) -> Real:
        """That of counted, independent rows on the axes of ``chart()``; None if there is none."""
        return self.specification.covariance(self.chart(), self.data)

    def working_covariance(self) -> Real:
        """Return the covariance on the axes of ``chart()``, or None if only resampling gives it."""
        if self.design.is_plain or self.plain_covariance is None:
            return self.plain_covariance
        spread, bread = self._sandwich
        found = bread @ spread.covariance @ bread.T + 0.0 * self.plain_covariance  # NaN stays.
        if spread.is_rough:
            found += np.diag(np.fmax((self.plain_covariance - found).diagonal(), 0.0))
        return found

    @cached_property
    @np.errstate(all="ignore")
    def _sandwich(self) -> tuple[Spread, Real]:
        """The spread of the sums that the fit sets to zero, and their map to the estimates."""
        plain = self.plain_covariance
        if plain is not None and (moves := self.specification.influence(self.chart(), self.data)):
            return self.design.spread(self.by_row(moves)), np.eye(len(plain))
        spread = self.design.spread(self.by_row(self.scores))
        return spread, None if plain is None else np.nan_to_num(plain)

    def by_row(self, function: Callable[[Data], Real], like: Data | None = None) -> Terms:
        """Return a function's terms for the design's rows, which are rounded `like` the data."""
        like, rows = like or self.data, self.design.rows
        if self.specification.is_conditional:
            return function(like)
        if like.half_widths is None or like.censored:
            return lambda index: function(rows.rows(index))
        values, places = _distinct(rows.values)
        terms = function(replace(like, values=values, weights=None).as_cells())
        return lambda index: terms[:, places[index]]

    @property
    def freedoms(self) -> Real:
        """The degrees of freedom of each estimated number's standard error."""
        plain = max(self.size - self.fitted.free_count + 1.0, 1.0)
        found = np.full(len(self.fitted.values), plain)
        if not self.design.is_plain:
            spread = self._sandwich[0]
            found[:], found[self.chart().axes] = spread.freedom, spread.freedoms
        return np.minimum(found, plain)

    @cached_property
    def design_effect(self) -> float:
        """The factor by which dependence and relative weights raise the variances, on average."""
        if self.design.is_plain:
            return 1.0
        if 0 < self.fitted.free_count <= MAX_SCORES and self._sandwich[0].plain.any():
            return self._sandwich[0].design_effect
        return self.design.spread(features(self.design.rows)).design_effect

    @cached_property
    @np.errstate(all="ignore")
    def widening(self) -> Real:
        """For each estimated number, its standard error over that of counted, independent rows."""
        ratios = np.ones(len(self.fitted.values))
        if self.design.is_plain:
            return ratios
        # A number on a boundary has no error, and takes the ratio of its score.
        spread, ratios[:] = self._sandwich[0], NAN
        ratios[self.chart().axes] = spread.covariance.diagonal() / spread.plain
        if self.plain_covariance is not None:
            pair = self.working_covariance(), self.plain_covariance
            own = np.divide(*(self.natural_covariance(x).diagonal() for x in pair))
            ratios = np.where(own > 0.0, own, ratios)
        return np.sqrt(np.where(ratios > 0.0, ratios, self.design_effect))

    @np.errstate(all="ignore")
    def natural_covariance(self, working: Real) -> Real:
        """Carry a covariance from the axes of ``chart()`` to all the estimated numbers."""
        chart = self.chart()
        known = ~np.isnan(np.diag(working))
        lengths = 1e-4 * np.sqrt(np.diag(working)).clip(max=1.0)
        # Very large weights make a standard error smaller than the rounding of the estimate.
        steps = np.diag(np.maximum(lengths, 1e-9 * abs(chart.top)))[known]
        # A step stops at a bound, which may be nearer than that.
        up, down = chart.inside(chart.top + steps), chart.inside(chart.top - steps)
        change = chart.natural(up) - chart.natural(down)
        slopes = np.where(np.isnan(change), 0.0, change) / (up - down).sum(axis=1)[:, None]
        covariance = slopes.T @ working[np.ix_(known, known)] @ slopes
        unknown = np.array(chart.axes)[~known] if known.any() else slice(None)
        covariance[unknown] = covariance[:, unknown] = NAN
        return covariance

    @cached_property
    @np.errstate(all="ignore")
    def prominence(self) -> float:
        """The deviance by which the fit stands too far above the bulk of the likelihood."""
        chart = self.chart()
        rough = Chart(self.fitted, partial(self.likelihood.roughly_at, self.fitted))
        return prominence(chart.surface, rough.height)

    # Resampling.

    @cached_property
    def simulator(self) -> Simulator:
        return Simulator(self.law, self.data)

    @property
    def cost(self) -> int:
        """The work of one resample, as the size of a sample on the circle that takes as long."""
        return self.specification.cost(self.simulator.rows)

    def refits(self, rng: np.random.Generator, count: int) -> Real:
        """Return the estimated values for samples from the fitted law; NaN where there are none."""
        return self.specification.refits(self.fitted, self.simulator(rng, count))

    def residuals(self) -> Residuals:
        """Return the data's residuals, found just as those of the resamples are."""
        rng = np.random.default_rng(0)
        if self.data.half_widths is None and self.specification.is_tested_as_fitted:
            return self.law._residuals(self.data, rng)
        sample = self.data.in_order().as_batch()
        for found in self.specification.refitted_residuals(self.law, self.data, sample, rng):
            return found
        raise FitError("the data have no estimate of the kind that a test needs; add data")

    def null_residuals(self, rng: np.random.Generator, count: int) -> Iterator[Residuals]:
        """Yield those of samples from the fitted law, each under its own fit."""
        samples = self.simulator(rng, count)
        return self.specification.refitted_residuals(self.law, self.data, samples, rng)


def _distinct(values: Real) -> tuple[Real, Real]:
    """Return the distinct rows, and each row's place among them."""
    places = np.zeros(len(values), np.intp)
    for column in values.T:
        levels = np.unique(column)
        places = places * len(levels) + levels.searchsorted(column)
        if places.max() >= len(values):
            places = np.unique(places, return_inverse=True)[1]
    members = np.full(len(values), -1)
    members[places] = np.arange(len(values))
    used = members >= 0
    return values[members[used]], (used.cumsum() - 1)[places]
