"""Confidence intervals, found on each parameter's working scale."""

import math
from functools import lru_cache, partial
from itertools import groupby
from typing import Any

import numpy as np
from scipy.special import chndtr, i0e, ndtri, stdtrit
from scipy.stats import FitError

from .._core.elementwise import INF, NAN, Real, remainder
from .._core.numerics.profile import Profile
from .._core.numerics.roots import converge
from .model import Model
from .poles import pole_intervals
from .resampling import Workers, resample

# A profile's cost grows as the cube of the number of parameters.
MAX_PROFILED = 12
# This many standard errors from the uniform law, the boundary no longer tells.
_FAR_FROM_UNIFORM = 40.0
_RUNAWAY = 100.0
# A walk that went so far found no end.
_ENDLESS = 1e60


def student(model: Model, level: float) -> Real:
    """Return how many standard errors each estimated number's interval reaches."""
    return -stdtrit(model.freedoms, 0.5 * (1.0 - level))


def _cutoffs(model: Model, level: float) -> Real:
    """Return the root deviance at each interval's end.

    It is exact for a normal mean at any size, and larger where the fit may be high by chance.
    """
    t = student(model, level) * model.widening
    freedom = max(model.size - model.fitted.free_count + 1.0, 1.0)
    deviances = model.size * np.log1p(t * t / freedom)
    if model.design.is_plain:
        deviances *= model.specification.deviance_factors(model.chart(), model.data)
    if model.specification.is_rugged(model.data):
        # Both allow for a small sample, so the larger allowance serves.
        normal = (ndtri(0.5 * (1.0 - level)) * model.widening) ** 2
        deviances = np.fmax(deviances, normal + model.prominence)
        if model.chart().surface.is_at_infinity:
            # The data then lack a tail, and bound the shapes as a count of zero bounds a rate.
            shapes = np.array([not scale.period for scale in model.fitted.scales])
            deviances = np.fmax(deviances, -2.0 * math.log1p(-level) * shapes)
    return np.sqrt(deviances)


@lru_cache(maxsize=64)
def _rice_factor(level: float, signal: float) -> float:
    """Return how much the cutoff changes for a concentration near the uniform law.

    There the estimate is the length of a normal vector whose mean is `signal` errors from zero.
    """
    if signal > _FAR_FROM_UNIFORM:
        return 1.0

    def step(reach: float) -> tuple[float, float]:
        radii = np.array([max(signal - reach, 0.0), signal + reach])
        inner, outer = chndtr(radii * radii, 2, signal * signal).tolist()
        slope = math.exp(-0.5 * reach * reach) * float(radii @ i0e(radii * signal))  # Rice's law.
        change = (level - outer + inner) / slope
        return min(max(reach + change, 0.5 * reach), reach + 1.0), change

    normal = -float(ndtri(0.5 * (1.0 - level)))
    return float(converge(step, normal, 1e-4)) / normal


def profile(model: Model, level: float) -> Real:
    if not model.specification.has_profile or model.fitted.free_count > MAX_PROFILED:
        raise ValueError(
            f"a profile needs a maximum-likelihood fit in one stage, of at most 3 angles and "
            f"{MAX_PROFILED} free parameters, and no sphere; leave method out, or use "
            "method='bootstrap'"
        )
    cutoffs: list[float] = _cutoffs(model, level).tolist()

    def cutoff(numbers: list[int], axis: int, value: float) -> float:
        if model.fitted.polar and axis == 0:
            signal = value * math.sqrt(2.0 * model.size) / model.widening.item(0)
            return cutoffs[0] * _rice_factor(level, signal)
        return cutoffs[numbers[axis]]

    rugged = model.specification.is_rugged(model.data)
    ends = np.empty((len(model.fitted.values), 2))
    for chart, group in groupby(range(len(ends)), model.chart):
        indices = list(group)
        axes = list(map(chart.axes.index, indices))
        forks = partial(model.specification.forks, chart, model.data)
        ends[indices] = Profile(chart.surface, partial(cutoff, chart.axes), forks, rugged).ends(
            axes
        )
    ends = _natural(model, ends)
    rivals = model.specification.rivals(
        model.log_likelihood, model.loglik - 0.5 * max(cutoffs) ** 2
    )
    reached = np.vstack([ends.T, *rivals])
    return np.c_[reached.min(axis=0), reached.max(axis=0)]


