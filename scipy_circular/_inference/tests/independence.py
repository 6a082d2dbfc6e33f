"""A test of independence between two angles, or between an angle and a value on the line."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from ..._core.checks import check_choice
from ..._core.correlation import whitening
from ..._core.data.dataset import Data
from ..._core.data.weights import are_relative
from ..._core.elementwise import NAN, TAU, Real
from ..._core.hints import Dependence, NanPolicy, OptionalArray, Resolution, Seed, Weighting
from ..dependence.design import Design
from ..resampling import Workers
from ..summaries.pairs import Pairs
from .result import HypothesisResult, outcome
from .samples import after_a_glance, require_whole, sampled_rows
from .shuffles import Resampling, crossed_orders, random_tables

_SMALL = 100
# The most values of each sample's shuffled copies that are held at once.
_HELD = 2_000_000


def independence_test(
    a: ArrayLike,
    b: ArrayLike,
    *,
    method: Literal["auto", "permutation", "asymptotic", "circular-linear"] = "auto",
    linear: bool = False,
    high: float = TAU,
    low: float = 0,
    weights: OptionalArray = None,
    nan_policy: NanPolicy = "propagate",
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
    n_resamples: int = 9999,
    rng: Seed = None,
    workers: Workers = 1,
) -> HypothesisResult:
    """Test whether paired angles, or angles and magnitudes, are independent, whatever their laws.

    Parameters
    ----------
    a, b : array_like
        Angles of one shape and one unit, at least 4 pairs.
    method : {"auto", "permutation", "asymptotic", "circular-linear"}, optional
        Where the p-value comes from: shuffling `b`, or the chi-squared law with 4 degrees of
        freedom. The default shuffles below 100 pairs, and also where a few outlying angles in
        both samples would make the chi-squared law unsafe. "circular-linear" is the default with
        ``linear=True``.
    linear : bool, optional
        Whether `b` is on the line, in any unit, as a speed is. That leaves 2 degrees of freedom.
    high, low, weights, nan_policy
        As for `circmean`.
    dependence, groups, weighting
        As for `uniformity_test`. Dependent rows and relative weights are never shuffled.
    resolution : float or "auto", optional
        It is only checked: shuffles keep the data's ties, whatever the grid.
    n_resamples, rng, workers
        As for `goodness_of_fit`.

    Returns
    -------
    HypothesisResult
        It unpacks as ``statistic, pvalue``. The statistic is n - 1 times the Jupp-Mardia
        correlation, or times the square of the circular-linear one.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> morning = sc.vonmises.rvs(1.0, size=40, random_state=1)
    >>> noon = morning + sc.vonmises.rvs(4.0, size=40, random_state=2)
    >>> print(sc.independence_test(morning, noon, rng=1).pvalue)
    0.0001
    """
    check_choice("method", method, ("auto", "permutation", "asymptotic", "circular-linear"))
    linear = linear or method == "circular-linear"
    pairs = Pairs(a, b, low, high, None, nan_policy, False, weights, linear)
    first = pairs.slices[0]
    if first.void:
        return outcome(NAN, NAN)
    relative = are_relative(None if weights is None else first.weights, weighting)
    rows = sampled_rows(pairs.slices, 0, relative)
    if linear:
        rows = replace(rows, windows=(first.window, None))
    if not (isinstance(resolution, str) and resolution == "auto"):
        rows.rounded(resolution)
    if (n := rows.size) < 4:
        raise ValueError(f"a test of independence needs at least 4 complete pairs, not {n:g}")
    moments = pairs.canonical_moments()
    maps = [_standardiser(pairs, moments, side) for side in (0, 1)]
    correlations = maps[0] @ moments @ maps[1].T
    statistic = (n - 1) * np.vdot(correlations, correlations)

    scores = _Scores(pairs, maps)
    # Only dependence in the products matters, and that takes two series.
    design = Design(
        rows, after_a_glance(rows, dependence), groups, residuals=lambda: scores.products
    )
    if not design.is_plain:
        spread = design.spread(scores.products)
        pvalue = spread.length_pvalue(rows.total(scores.products))
        return outcome(statistic, pvalue, n / spread.design_effect, allowed_for=design.kind)
    if method not in ("permutation", "asymptotic"):
        # The statistic's variance departs from the chi-squared law's by about the kurtoses over n.
        small = n < _SMALL or n < _kurtoses(pairs, maps, rows.counts)
        method = "permutation" if small else "asymptotic"
    if method == "asymptotic":
        return outcome(statistic, chdtrc(correlations.size, statistic), n)
    require_whole(rows)
    u, v = scores.sides
    pvalue, count = _shuffled_pvalue(rows, u, v, Resampling(n_resamples, rng, workers))
    return outcome(statistic, pvalue, n, n_resamples=count)


class _Scores:
    """The standardised rows of both samples, which are found only if they are needed."""

    def __init__(self, pairs: Pairs, maps: list[Real]) -> None:
        self.pairs, self.maps = pairs, maps

    @cached_property
    def sides(self) -> tuple[Real, Real]:
        rows = np.concatenate(list(_standardised(self.pairs, self.maps)), axis=1)
        return rows[: len(self.maps[0])], rows[len(self.maps[0]) :]

    @cached_property
    def products(self) -> Real:
        u, v = self.sides
        return (u[:, None] * v).reshape(-1, u.shape[1])


def _standardiser(pairs: Pairs, m: Any, side: int) -> Real:
    """Return the map from features to one or two uncorrelated rows, of mean 0 and variance 1."""
    i, j = 2 * side + 1, 2 * side + 2
    p, q, r = whitening(m, side, pairs.noise)
    if not (p or q):
        raise ValueError(f"the values of {'ab'[side]} are all the same; the test needs two")
    rows = np.zeros((2, 5))
    rows[:, 0] = -q * m[0][i] - r * m[0][j], -p * m[0][j]
    rows[0, i], rows[0, j], rows[1, j] = q, r, p
    return rows[0 if q else 1 : 2 if p else 1]


def _standardised(pairs: Pairs, maps: list[Real]) -> Iterator[Real]:
    """Yield the rows of both samples for the complete pairs, a block at a time."""
    both, weights = np.concatenate(maps), pairs.slices[0].weights
    for part, features in pairs.blocks():
        yield both @ (features if weights is None else features[:, weights[part] > 0.0])


def _kurtoses(pairs: Pairs, maps: list[Real], counts: Real) -> float:
    """Return the product of the two samples' mean fourth powers of length."""
    sums, start = np.zeros(2), 0
    for rows in _standardised(pairs, maps):
        rows *= rows
        own = counts[start : (start := start + rows.shape[1])]
        for side, squares in enumerate((rows[: len(maps[0])], rows[len(maps[0]) :])):
            sums[side] += squares.sum(axis=0) ** 2 @ own
    return float(sums.prod() / counts.sum() ** 2)


