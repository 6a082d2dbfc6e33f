"""Chow and Liu's fit: the spanning tree whose pairs have the highest likelihoods.

Fitting every pair with both signs would be slow. A pair can join the tree only if it beats the
weakest edge on the path between its ends, and upper bounds on the likelihoods rule most pairs out:
first the likelihood of the histogram of lags, which no family exceeds, and then the family's fit
to that histogram. Both are raised by what binning may have cost. A *gain* is a mean log-likelihood
less the uniform law's.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import xlogy
from scipy.stats import FitError

from ...._core.data.dataset import Data
from ...._core.elementwise import INF, PI, TAU, Real, remainder
from ...._core.window import FROM_ZERO
from ...fitting import Rows
from ..wehrly_johnson import WehrlyJohnson, _fit_binding

MAX_DIM, MAX_WORK = 1000, 20_000_000_000
_SIGNS = np.array([1, -1])
_AT_ONCE = 2**16


def fit_pair(rows: Rows, edge: Any, binding: Any, sign: int | None) -> WehrlyJohnson:
    try:
        return WehrlyJohnson(
            FROM_ZERO, *_fit_binding(rows._replace(columns=rows.columns[edge]), binding, sign)
        )
    except FitError as error:
        raise FitError(f"columns {edge[0]} and {edge[1]} cannot be bound: {error}") from error


class _Candidates:
    """Each pair of columns with each sign.

    Attributes
    ----------
    gains, bounds
        The best estimate so far, and an upper bound. They are equal once it is `exact`.
    """

    def __init__(self, rows: Rows, binding: Any, signs: Real) -> None:
        self.rows, self.dim = rows, len(rows.columns)
        example = fit_pair(rows, [0, 1], binding, int(signs[0])).binding
        self.family = binding.on(-PI, PI)
        self.specification = self.family._specify(1)
        self.template = self.specification.parametrise(example)
        self.first, self.second = (np.repeat(x, len(signs)) for x in np.triu_indices(self.dim, 1))
        self.signs = np.resize(signs, self.first.size)
        self.weights = rows.weights if np.ptp(rows.weights) else None
        # With about 16 rows in a bin, chance adds little to a histogram's likelihood.
        self.bins = 2 ** int(np.clip(math.log2(rows.effective_size / 16.0), 4, 8))
        levels = np.rint(rows.columns * (self.bins / TAU)).astype(np.int16)
        self.levels = levels.astype(np.uint8, order="C"), (-levels).astype(np.uint8, order="C")
        self.exact = np.zeros(self.first.size, dtype=bool)
        self.gains, self.bounds = np.empty((2, self.first.size))
        for part in _batches(np.arange(self.first.size), self.bins):
            shares = self._histograms(part)
            self._estimated(part, xlogy(shares, shares * self.bins).sum(axis=1))

    def _histograms(self, chosen: Real) -> Real:
        counts = np.empty((len(chosen), self.bins))
        columns = (x[chosen].tolist() for x in (self.first, self.second, self.signs))
        for row, j, k, sign in zip(counts, *columns, strict=True):
            lags = self.levels[0][k] + self.levels[sign > 0][j]  # Bytes wrap round by themselves.
            row[:] = np.bincount(lags & (self.bins - 1), self.weights, self.bins)
        return counts / counts.sum(axis=1, keepdims=True)

    @np.errstate(all="ignore")
    def _estimated(self, chosen: Real, gains: Real) -> None:
        # The bin's width in units of a lag's spread. Binning costs a Cauchy law blur**2/6 on
        # average, give or take 0.6 blur/sqrt(n), and a lighter-tailed one less.
        blur = (TAU / self.bins) * np.sqrt(np.expm1(2.0 * gains.clip(min=0.0)))
        cost = blur * (0.5 * blur + 4.0 * self.rows.effective_size**-0.5)
        self.gains[chosen] = np.where(np.isnan(gains), self.gains[chosen], gains)
        self.bounds[chosen] = np.where(blur < 1.0, gains + cost, INF)

    @np.errstate(all="ignore")
    def _fitted_gains(self, lags: Real, shares: Real) -> Real:
        """Fit the binding family to each row of lags; NaN where there is no estimate."""
        batch = Data(lags[..., None], self.specification.windows, shares)
        numbers = self.template.numbers(self.specification.refits(self.template, batch))
        logs = self.family.logpdf(lags, *numbers.T[:-1, :, None])
        mean = logs.mean(axis=1) if shares is None else np.vecdot(logs, shares)
        return mean + math.log(TAU)

    def fit_histograms(self, chosen: Real) -> None:
        centres = remainder(np.arange(self.bins) * (TAU / self.bins))
        for part in _batches(chosen, self.bins):
            shares = self._histograms(part)
            self._estimated(part, self._fitted_gains(np.tile(centres, (len(part), 1)), shares))

    def fit_exactly(self, chosen: Real) -> None:
        columns = self.rows.columns
        for part in _batches(chosen[~self.exact[chosen]], columns.shape[1]):
            lags = columns[self.second[part]] - self.signs[part, None] * columns[self.first[part]]
            shares = None if self.weights is None else np.tile(self.weights, (len(part), 1))
            gains = self._fitted_gains(remainder(lags), shares)
            for i in np.flatnonzero(~np.isfinite(gains)):  # Fitted alone, it raises the reason.
                pair, edge = self.pair(part[i]), self.edge(part[i])
                gains[i] = self.rows.mean(pair._log_density(*columns[edge])) + 2.0 * math.log(TAU)
            self.gains[part] = self.bounds[part] = gains
            self.exact[part] = True

    def edge(self, index: int) -> list[int]:
        return [int(self.first[index]), int(self.second[index])]

    def pair(self, index: int) -> WehrlyJohnson:
        return fit_pair(self.rows, self.edge(index), self.family, int(self.signs[index]))

    def best_tree(self, among: Real) -> Real:
        """Return the candidates on the maximum spanning tree, from the strongest down."""
        (order,) = among.nonzero()
        order = order[np.argsort(-self.gains[order], kind="stable")]
        ranks = np.full((self.dim, self.dim), INF)
        np.minimum.at(ranks, (self.first[order], self.second[order]), np.arange(order.size) + 1.0)
        graph = csr_array(np.where(ranks < INF, ranks, 0.0))  # SciPy is slow to check a dense one.
        return order[np.sort(minimum_spanning_tree(graph).data).astype(np.intp) - 1]

    def rivals(self) -> Real:
        """Fit the tree that looks best, and return the candidates that might improve on it."""
        self.fit_exactly(self.best_tree(np.ones_like(self.exact)))
        weakest, groups = np.empty((self.dim, self.dim)), np.arange(self.dim)
        for index in self.best_tree(self.exact):
            left, right = (np.flatnonzero(groups == groups[j]) for j in self.edge(index))
            weakest[np.ix_(left, right)] = weakest[np.ix_(right, left)] = self.gains[index]
            groups[right] = groups[left[0]]
        return np.flatnonzero(~self.exact & (self.bounds > weakest[self.first, self.second]))


def _batches(chosen: Real, size: int) -> Iterator[Real]:
    step = 1 + _AT_ONCE // size
    return (chosen[i : i + step] for i in range(0, len(chosen), step))


def best_tree(rows: Rows, binding: Any, sign: int | None) -> tuple[Real, list[WehrlyJohnson]]:
    """Return the edges in order, each from its lower end, and their fitted pairs."""
    dim, count = rows.columns.shape
    if dim > MAX_DIM or count * dim * dim > MAX_WORK:
        raise ValueError(
            f"a tree is chosen for up to {MAX_DIM} angles, and for {dim} angles up to "
            f"{MAX_WORK // dim**2:,} rows, not {count:,}; choose it on a random sample of the "
            "rows, and pass its edges as fedges"
        )
    candidates = _Candidates(rows, binding, _SIGNS if sign is None else np.array([sign]))
    candidates.fit_histograms(candidates.rivals())
    candidates.fit_exactly(candidates.rivals())
    chosen = np.sort(candidates.best_tree(candidates.exact))
    return np.array(list(map(candidates.edge, chosen))), list(map(candidates.pair, chosen))
