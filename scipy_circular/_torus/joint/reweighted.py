"""A marginal, reweighted by the law of the copula's angle that stands for it."""

from typing import Any

import numpy as np

from ..._core.elementwise import TAU, Real, log

# The weight is constant over levels this close to an end, which may have underflowed.
_END = 1e-100


class Reweighted:
    """A law on an interval, reweighted by a circular family's law of 2 pi times its cdf.

    The methods take that law's shapes and `loc` last. Levels near 1 are held as small negative
    numbers, so that both tails keep their digits.
    """

    def __init__(self, flat: Any, family: Any) -> None:
        self.flat, self.rising, self.falling = flat, family.on(0.0, TAU), family.on(-TAU, 0.0)

    def logpdf(self, x: Real, *parameters: Real) -> Real:
        weight = self.rising.logpdf(TAU * self.flat.cdf(x), *parameters)
        return weight + log(TAU) + self.flat.logpdf(x)

    def cdf(self, x: Real, *parameters: Real) -> Real:
        return self.rising.cdf(TAU * self.flat.cdf(x), *parameters)

    def sf(self, x: Real, *parameters: Real) -> Real:
        return self.falling.sf(-TAU * self.flat.sf(x), *parameters)

    def _log_tail(self, tail: Real, log_level: Real, parameters: tuple[Real, ...]) -> Real:
        at_end = self.rising.logpdf(0.0, *parameters) + log(TAU) + log_level
        return np.where(log_level < log(_END), at_end, tail)

    def logcdf(self, x: Real, *parameters: Real) -> Real:
        tail = self.rising.logcdf(TAU * self.flat.cdf(x), *parameters)
        return self._log_tail(tail, self.flat.logcdf(x), parameters)

    def logsf(self, x: Real, *parameters: Real) -> Real:
        tail = self.falling.logsf(-TAU * self.flat.sf(x), *parameters)
        return self._log_tail(tail, self.flat.logsf(x), parameters)

    def ppf(self, q: Real, *parameters: Real) -> Real:
        return self.flat.ppf(self.rising.ppf(q, *parameters) / TAU)

    def isf(self, q: Real, *parameters: Real) -> Real:
        return self.flat.isf(self.falling.isf(q, *parameters) / -TAU)