def _shuffled_pvalue(rows: Data, u: Real, v: Real, resampling: Resampling) -> tuple[float, int]:
    observed = float(np.square((u * rows.counts) @ v.T).sum())
    if rows.weights is not None:
        (u, down), (v, across) = _distinct(u, rows.weights), _distinct(v, rows.weights)
        if (cells := len(down) * len(across)) < rows.size:
            return resampling.pvalue(observed, partial(_from_tables, u, v, down, across), cells)
        # The observations are fewer than the cells of their table.
        u, v = u.repeat(down, axis=1), v.repeat(across, axis=1)
    n = u.shape[1]
    least = min(max(_HELD // n, 1), 50) ** 2
    cost = max(n // 20, 2 * n // math.isqrt(least))
    return resampling.pvalue(observed, partial(_from_orders, u, v), cost, 10_000, least)


def _distinct(scores: Real, counts: Real) -> tuple[Real, Real]:
    points, index = np.unique(scores, axis=1, return_inverse=True)
    return points, np.bincount(index.ravel(), counts).astype(np.int64)


def _from_orders(u: Real, v: Real, rng: np.random.Generator, count: int) -> Real:
    n = u.shape[1]
    first, second = crossed_orders(n, rng, count)
    sums = u.take(first, axis=1).reshape(-1, n) @ v.take(second, axis=1).reshape(-1, n).T
    sums = sums.reshape(len(u), len(first), len(v), len(second))
    return np.einsum("iajb,iajb->ab", sums, sums).ravel()[:count]


def _from_tables(
    u: Real, v: Real, down: Real, across: Real, rng: np.random.Generator, count: int
) -> Real:
    sums = u @ random_tables(down, across, rng, count) @ v.T
    return np.einsum("bij,bij->b", sums, sums)
