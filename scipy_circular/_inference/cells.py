"""Rows of data on the torus that were rounded, each column to a grid of its own."""

import itertools
import math
from typing import Any

import numpy as np
from scipy.special import roots_legendre, softmax
from scipy.stats import FitError, qmc

from .._core.data.grid import Grid, checked_resolution, find_step
from .._core.elementwise import Real
from .._core.window import Window
from .._torus.joint.law import Joint

MAX_NODES = 4_000_000
_ORDERS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
# In the whole sample's log-likelihood, where one standard error is worth a half.
_TOLERANCE = 1e-3


def find_grids(rows: Real, windows: list[Window | None], resolution: Any) -> list[Grid | None]:
    """Return each column's grid, or None if it is exact. A column on the line has no window."""
    steps = list(resolution) if np.ndim(resolution) == 1 else [resolution] * len(windows)
    if len(steps) != len(windows):
        raise ValueError(
            f"resolution must be one step, or one for each of the {len(windows)} columns, "
            f"not {resolution!r}"
        )
    grids: list[Grid | None] = []
    for column, window, step in zip(rows.T, windows, steps, strict=True):
        period = window.period if window else 4.0 * float(np.ptp(column))
        if isinstance(step, str) and step == "auto":
            step = find_step(column, period)
        if step is None or not (step := checked_resolution(step, period)):
            grids.append(None)
        elif window:
            grids.append(Grid.through(column, step, window))
        else:
            grids.append(Grid(step, float(column[0]), Window(-1e300, 1e300)))
    return grids


class Cells:
    """The distinct cells of the data. Their probabilities come from Gauss's rule.

    A law's own `prob` integrates each box adaptively, which is too slow to climb on. It serves
    only for a joint law, whose fit does not climb.
    """

    def __init__(self, rows: Real, weights: Real, steps: Real) -> None:
        self.centres, places = np.unique(rows, axis=0, return_inverse=True)
        self.counts = np.bincount(places.ravel(), weights)
        self.steps = steps
        self.order = 1
        self._rules: dict[int, tuple[Real, Real]] = {}

    def size(self, order: int) -> int:
        return len(self.counts) * math.prod(order if step else 1 for step in self.steps)

    def _rule(self, order: int) -> tuple[Real, Real]:
        if order not in self._rules:
            nodes, weights = roots_legendre(order)
            rule = np.c_[0.5 * nodes, 0.5 * weights]
            axes = [step * rule if step else [(0.0, 1.0)] for step in self.steps]
            offsets, factors = np.array(list(itertools.product(*axes))).transpose(2, 0, 1)
            self._rules[order] = self.centres + offsets[:, None], factors.prod(axis=1)
        return self._rules[order]

    def _takes_boxes(self, law: Any) -> bool:
        """The end of a marginal's support may cut through a cell, which no rule follows well."""
        return isinstance(law, Joint) and law.dim <= 3 and bool(self.steps.all())

    def log_likelihood(self, law: Any, order: int | None = None) -> float:
        if self._takes_boxes(law):
            boxes = law.prob(self.centres - 0.5 * self.steps, self.centres + 0.5 * self.steps)
            return float(np.log(boxes) @ self.counts)
        points, weights = self._rule(order or self.order)
        terms = law.logpdf(points)
        largest = terms.max(axis=0).clip(min=-1e300)
        return float((largest + np.log(weights @ np.exp(terms - largest))) @ self.counts)

    def refine(self, law: Any) -> bool:
        """Take as many nodes as this law needs, and tell whether that is more than before."""
        if self._takes_boxes(law):
            return False
        before = enough = self.order
        height = self.log_likelihood(law)
        tolerance = _TOLERANCE * max(1.0, self.counts.sum() / 1000.0)
        for order in _ORDERS[_ORDERS.index(before) + 1 :]:
            if self.size(order) > MAX_NODES:
                break
            finer = self.log_likelihood(law, order)
            if not abs(finer - height) > tolerance:
                self.order = enough
                return enough > before
            enough, height = order, finer
        raise FitError(
            f"cells of {self.steps.tolist()} are too wide for this law, or too many, to integrate "
            f"with {_ORDERS[-1]} nodes an axis and {MAX_NODES:,} in all; use finer data, or pass "
            "resolution=0 if the cells are narrow"
        )

    def finer(self) -> bool:
        """Take more nodes, and tell whether the limits allowed it."""
        order = _ORDERS[min(_ORDERS.index(self.order) + 2, len(_ORDERS) - 2)]
        if order <= self.order or self.size(order) > MAX_NODES:
            return False
        self.order = order
        return True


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
