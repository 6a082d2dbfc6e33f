"""A quick test of fit, which needs no refits.

Under a true law, the waves cos(2 pi p u) and sin(2 pi p u) of each uniform residual u have mean 0,
and so have their means over a rounded row's cell. The statistic adds up their squared averages,
with weights 1/p. What estimation explains is taken out by regression on the scores, as in Neyman's
C(alpha) tests. The rest is a sum of weighted chi-squared variables, whose weights come from a large
reference sample of the fitted law. Where rows are dependent or their weights relative, the rows'
own waves give the covariance instead.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import chdtrc, softmax

from .._core.blocks import BLOCK
from .._core.data.dataset import Data
from .._core.elementwise import NAN, TAU, Real
from .._core.likelihood import cell_rule
from .._core.numerics.tangent import cos_sin
from .._models.regression.cases import Cases
from .._models.regression.patterns import Patterns
from .._models.series import Series
from .dependence.design import Spread
from .gaps import largest_gap
from .model import MAX_SCORES, Model

# A printed result owns to a misfit below this p-value.
MISFIT = 0.01
_FEWEST = 15
_QUANTILES, _DRAWS = 2048, 4000
# For one column, and for each of the many residuals of several.
_HARMONICS = (12, 3)
_MAX_RESIDUALS = 150


@dataclass(frozen=True)
class Check:
    """The outcome of an estimate's `check`. It unpacks as ``statistic, pvalue``.

    Attributes
    ----------
    statistic, pvalue : float
        NaN for censored data, and for fewer than 15 observations.
    gap : str
        Where the law and the data differ most, in plain terms.
    """

    statistic: float
    pvalue: float
    gap: str

    def __iter__(self) -> Iterator[float]:
        return iter((self.statistic, self.pvalue))


def _wave(turns: Real) -> Real:
    cosine, sine = cos_sin(TAU * turns)
    return cosine + 1j * sine


def _powers(waves: Real, count: int) -> Real:
    return np.cumprod(np.broadcast_to(waves, (count, *waves.shape)), axis=0)


def _waves_of_arcs(start: Real, mass: Real) -> Real:
    count = _HARMONICS[0]
    means = np.sinc(np.arange(1, count + 1)[:, None] * mass)
    return (_powers(_wave(start + 0.5 * mass), count) * means)[:, None]


def _waves_of_one(law: Any, data: Data) -> Real:
    if isinstance(data, Cases):
        return _waves_of_arcs(*law._arcs(data))
    x, count = data.values[:, 0], _HARMONICS[0]
    half = 0.0 if data.half_widths is None else data.half_widths[:, 0]
    start = law.cdf(law.wrap(x - half) if data.windows[0] else x - half)
    if data.half_widths is None:
        return _powers(_wave(start), count)[:, None]
    mass = law.prob(x - half, x + half) if data.windows[0] else law.cdf(x + half) - start
    return _waves_of_arcs(start, mass)


def _waves_of_several(law: Any, data: Data) -> Real:
    nodes, shares = data.values[None], np.ones((1, 1))
    if data.half_widths is not None:
        nodes, weights = cell_rule(data.values, data.steps, 4 if data.dim == 2 else 2)
        shares = np.nan_to_num(softmax(law.logpdf(nodes) + np.log(weights)[:, None], axis=0))
        # A node beyond the support has no share, and no conditional law either.
        nodes = np.where(
            shares[..., None] > 0.0, nodes, nodes[shares.argmax(axis=0), range(nodes.shape[1])]
        )
    turns = np.array(law._uniform_turns(nodes.reshape(-1, data.dim))[:_MAX_RESIDUALS])
    waves = _powers(_wave(turns), _HARMONICS[1]).reshape(-1, len(turns), *nodes.shape[:2])
    return (waves * shares).sum(axis=2)


def weighted_waves(law: Any, data: Data, decay: float = 0.5) -> Real:
    """Return a row for each cosine and sine, over its order to the power `decay`."""
    if isinstance(data, Series):
        waves = np.nan_to_num(_powers(_wave(law._tested_turns(data)), _HARMONICS[1]))
    else:
        waves = (_waves_of_one if data.dim == 1 else _waves_of_several)(law, data)
    waves = (waves / (np.arange(1, len(waves) + 1) ** decay)[:, None, None]).reshape(
        -1, waves.shape[2]
    )
    return np.vstack([waves.real, waves.imag])


def reference_sample(law: Any, data: Data, draws: int = _DRAWS) -> Data:
    """Return rows that stand for the law, rounded as the data are, with weights that sum to 1."""
    if isinstance(data, Cases):
        (rows,) = data.thinned(2 * draws).simulated(law, 0, 1, 2 * draws).samples()
        return replace(rows, weights=np.full(2 * draws, 0.5 / draws))
    if data.dim == 1:
        values = law.ppf((np.arange(_QUANTILES) + 0.5) / _QUANTILES)[:, None]
    else:
        values = law.rvs(size=draws, random_state=0)
    rows = data.exact(values, np.full(len(values), 1.0 / len(values)))
    if data.half_widths is None:
        return rows
    return replace(rows, values=data.on_grids(values), grids=data.grids).as_cells().merged()


def quadratic_form_pvalue(statistic: float, covariance: Real) -> float:
    """Return the chance that a normal vector's squared length is larger, from 3 cumulants."""
    square = covariance @ covariance
    first, second, third = covariance.trace(), square.trace(), np.vdot(square, covariance)
    freedom = second**3 / third**2
    return float(chdtrc(freedom, max(freedom + (statistic - first) * second / third, 0.0)))