def wald(model: Model, level: float, errors: Real) -> Real:
    """Return intervals from standard errors, which are on the parameters' own scales."""
    centres = _working(model, model.fitted.values)
    slopes = np.diff(
        _working(model, model.fitted.values + 1e-3 * np.outer([-1, 1], errors)), axis=0
    )[0]
    freedoms = np.fmin(model.freedoms, model.specification.most_freedoms(model.fitted, model.size))
    reach = -stdtrit(freedoms, 0.5 * (1.0 - level)) * abs(slopes) / 2e-3
    ends = _natural(model, centres[:, None] + np.outer(reach, [-1.0, 1.0]))
    return _with_poles(model, level, errors, ends)


def _with_poles(model: Model, level: float, errors: Real, ends: Real) -> Real:
    """Put in the intervals of each unit vector and its concentration."""
    fitted, widen = model.fitted, student(model, level) / ndtri(0.5 * (1.0 + level))
    for group in fitted.balls.values():
        shape, widest = fitted.parameters[group[-1]], float(widen[group].max())
        ends[group] = pole_intervals(fitted.values[group], errors[group], shape, level, widest)
    return ends


def bootstrap_estimates(model: Model, count: int, rng: Any, workers: Workers) -> Real:
    """Refit samples from the fitted law. Directions come within half a turn of the estimate."""
    refits = resample(model.refits, count, model.cost, rng, workers, model.specification.batch)
    refits = refits[~np.isnan(refits).any(axis=1)]
    if len(refits) < max(2, count // 2):
        raise FitError(f"only {len(refits)} of {count} resamples have an estimate; add data")
    for column, value, scale in zip(
        refits.T, model.fitted.values, model.fitted.scales, strict=True
    ):
        if scale.period:
            column[:] = value + remainder(column - value, scale.period)
    return refits


def widened(model: Model, refits: Real, level: float) -> Real:
    """Spread out the refits of independent samples as far as the design asks.

    Student's t at this `level` allows for the error in that factor.
    """
    if model.design.is_plain:
        return refits
    chart = model.chart()
    factors = (model.widening * student(model, level))[chart.axes] / ndtri(0.5 * (1.0 + level))
    return chart.natural(chart.inside(chart.top + factors * (chart.working(refits) - chart.top)))


def bootstrap(model: Model, level: float, refits: Real) -> Real:
    """Return basic intervals: the resamples' errors, turned about the estimate."""
    tail = 0.5 * (1.0 - level)
    working = _working(model, widened(model, refits, level))
    quantiles = np.quantile(working, [1.0 - tail, tail], axis=0, method="weibull")
    centres = _working(model, model.fitted.values)
    ends = 2.0 * centres - quantiles
    # Resamples pile up on a bound, so turning them about there leaves too little on the far side.
    ends[1] = np.where(
        ends[0] <= [s.low for s in model.fitted.scales], quantiles[0].clip(ends[1]), ends[1]
    )
    # A bias larger than the spread must not leave the estimate outside its own interval.
    ends = _natural(model, np.c_[np.minimum(ends[0], centres), np.maximum(ends[1], centres)])
    return _with_poles(model, level, model.widening * refits.std(axis=0, ddof=1), ends)


def _working(model: Model, values: Real) -> Real:
    return np.array([s.working(x) for s, x in zip(model.fitted.scales, values.T, strict=True)]).T


def _natural(model: Model, ends: Real) -> Real:
    """Map working intervals back, keeping the part that lies in the parameter space."""
    result = np.full(ends.shape, NAN)
    for concentration, others in model.fitted.lost_with.items():
        if ends[concentration, 0] <= 0.0:
            for i in others:
                reach = INF if model.fitted.scales[i].period else abs(ends[i]).max()
                ends[i] = -reach, reach
    for i, (scale, value) in enumerate(zip(model.fitted.scales, model.fitted.values, strict=True)):
        half = 0.5 * scale.period
        low, high = (value - half, value + half) if half else (scale.low, scale.high)
        own = np.where(abs(ends[i]) > _ENDLESS * scale.reach, np.copysign(INF, ends[i]), ends[i])
        result[i] = np.sort(scale.natural(own.clip(low, high)))
        if scale.keeps_sign:
            # The walk along a ridge ends at whichever coupling first nears zero or infinity.
            small, large = np.sort(abs(result[i])) / abs(value)
            large = INF if large > _RUNAWAY else large
            # A size that may be zero leaves the sign open.
            result[i] = np.sort(
                value * np.array([-large if small < 1 / _RUNAWAY else small, large])
            )
    return result
