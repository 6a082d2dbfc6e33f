"""A test of independence between two angles."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from ..._core.checks import check_choice
from ..._core.correlation import whitening
from ..._core.elementwise import NAN, TAU, Real
from ..._core.records import SignificanceResult
from ..resampling import Workers, monte_carlo_pvalue, resample
from ..summaries.pairs import Pairs

_SMALL = 100


def independence_test(
    a: ArrayLike,
    b: ArrayLike,
    *,
    method: str = "auto",
    high: float = TAU,
    low: float = 0,
    nan_policy: str = "propagate",
    n_resamples: int = 9999,
    rng: Any = None,
    workers: Workers = 1,
) -> SignificanceResult:
    """Test whether paired angles are independent, whatever their marginal laws.

    Parameters
    ----------
    a, b : array_like
        Angles of one shape and one unit, at least 4 pairs.
    method : {"auto", "permutation", "asymptotic"}, optional
        Where the p-value comes from: shuffling `b`, or the chi-squared law with 4 degrees of
        freedom. The default shuffles below 100 pairs, and also where a few outlying angles in
        both samples would make the chi-squared law unsafe.
    high, low, nan_policy
        As for `circmean`.
    n_resamples, rng, workers
        As for `goodness_of_fit`.

    Returns
    -------
    statistic, pvalue : float
        The statistic is n - 1 times the Jupp-Mardia correlation.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> morning = sc.vonmises.rvs(1.0, size=40, random_state=1)
    >>> noon = morning + sc.vonmises.rvs(4.0, size=40, random_state=2)
    >>> print(sc.independence_test(morning, noon, rng=1).pvalue)
    0.0001
    """
    check_choice("method", method, ("auto", "permutation", "asymptotic"))
    pairs = Pairs(a, b, low, high, None, nan_policy, False, None)
    if pairs.slices[0].void:
        return SignificanceResult(np.float64(NAN), np.float64(NAN))
    pairs.require(4, "a test of independence")
    n, moments = int(pairs.count), pairs.canonical_moments()
    maps = [_standardiser(pairs, moments, side) for side in (0, 1)]
    correlations = maps[0] @ moments @ maps[1].T
    statistic = (n - 1) * np.vdot(correlations, correlations)
    if method == "auto":
        # The statistic's variance departs from the chi-squared law's by about the kurtoses over n.
        small = n < _SMALL or n < _kurtoses(pairs, maps)
        method = "permutation" if small else "asymptotic"
    if method == "asymptotic":
        return SignificanceResult(statistic, chdtrc(correlations.size, statistic))
    first, second = np.split(np.hstack(list(_standardised(pairs, maps))), [len(maps[0])])
    null = resample(partial(_shuffled, first, second), n_resamples, n, rng, workers, most=2500)
    # Rounded as the shuffles are, so that ties with them are seen.
    observed = _statistics(first, second[:, None])[0]
    return SignificanceResult(statistic, monte_carlo_pvalue(observed, null))


def _standardiser(pairs: Pairs, m: Any, side: int) -> Real:
    """Return the map from features to one or two uncorrelated rows, of mean 0 and variance 1."""
    i, j = 2 * side + 1, 2 * side + 2
    p, q, r = whitening(m, side, pairs.noise)
    if not (p or q):
        raise ValueError(f"the angles of {'ab'[side]} are all the same; the test needs two")
    rows = np.zeros((2, 5))
    rows[:, 0] = -q * m[0][i] - r * m[0][j], -p * m[0][j]
    rows[0, i], rows[0, j], rows[1, j] = q, r, p
    return rows[0 if q else 1 : 2 if p else 1]


def _standardised(pairs: Pairs, maps: list[Real]) -> Iterator[Real]:
    """Yield the rows of both samples for the complete pairs, a block at a time."""
    both, weights = np.vstack(maps), pairs.slices[0].weights
    for part, features in pairs.blocks():
        yield both @ (features if weights is None else features[:, weights[part] > 0.0])


def _kurtoses(pairs: Pairs, maps: list[Real]) -> float:
    """Return the product of the two samples' mean fourth powers of length."""
    totals = np.zeros(2)
    for rows in _standardised(pairs, maps):
        rows *= rows
        for side, squares in enumerate((rows[: len(maps[0])], rows[len(maps[0]) :])):
            lengths = squares.sum(axis=0)
            totals[side] += lengths @ lengths
    return float(totals.prod() / pairs.count**2)


def _statistics(first: Real, seconds: Real) -> Real:
    n = first.shape[1]
    sums = np.einsum("in,jkn->ijk", first, seconds)
    return np.einsum("ijk,ijk->k", sums, sums) * ((n - 1) / n**2)


def _shuffled(first: Real, second: Real, rng: np.random.Generator, count: int) -> Real:
    orders = rng.permuted(np.tile(np.arange(first.shape[1]), (count, 1)), axis=1)
    return _statistics(first, second.take(orders, axis=1))
