"""The maximum of a joint law's whole likelihood.

A marginal that fits its column badly can bend to suit the copula, in several ways, so the
likelihood has several maxima. A climb moves only continuous numbers. Between climbs the copula is
fitted afresh to the marginals, which chooses its signs, hub or tree again.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import minimize
from scipy.stats import FitError

from ..._core.checks import precision
from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from ..._core.likelihood import Likelihood
from ..._core.parameters import Parameter
from ..._core.parametrisation import Chart
from ..._core.specification import Specification
from ..families.kato_pewsey.law import kato_pewsey
from ..fitting import Rows, sampling_noise
from ..rosenblatt import dithered
from ..ties import refuse_spike

# In the whole sample's log-likelihood, where one standard error is worth a half.
_GAIN = 1e-4
_MAX_ROUNDS = 50
# In the surface's units, where neither rounding nor the third derivative tells.
_STEP = 1e-4
_SETTINGS = {"maxcor": 50, "ftol": 1e-8, "gtol": 1e-5, "maxiter": 1000}
_LEVELS = (np.arange(64) + 0.5) / 64
# A marginal with more numbers fits its column well enough to need no other start.
_RIGID = 4


class Stages(Protocol):
    """What the search needs of a joint family."""

    marginals: Sequence[Specification]

    def first_stage(self, data: Data) -> list[Any]: ...

    def second_stage(self, marginals: Sequence[Any], data: Data) -> Any: ...

    def climb(self, likelihood: Likelihood, law: Any) -> Any: ...


class _Top(NamedTuple):
    height: float
    law: Any


def _height(top: _Top) -> float:
    return top.height


def maximum_likelihood(stages: Stages, data: Data) -> Any:
    """Return the highest top that is reached from the two stages, or from a rival start."""
    marginals = stages.first_stage(data)
    starts = [stages.second_stage(marginals, data)]
    points = dithered(data, np.random.default_rng(0), starts[0]._supports())
    with suppress(FitError):
        for rival in _rival_marginals(stages.marginals, marginals, points):
            starts.append(stages.second_stage(rival, data))

    rows = Rows(points.values.T, points.counts / points.size)
    few = rows.thinned()
    if len(starts) == 1 or (few is rows and points is data):
        return max((summit(stages, law, data) for law in starts), key=_height).law

    # Long or rounded data are costly, so only the promising tops of a sample are finished on them.
    sample = points if few is rows else data.exact(few.columns.T)
    tops = sorted((summit(stages, law, sample) for law in starts), key=_height, reverse=True)
    heights = np.array([top.height for top in tops]) / sample.size
    promising = (np.diff(heights, prepend=np.inf) < -1e-6) & (
        heights >= heights[0] - sampling_noise(few)
    )
    laws = [top.law for top, kept in zip(tops, promising, strict=True) if kept]
    best = max((summit(stages, law, data) for law in laws), key=_height)
    for law in starts:
        if _scored(law, law._likelihood(data)).height > best.height:
            best = summit(stages, law, data)
    return best.law


def _scored(law: Any, likelihood: Likelihood) -> _Top:
    likelihood.refine(law)
    height = likelihood.total(law)
    return _Top(-np.inf if np.isnan(height) else height, law)


def summit(stages: Stages, law: Any, data: Data) -> _Top:
    """Climb, and fit the copula again, until that gains nothing."""
    likelihood = law._likelihood(data)
    best = _scored(law, likelihood)
    if best.height == -np.inf:
        return best
    best = _scored(stages.climb(likelihood, law), likelihood)
    for _ in range(_MAX_ROUNDS):
        if data.half_widths is None:
            rounding = 2.0 * precision(data.dtype) * abs(data.values)
            refuse_spike(best.law.logpdf, data.values, data.weights, rounding)
        before = best
        # If the copula has no maximum under these marginals, the whole law has none.
        start = _scored(stages.second_stage(best.law.marginals, data), likelihood)
        if start.height > before.height + _GAIN:
            best = max(best, _scored(stages.climb(likelihood, start.law), likelihood), key=_height)
        for marginals in _reversals(stages.marginals, before.law.marginals):
            with suppress(FitError):
                top = stages.climb(likelihood, stages.second_stage(marginals, data))
                best = max(best, _scored(top, likelihood), key=_height)
        if not best.height > before.height + _GAIN:
            break
    return best


@np.errstate(all="ignore")
def quasi_newton_top(chart: Chart) -> Real:
    """Return the values at the top, for too many numbers to take second derivatives.

    Climbing a block of them at a time is far slower, since all the marginals bend together.
    """
    surface, count = chart.surface, len(chart.top)
    units, steps = surface.units, _STEP * np.vstack([np.eye(count), -np.eye(count)])

    def depth(offsets: Real) -> tuple[float, Real]:
        points = chart.inside(chart.top + units * np.vstack([offsets, offsets + steps]))
        falls = surface.peak - chart.height(points)
        if not np.isfinite(falls).all():
            return surface.size, np.zeros(count)  # Far below the start, so the search backs off.
        up, down = np.split(points[1:], 2)
        return falls[0], np.subtract(*np.split(falls[1:], 2)) * units / np.diag(up - down)

    bounds = (np.array([surface.low, surface.high]) - chart.top).T / units[:, None]
    found = minimize(
        depth, np.zeros(count), jac=True, method="L-BFGS-B", bounds=bounds, options=_SETTINGS
    )
    return chart.natural(chart.inside(chart.top + units * found.x)[None])[0]


def _reversals(parts: Sequence[Specification], laws: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """Turn round each marginal that has become uniform: the way up may lead through the centre."""

    def is_lost(parameter: Parameter, value: float) -> bool:
        return parameter.scale is not None and parameter.scale.working(np.float64(value)) < 1e-6

    for j, (part, law) in enumerate(zip(parts, laws, strict=True)):
        fitted = part.parametrise(law)
        point = fitted.values.copy()
        for i, others in fitted.lost_with.items():
            if is_lost(fitted.parameters[i], point[i]):
                point[others] += [0.5 * fitted.scales[k].period for k in others]
        if (point != fitted.values).any():
            yield (*laws[:j], fitted.law_at(point), *laws[j + 1 :])


def _rival_marginals(
    parts: Sequence[Specification], laws: Sequence[Any], points: Data
) -> Iterator[list[Any]]:
    """Yield marginals like those of Kato and Pewsey's law, whose search is quick and thorough.

    Cauchy families match them exactly, so that the fit is never below that submodel's.
    """
    counts = [len(part.estimated(law)) for part, law in zip(parts, laws, strict=True)]
    if points.dim > 2 or not all(points.windows) or not any(0 < n <= _RIGID for n in counts):
        return
    turns = points.values / points.periods
    family: Any = kato_pewsey.on(0.0, 1.0)
    guide = family(*family.fit(Data(turns, (family._window,) * 2, points.weights)))
    rival = list(laws)
    for j, (part, period) in enumerate(zip(parts, points.periods, strict=True)):
        if counts[j] <= _RIGID:
            quantiles = period * guide.marginal(j).ppf(_LEVELS)
            rival[j] = part.fit(Data(quantiles[:, None], part.windows))
    yield rival
