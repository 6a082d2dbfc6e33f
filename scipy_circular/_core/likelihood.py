"""The log-likelihood of independent rows, exact or rounded, for any law with a log density.

A law's `_likelihood(data)` returns one of these, or a subclass that knows its cells' probabilities.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax
from scipy.stats import FitError, qmc

from .data.dataset import Data
from .elementwise import INF, Real
from .numerics.quadrature import unit_rule
from .parametrisation import Parametrisation

MAX_NODES = 4_000_000
_ORDERS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
# In the whole sample's log-likelihood, where one standard error is worth a half.
_TOLERANCE = 1e-3


class Likelihood:
    """A cell's probability comes from Gauss's rule, with `order` nodes on each rounded axis.

    A law's own `prob` integrates each box adaptively, which is too slow to climb on.
    """

    def __init__(self, data: Data) -> None:
        self.data = data
        self.order = 1
        self._rules: dict[int, tuple[Real, Real]] = {}

    @property
    def size(self) -> int:
        """How many densities one log-likelihood takes."""
        return self._nodes(self.order)

    def terms(self, law: Any) -> Real:
        """Return each row's log density, or the log probability of its cell."""
        if self.data.half_widths is None:
            return self._log_density(law, self.data.values)
        return self._by_rule(law, self.order)

    @np.errstate(all="ignore")
    def total(self, law: Any) -> float:
        return float(self.data.total(self.terms(law)))

    def at(self, fitted: Parametrisation, points: Real) -> Real:
        """Return the log-likelihood for each row of estimated values; -inf if they are invalid."""
        heights = np.full(len(points), -INF)
        for i, point in enumerate(points):
            try:
                law = fitted.law_at(point)
            except ValueError:  # The family alone knows its parameter space.
                continue
            heights[i] = self.total(law)
        return heights

    def roughly_at(self, fitted: Parametrisation, points: Real) -> Real:
        """Do as `at` does, for thousands of points that need only a few digits."""
        return self.at(fitted, points)

    def constraint(self, fitted: Parametrisation) -> Callable[[Real], Real] | None:
        """Return a test of which rows are valid, if there is one much cheaper than `at`."""
        return None

    def _log_density(self, law: Any, points: Real) -> Real:
        return law.logpdf(points if self.data.dim > 1 else points[..., 0])

    def _nodes(self, order: int) -> int:
        rounded = 0 if self.data.half_widths is None else np.count_nonzero(self.data.steps)
        return len(self.data.values) * math.prod([order] * rounded)

    def _by_rule(self, law: Any, order: int) -> Real:
        if order not in self._rules:
            self._rules[order] = cell_rule(self.data.values, self.data.steps, order)
        points, weights = self._rules[order]
        terms = self._log_density(law, points)
        largest = terms.max(axis=0).clip(min=-1e300)
        return largest + np.log(weights @ np.exp(terms - largest))

    @np.errstate(all="ignore")
    def refine(self, law: Any) -> bool:
        """Take as many nodes as this law needs, and tell whether that is more than before."""
        if self.data.half_widths is None:
            return False
        before = enough = self.order
        height = self.total(law)
        tolerance = _TOLERANCE * max(1.0, self.data.size / 1000.0)
        for order in _ORDERS[_ORDERS.index(before) + 1 :]:
            if self._nodes(order) > MAX_NODES:
                break
            finer = self.data.total(self._by_rule(law, order))
            if not abs(finer - height) > tolerance:
                self.order = enough
                return enough > before
            enough, height = order, finer
        raise FitError(
            f"cells of {self.data.steps.tolist()} are too wide for this law, or too many, to "
            f"integrate with {_ORDERS[-1]} nodes an axis and {MAX_NODES:,} in all; use finer data, "
            "or pass resolution=0 if the cells are narrow"
        )

    def finer(self) -> bool:
        """Take more nodes, and tell whether the limits allowed it."""
        order = _ORDERS[min(_ORDERS.index(self.order) + 2, len(_ORDERS) - 2)]
        if order <= self.order or self._nodes(order) > MAX_NODES:
            return False
        self.order = order
        return True


def cell_rule(centres: Real, steps: Real, order: int) -> tuple[Real, Real]:
    """Return Gauss's nodes in each cell, as (nodes, cells, components), and their weights."""
    nodes, weights = unit_rule(order)
    rule = np.c_[nodes - 0.5, weights]
    axes = [step * rule if step else [(0.0, 1.0)] for step in steps]
    offsets, factors = np.array(list(itertools.product(*axes))).transpose(2, 0, 1)
    return centres + offsets[:, None], factors.prod(axis=1)


def scattered(centres: Real, steps: Real, count: int) -> Real:
    """Return evenly spread points in each cell, with shape (count, cells, components).

    Each cell has its own shift, so that no ridge can run through the points of them all.
    """
    pattern = qmc.Sobol(len(steps), scramble=False).random(count)[:, None]
    shifts = np.random.default_rng(0).random(centres.shape)
    return centres + steps * ((pattern + shifts) % 1.0 - 0.5)


@np.errstate(all="ignore")
def shares(law: Any, points: Real) -> Real:
    """Divide each cell among its `scattered` points, in proportion to the density."""
    return np.nan_to_num(softmax(law.logpdf(points), axis=0))
