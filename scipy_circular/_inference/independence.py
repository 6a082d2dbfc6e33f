"""A test of independence between two angles."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from .._core.checks import check_choice
from .._core.correlation import whitening
from .._core.elementwise import NAN, TAU, Real
from .pairs import Pairs
from .records import SignificanceResult
from .resampling import Workers, monte_carlo_pvalue, resample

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
    first, second = _standardised(pairs)
    n = first.shape[1]
    statistic = _statistics(first, second[:, None])[0]
    if method == "auto":
        # The statistic's variance departs from the chi-squared law's by about this over n.
        kurtoses = _kurtosis(first) * _kurtosis(second)
        method = "permutation" if n < max(_SMALL, kurtoses) else "asymptotic"
    if method == "asymptotic":
        return SignificanceResult(statistic, chdtrc(len(first) * len(second), statistic))
    null = resample(partial(_shuffled, first, second), n_resamples, n, rng, workers, most=2500)
    return SignificanceResult(statistic, monte_carlo_pvalue(statistic, null))


def _standardised(pairs: Pairs) -> list[Real]:
    """Return each sample as one or two uncorrelated rows, of mean 0 and variance 1."""
    features, weights = pairs.features(), pairs.slices[0].weights
    if weights is not None:
        features = features[:, weights > 0.0]
    features = features[1:]
    features -= np.add.reduce(features, axis=1, keepdims=True) / features.shape[1]
    samples = []
    for side, rows in enumerate((features[:2], features[2:])):
        (haversine, mixed), (_, sine) = (np.einsum("in,jn", rows, rows) / rows.shape[1]).tolist()
        p, q, r = whitening(haversine, mixed, sine, pairs.noise(side, sine))
        if not (p or q):
            raise ValueError(f"the angles of {'ab'[side]} are all the same; the test needs two")
        rows[0] *= q
        rows[0] += r * rows[1]
        rows[1] *= p
        samples.append(rows[0 if q else 1 : 2 if p else 1])
    return samples


def _kurtosis(rows: Real) -> float:
    squares = np.einsum("in,in->n", rows, rows)
    return float(np.einsum("n,n", squares, squares)) / len(squares)


def _statistics(first: Real, seconds: Real) -> Real:
    n = first.shape[1]
    sums = np.einsum("in,jkn->ijk", first, seconds)
    return np.einsum("ijk,ijk->k", sums, sums) * ((n - 1) / n**2)


def _shuffled(first: Real, second: Real, rng: np.random.Generator, count: int) -> Real:
    orders = rng.permuted(np.tile(np.arange(first.shape[1]), (count, 1)), axis=1)
    return _statistics(first, second.take(orders, axis=1))
