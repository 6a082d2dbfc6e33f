"""The law of one component of a joint law, when the copula's angle for it is not uniform."""

from typing import Any

import numpy as np
from scipy.fft import rfft

from ..._circle.base import numerical_gen
from ..._circle.law import Law
from ..._circle.numerical.elements import equal_elements
from ..._circle.seam import Seam
from ..._core.checks import real
from ..._core.elementwise import NAN, PI, TAU, Real, patch, remainder
from ..._core.parameters import unbounded
from ..circular import rotated
from .line_conditional import conditional_gen
from .margin import Margin
from .reweighted import Reweighted

_GRIDS, _AT_ONCE = 2 ** np.arange(7, 15), 2**16
# A moment's error comes from frequencies twice as high, and so is about the square of these.
_UPPER_FREQUENCIES, _MASS_ERROR = 1e-7, 1e-12


class _ReweightedLaw(Law):
    """The circular case, in radians from the marginal's mean direction."""

    def __init__(self, reweighted: Reweighted, *parameters: Real) -> None:
        self.reweighted = reweighted
        self.values: Real = parameters
        if any(map(np.ndim, parameters)):
            self.values = np.array(np.broadcast_arrays(*parameters))

    def logpdf(self, angle: Real) -> Real:
        return self.reweighted.logpdf(remainder(angle), *self.values)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        flat = self.reweighted.flat
        below = flat.cdf(start)
        level = np.where(below < 0.5, below, -flat.sf(start))
        # Each law is turned to put the arc's start at zero, where a tiny width keeps its digits.
        *shapes, loc, _ = flat._parameters()
        span = TAU * flat.dist.prob(0.0, width, *shapes, loc - start)
        *shapes, lag = self.values
        return real(self.reweighted.rising.prob(0.0, span, *shapes, lag - TAU * level))

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        reweighted, parameters = self.reweighted, self.values
        below = reweighted.cdf(seam.start, *parameters)
        target = np.where(below < 0.5, below, -reweighted.sf(seam.start, *parameters))
        target = target - q if upper else target + q
        turns = np.rint(target)
        target = target - turns
        ends = reweighted.isf(abs(target), *parameters), reweighted.ppf(abs(target), *parameters)
        end = np.where(target < 0.0, *ends)
        edge = seam.edge(upper)
        turns = turns + (below >= 0.5) - (target < 0.0)
        return (seam.mean + TAU * (turns + np.rint((edge - seam.start - seam.mean) / TAU))) + end

    def draw(self, rng: Any, size: int | None) -> Real:
        return self.reweighted.ppf(rng.random(size), *self.values)

    def trig_moment(self, order: Real) -> Real:
        if self.is_single:
            return super().trig_moment(order)
        # A table for each law is slow. Smooth densities need only the trapezoid rule, on a grid
        # that they all share, which doubles for those that have not settled.
        orders = np.broadcast_to(order, self.values.shape[1:])
        moments, pending = np.full(orders.size, NAN + 0j), np.arange(orders.size)
        for size in _GRIDS[4 * orders.max() < _GRIDS]:
            for part in np.array_split(pending, 1 + pending.size * size // _AT_ONCE):
                moments[part] = self._by_trapezoids(part, orders[part], size)
            if not (pending := np.flatnonzero(np.isnan(moments))).size:
                break
        return patch(moments, np.isnan(moments), Law.trig_moment, self, order)

    def _by_trapezoids(self, laws: Real, orders: Real, size: int) -> Real:
        """Return NaN where the density's upper frequencies show that the grid is too coarse."""
        grid = remainder(np.arange(size) * (TAU / size))
        density = np.exp(self.reweighted.logpdf(grid, *self.values[:, laws, None]))
        moments = rfft(density).conj() * (TAU / size)
        is_settled = abs(moments[:, 3 * size // 8 :]).max(axis=1) < _UPPER_FREQUENCIES
        is_settled &= abs(moments[:, 0] - 1.0) < _MASS_ERROR
        return np.where(is_settled, moments[np.arange(len(laws)), orders.astype(int)], NAN)

    def landmarks(self) -> Real:
        tails = np.array([1e-9, 1e-6, 1e-3, 0.03, 0.2, 0.45])
        return np.concatenate(
            [f(tails, *self.values) for f in (self.reweighted.ppf, self.reweighted.isf)]
        )

    @property
    def is_single(self) -> bool:
        return type(self.values) is tuple

    def groups(self) -> Any:
        distinct, labels = np.unique(self.values, axis=1, return_inverse=True)
        laws = (_ReweightedLaw(self.reweighted, *column) for column in distinct.T.tolist())
        return zip(laws, equal_elements(labels.ravel()), strict=True)


class _Factory:
    constraint = ""

    def __init__(self, reweighted: Reweighted) -> None:
        self.reweighted = reweighted
        self.parameters = tuple(map(unbounded, [*reweighted.rising._shape_names, "lag"]))

    def valid(self, *parameters: Real) -> Any:
        return abs(sum(parameters)) < np.inf

    def __call__(self, *parameters: Real) -> Law:
        return _ReweightedLaw(self.reweighted, *parameters)


def component_law(margin: Margin, angle_law: Any) -> Any:
    """Return the frozen law of a component, given the law of its angle in radians."""
    levels = rotated(angle_law, margin.sign, margin.sign * margin.shift)
    parameters = levels._parameters()[:-1]
    shapes = ", ".join([*levels.dist._shape_names, "lag"])
    name = f"conditional({margin.law.dist.name})"
    if not margin.circular:
        reweighted = Reweighted(margin.flat, levels.dist)
        family = conditional_gen(reweighted, a=margin.low, b=margin.high, name=name, shapes=shapes)
        return family(*parameters)
    family = numerical_gen(a=margin.low, b=margin.high, name=name, shapes=shapes)
    family._law = _Factory(Reweighted(margin.flat.on(-PI, PI), levels.dist))
    return family(*parameters, loc=margin.centre)
