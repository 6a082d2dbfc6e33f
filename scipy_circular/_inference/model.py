"""A family fitted to data: all that estimates, intervals and tests see."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import FitError

from .._circle.from_scipy import from_scipy
from .._core.data.dataset import Data, count_columns, read, shape_of
from .._core.elementwise import NAN, Real
from .._core.parametrisation import Chart
from .._core.specification import Residuals, Specification
from .simulation import Simulator

_SCORE_STEP = 1e-6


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
    specification: Specification = family._specify(count_columns(data), *args, **options)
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
) -> "Model":
    options = dict(options)
    weights, nan_policy = options.pop("weights", None), options.pop("nan_policy", "raise")
    specification = specify(family, data, args, options)
    specification = specification.for_ranking() if ranked else specification
    windows, is_copula = specification.windows, specification.is_copula
    rows = read(data, windows, weights, nan_policy, 3, is_copula, speed=specification.speed)
    return Model(specification, rows.rounded(resolution, always=always_round), law)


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
    """A log-likelihood of independent rows, its fit, simulation and uniform residuals.

    Attributes
    ----------
    law
        The fitted law. It is found unless it is given.
    fitted
        Its estimated numbers. A point is a row of other values for them.
    """

    def __init__(self, specification: Specification, data: Data, law: Any = None) -> None:
        self.specification, self.data, self.size = specification, data, data.size
        self.law = specification.fit(data) if law is None else law
        self.fitted = specification.parametrise(self.law)
        self._charts: dict[tuple[int, ...], Chart] = {}
        free = self.fitted.free_count
        if data.weights is not None and not data.spoiled and self.size < max(free, 1):
            raise ValueError(
                f"weights count observations, and these add up to {self.size:g}, too few for "
                f"{free} parameters; scale them to add up to the size of the sample"
            )
        _warn_of_reused_data(self.law, data)
        self.likelihood = self.law._likelihood(data)
        self.likelihood.refine(self.law)
        self.loglik: float = NAN if data.spoiled else self.likelihood.total(self.law)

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

    def working_covariance(self) -> Real:
        """Return the covariance on the axes of ``chart()``, or None if only resampling gives it."""
        return self.specification.covariance(self.chart(), self.data)

    def steer(self, axis: int, point: Real) -> Real:
        return self.specification.steer(self.chart(), self.data, axis, point)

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
            return self.law._residuals(self.data, rng)  # type: ignore[no-any-return]
        sample = self.data.in_order().as_batch()
        for found in self.specification.refitted_residuals(self.law, self.data, sample, rng):
            return found
        raise FitError("the data have no estimate of the kind that a test needs; add data")

    def null_residuals(self, rng: np.random.Generator, count: int) -> Iterator[Residuals]:
        """Yield those of samples from the fitted law, each under its own fit."""
        samples = self.simulator(rng, count)
        return self.specification.refitted_residuals(self.law, self.data, samples, rng)
