"""The likelihood and the residuals of a chain, with gaps and rounding.

The cells of a rounded chain are no Markov chain: where a value lay in its cell depends on all the
past. A filter therefore carries each value's probabilities on Gauss's nodes in its cell.
"""

import math
from typing import Any

import numpy as np

from ..._core.elementwise import TAU, Real
from ..._core.likelihood import Likelihood
from ..._core.numerics.quadrature import unit_rule
from ..series import Series

_SETTLED = 1e-13
# What lies further back than this is taken to say nothing of a value's place in its cell.
_MEMORY = 200


def _filter(kernels: Real, moves: Real, weights: Real) -> tuple[Real, Real]:
    """Return the nodes' probabilities, as (stretches, steps, nodes), and each move's probability.

    Stretches of the series advance side by side. Each then starts again from the end of the one
    before, until that changes nothing, which is soon: the filter forgets fast.
    """
    length = 1 + math.isqrt(len(moves)) // 6
    laid = np.pad(moves, (0, -len(moves) % length), "edge").reshape(-1, length).T.copy()
    prior, totals = weights[:, None], np.empty(laid.shape)
    shares = np.tile(prior, (length, 1, laid.shape[1]))
    for step in range(length + _MEMORY):
        now = step % length
        past = shares[now - 1] if now else np.roll(shares[-1], 1, axis=1)
        joint = np.einsum("it,ijt->jt", past, kernels.take(laid[now], axis=2))
        total = joint.sum(axis=0, out=totals[now])
        found = np.where(total > 0.0, joint / total, prior)
        if step >= length and not abs(found - shares[now]).max() > _SETTLED:
            break
        shares[now] = found
    return shares.transpose(2, 0, 1), totals.T.ravel()[: len(moves)]


class MarkovLikelihood(Likelihood):
    """A move is a distinct triple of an earlier value, a later one and the lag between them."""

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.by_time = np.argsort(series.times, kind="stable")
        times, x = series.times[self.by_time], series.values[self.by_time, 0]
        begins = np.diff(np.cumsum(series.firsts)[times], prepend=0) > 0
        lags = np.where(begins, 0, np.diff(times, prepend=0))
        self.half = 0.0 if series.half_widths is None else 0.5 * float(series.steps[0])
        self.values, cells = x, np.arange(len(x))
        self.moves, self.places = np.array([np.roll(cells, 1), cells, lags]), cells
        if self.half:
            self.values, cells = np.unique(x, return_inverse=True)
            moves = (np.where(begins, 0, np.roll(cells, 1)), cells, lags)
            shape = (len(self.values), len(self.values), lags.max(initial=0) + 1)
            keys, self.places = np.unique(np.ravel_multi_index(moves, shape), return_inverse=True)
            self.moves, self.order = np.array(np.unravel_index(keys, shape)), 2
        self.by_lag = [(int(k), np.flatnonzero(self.moves[2] == k)) for k in np.unique(lags)]

    def _nodes(self, order: int) -> int:
        return max(self.moves.shape[1] * order**2, len(self.places))

    def _for_rows(self, values: Real) -> Real:
        found = np.empty_like(values)
        found[self.by_time] = values
        return found

    def _arcs(self, law: Any) -> tuple[Real, Real]:
        """Return the start and the span of each value's arc of the uniform angle."""
        lower, margin = self.values - self.half, law._margin
        if not self.half:
            return margin.angle(lower), np.zeros(len(lower))
        return margin.side(lower, margin.mass(lower, self.values + self.half))

    @np.errstate(all="ignore")
    def terms(self, law: Any) -> Real:
        if self.half:
            return self._by_rule(law, self.order)
        angles = law._margin.angle(self.values)
        terms = law.marginal.logpdf(self.values) + np.log(TAU)
        for lag, own in self.by_lag:
            terms[own] += law._steps.logpdf(lag, angles[own] - law.q**lag * angles[own - 1])
        return self._for_rows(terms)

    def _by_rule(self, law: Any, order: int) -> Real:
        return self._for_rows(self.filtered(law, order)[2])

    @np.errstate(all="ignore")
    def filtered(self, law: Any, order: int) -> tuple[Real, Real, Real]:
        """Return each cell's nodes, and in time order their probabilities and the log terms."""
        (starts, spans), (before, after, _) = self._arcs(law), self.moves
        levels, weights = unit_rule(order)
        nodes = starts + spans * levels[:, None]
        kernels = np.empty((order, order, len(before)))
        for lag, own in self.by_lag:
            noise = nodes[:, after[own]] - law.q**lag * nodes[:, None, before[own]]
            kernels[..., own] = law._steps.evaluate("pdf", lag, noise)
        kernels *= spans[after] * weights[:, None]
        shares, totals = _filter(kernels, self.places, weights)
        return nodes.T, shares, np.log(totals)

    def posterior(self, law: Any) -> tuple[Real, Real]:
        """Return each row's possible uniform angles and their probabilities, in time order."""
        if not self.half:
            return self._arcs(law)[0][:, None], np.ones((len(self.values), 1))
        self.refine(law)
        nodes, shares, _ = self.filtered(law, self.order)
        return nodes[self.moves[1, self.places]], shares.reshape(-1, self.order)[: len(self.places)]

    def turns(self, law: Any, levels: Real) -> Real:
        """Return each row's cdf given its past, counted from where no noise would take it."""
        nodes, shares = (np.roll(x, 1, axis=0) for x in self.posterior(law))
        _, cells, lags = self.moves[:, self.places]
        starts, spans = (x[cells, None] for x in self._arcs(law))
        levels, turns = levels[self.by_time, None], np.empty(len(cells))
        for lag, _ in self.by_lag:
            own = lags == lag
            centres = law.q**lag * nodes[own] * (lag > 0)
            origin, start = centres[:, :1] - centres, starts[own] - centres
            below = law._steps.evaluate("prob", lag, origin, origin + (start - origin) % TAU)
            if self.half:
                below += levels[own] * law._steps.evaluate("prob", lag, start, start + spans[own])
            turns[own] = (shares[own] * below).sum(axis=1)
        return self._for_rows(turns)
