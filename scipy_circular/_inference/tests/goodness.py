"""Tests of fit, by a parametric bootstrap."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy.stats import FitError

from ..._core.checks import check_choice
from ..._core.elementwise import NAN, Real
from ..._core.hints import (
    Array,
    Dependence,
    Distribution,
    OptionalArray,
    Progress,
    Resolution,
    Seed,
    Weighting,
)
from ..._core.progress import reporting_to
from ..._core.specification import Residuals
from ..check import waves_of
from ..estimate import Estimate
from ..model import Model, fit_model
from ..resampling import Workers, monte_carlo_pvalue, resample
from .distances import STATISTICS, Statistic

# The power of each statistic that grows as a variance does.
_POWERS = {"watson": 1.0, "kuiper": 2.0}


@dataclass(frozen=True, eq=False)
class GoodnessOfFitResult:
    """The outcome of `goodness_of_fit`. It unpacks as ``statistic, pvalue``."""

    statistic: float
    pvalue: float
    resolution: float | Array | None
    estimate: Estimate = field(repr=False)
    null_distribution: Array = field(repr=False)

    def __iter__(self) -> Iterator[float]:
        return iter((self.statistic, self.pvalue))


def goodness_of_fit(
    family: Distribution,
    data: OptionalArray = None,
    *args: Any,
    statistic: Literal["watson", "kuiper"] = "watson",
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
    n_resamples: int | None = None,
    rng: Seed = None,
    workers: Workers = 1,
    progress: Progress = None,
    **options: Any,
) -> GoodnessOfFitResult:
    """Test whether data come from a family, whatever its parameters and wherever zero is.

    The family is fitted, and then refitted to each of many samples from the fitted law. On the
    torus, the statistic is summed over the angles of the conditional (Rosenblatt) transform and
    over their pairwise sums and differences.

    Parameters
    ----------
    family : distribution or Estimate
        A family, in the data's unit; a frozen law to test as it is; or an estimate, which brings
        its own data and options.
    data : array_like
        Angles in any turn; on the torus, one row for each observation.
    statistic : {"watson", "kuiper"}, optional
        Watson's U² or Kuiper's V.
    resolution : float or "auto", optional
        The step to which the data were rounded, or 0 if they were not. By default it is found
        from the data. The resamples are rounded to the same grid.
    dependence, groups, weighting
        As for `estimate`. The null distribution is widened by what they allow for.
    n_resamples : int, optional
        By default 999 on the circle and 199 on the torus. The smallest possible p-value is
        ``1 / (n_resamples + 1)``.
    rng : int, Generator or RandomState, optional
        The source of randomness. A seed gives the same result for any `workers`.
    workers : int or map-like callable, optional
        A number of processes, -1 for one on each core, or a callable such as ``pool.map``.
    progress, *args, **options
        As for `estimate`. Weights that are counts must be whole.

    Returns
    -------
    GoodnessOfFitResult
        With `statistic`, `pvalue`, the `resolution` that was used (None if there is no grid),
        the `estimate`, and the `null_distribution` of the resamples that have an estimate.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = sc.circcauchy.on(0, 360).rvs(0.7, loc=350, size=300, random_state=1).round(-1)
    >>> result = sc.goodness_of_fit(sc.vonmises.on(0, 360), wind, rng=1)
    >>> print(result.pvalue, result.resolution)
    0.001 10.0
    """
    check_choice("statistic", statistic, STATISTICS)
    law, ranked = None, False
    design = {"dependence": dependence, "groups": groups, "weighting": weighting}
    if isinstance(family, Estimate):
        chosen = groups is not None or (dependence, weighting) != ("auto", "auto")
        if data is not None or args or options or chosen:
            raise TypeError("an estimate brings its own data and options; pass it alone")
        law, (family, data, args, options, ranked) = family.dist, family._call_of_estimate()
        resolution = options.pop("resolution")
    elif data is None:
        raise TypeError("goodness_of_fit takes a family and its data, or else an estimate")
    else:
        options |= design
    model = fit_model(family, data, args, resolution, options, True, law, ranked)
    fit = Estimate(model, family, data, args, options | {"resolution": resolution}, ranked)
    if np.isnan(model.loglik):
        return GoodnessOfFitResult(NAN, NAN, fit.resolution, fit, np.empty(0))
    counts = model.design.rows.counts
    if not model.data.relative and np.any(counts % 1.0):
        raise ValueError(
            f"a test of fit needs whole counts, but one is {counts[counts % 1.0 > 0.0][0]}; "
            "pass weighting='relative' for weights of another kind"
        )
    if model.size < (least := max(fit.n_params // model.data.dim + 2, 2)):
        raise ValueError(f"this test needs at least {least} observations, not {model.size:g}")
    measure = STATISTICS[statistic]
    n_resamples = model.specification.default_resamples if n_resamples is None else n_resamples
    task = partial(_null_distances, model, measure)
    with reporting_to(progress):
        null = resample(task, n_resamples, model.cost, rng, workers, model.specification.batch)
    if len(null) < 0.1 * n_resamples:
        raise FitError(f"only {len(null)} of {n_resamples} resamples have an estimate; add data")
    if not model.design.is_plain:
        null = _widened(null, model, _POWERS[statistic], rng)
    observed = _distances(measure, model.residuals(), model.size).item()
    pvalue = monte_carlo_pvalue(observed, null)
    return GoodnessOfFitResult(np.float64(observed), pvalue, fit.resolution, fit, null)


def _widened(null: Real, model: Model, power: float, rng: Any) -> Real:
    """Turn the distances of independent samples into those under the model's design.

    Watson's U² is the squared length of the sums of waves with amplitudes 1/p. The design changes
    its mean and its number of effective terms, and both are known only to some degrees of freedom.
    """
    waves = waves_of(model, decay=1.0)
    if not waves.can_test:
        return null
    spread, plain = waves.spread(), waves.covariance
    squares = null**power
    dimension = plain.trace() ** 2 / np.vdot(plain, plain)
    shape = (squares / squares.mean()) ** (dimension / spread.dimension) ** 0.5
    mean = squares.mean() * spread.covariance.trace() / (model.size * plain.trace())
    freedom = spread.dimension * spread.freedom
    source = rng if isinstance(rng, np.random.RandomState) else np.random.default_rng(rng)
    errors = source.chisquare(freedom, len(null)) / freedom
    return (mean * shape / (shape.mean() * errors)) ** (1.0 / power)


def _distances(measure: Statistic, residuals: Residuals, size: float) -> Real:
    """Return each sample's distance from the uniform law, summed over its functions."""
    return measure(*residuals, size).sum(axis=1)


def _null_distances(model: Model, measure: Statistic, rng: np.random.Generator, count: int) -> Real:
    found = (_distances(measure, part, model.size) for part in model.null_residuals(rng, count))
    return np.concatenate([np.empty(0), *found])