class Waves:
    """A model's weighted waves, less what estimation explains.

    Attributes
    ----------
    covariance
        Of one row's, under the fitted law.
    """

    @np.errstate(all="ignore")
    def __init__(self, model: Model, decay: float = 0.5) -> None:
        data = model.data
        if data.dim == 1 and any(data.grids):  # A grid too fine to move the fit may still show.
            data = replace(data, values=data.on_grids(data.values)).as_cells().merged()
        self.model, self.data, self.decay = model, data, decay
        self.reference = reference = reference_sample(model.law, data)
        roots = np.sqrt(reference.counts)
        waves = self._waves(reference) * roots
        scores = self._scores(reference) * roots
        sizes = np.linalg.norm(scores, axis=1, keepdims=True) + 1e-300
        self._slopes = np.linalg.lstsq((scores / sizes).T, waves.T, rcond=1e-5)[0].T / sizes.T
        waves -= self._slopes @ scores
        self.covariance = waves @ waves.T

    def _waves(self, rows: Data) -> Real:
        return weighted_waves(self.model.law, rows, self.decay)

    def _scores(self, rows: Data) -> Real:
        # Leaving them out makes the p-value too large.
        scored = self.model.fitted.free_count <= MAX_SCORES
        return self.model.scores(rows) if scored else np.empty((0, len(rows.values)))

    @np.errstate(all="ignore")
    def __call__(self, rows: Data) -> Real:
        waves = [self._waves(block) for block in rows.blocks(BLOCK)]
        return np.hstack(waves) - self._slopes @ self._scores(rows)

    @property
    def can_test(self) -> bool:
        """With as many parameters as cells, nothing is left to test."""
        return bool(self.covariance.trace() > 1e-8)

    def total(self) -> Real:
        return sum(block.total(self(block)) for block in self.data.blocks(4 * BLOCK))

    def spread(self) -> Spread:
        """Return the uncertainty of the total under the model's design."""
        return self.model.design.spread(self.model.by_row(self, self.data))


class SeriesWaves(Waves):
    """Each row's waves have mean 0 given its past, so their own squares give the covariance."""

    @np.errstate(all="ignore")
    def __init__(self, model: Model, series: Series, decay: float) -> None:
        self.model, self.data = model, series.complete()
        self.reference = reference_sample(model.law.stationary, self.data)
        waves, scores = weighted_waves(model.law, series, decay), self._scores(series)
        scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-300
        slopes, _, rank, _ = np.linalg.lstsq(scores.T, waves.T, rcond=1e-5)
        self._total, self._rest = waves.sum(axis=1), waves - slopes.T @ scores
        centred = self._rest - self._rest.mean(axis=1, keepdims=True)
        self.covariance = centred @ centred.T / max(model.size - rank - 1.0, 1.0)

    def total(self) -> Real:
        return self._total

    def spread(self) -> Spread:
        return self.model.design.spread(self._rest)


class RegressionWaves(Waves):
    """Pooled errors hide a wrong link, so the first wave is also multiplied by `Patterns`."""

    def __init__(self, model: Model, cases: Cases) -> None:
        self._patterns = Patterns(cases)
        super().__init__(model)

    def _waves(self, rows: Data) -> Real:
        assert isinstance(rows, Cases)
        pooled, patterns = super()._waves(rows), self._patterns(rows.design)
        # However many they are, the patterns then add about as much noise as the pooled waves.
        patterns /= len(patterns) ** 0.25
        return np.vstack([pooled, pooled[0] * patterns, pooled[_HARMONICS[0]] * patterns])

    def gap(self, total: Real) -> str:
        pooled, concentration, direction = np.split(
            total**2 / self.model.size - self.covariance.diagonal(),
            [2 * _HARMONICS[0], _HARMONICS[0] + len(total) // 2],
        )
        if pooled.sum() < direction.sum() + concentration.sum():
            part = "direction" if direction.sum() > concentration.sum() else "concentration"
            return (
                f"that the errors' {part} follows the covariates, so add terms or change the link"
            )
        errors = map(self.model.law._deviations, (self.data, self.reference))
        return f"errors of {largest_gap(*errors)}"


def waves_of(model: Model, decay: float = 0.5) -> Waves:
    data = model.data
    return SeriesWaves(model, data, decay) if isinstance(data, Series) else Waves(model, decay)


@np.errstate(all="ignore")
def quick_check(model: Model) -> Check:
    if model.data.censored or model.data.spoiled or model.size < _FEWEST:
        return Check(NAN, NAN, "")
    cases = model.data
    waves = RegressionWaves(model, cases) if isinstance(cases, Cases) else waves_of(model)
    data, total = waves.data, waves.total()
    statistic = float(total @ total / model.size)
    if not waves.can_test:
        pvalue = NAN
    elif model.design.is_plain:
        pvalue = quadratic_form_pvalue(statistic, waves.covariance)
    else:
        pvalue = waves.spread().length_pvalue(total)
    if isinstance(waves, RegressionWaves):
        return Check(statistic, pvalue, waves.gap(total))
    law = model.law.stationary if model.specification.is_series else model.law
    many = waves.reference if data.dim == 1 else reference_sample(law, data, 5 * _DRAWS)
    return Check(statistic, pvalue, largest_gap(data, many))
