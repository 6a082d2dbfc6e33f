"""Rules for integrals in several dimensions, refined until they agree."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import qmc

from ..blocks import BLOCK
from ..elementwise import INF, PI, TAU, Real

# Beyond this many dimensions, a product of rules loses to quasi-random points.
MAX_PRODUCT_DIMENSIONS = 4
_REPLICATES = 8
# Student's t with 7 degrees of freedom exceeds this once in 200 times.
_STANDARD_ERRORS = 4.0


class Product(NamedTuple):
    """The product of one rule for each dimension. Both arrays have a row for each."""

    nodes: Real
    weights: Real

    @property
    def size(self) -> int:
        return int(self.nodes.shape[1] ** len(self.nodes))

    def blocks(self) -> Iterator[tuple[Real, Real]]:
        """Yield points, of shape (dimensions, n), and their weights."""
        dimensions, count = self.nodes.shape
        for first in range(0, self.size, BLOCK):
            rest = np.arange(first, min(first + BLOCK, self.size))
            points, weights = np.empty((dimensions, rest.size)), np.ones(rest.size)
            for axis in range(dimensions):
                whole = rest // count
                digit, rest = rest - whole * count, whole
                self.nodes[axis].take(digit, out=points[axis], mode="clip")
                weights *= self.weights[axis].take(digit)
            yield points, weights


@lru_cache(maxsize=8)
def _sobol_angles(dimensions: int, first: int, count: int) -> Real:
    sequence = qmc.Sobol(dimensions, scramble=False)
    return TAU * (sequence.fast_forward(first) if first else sequence).random(count).T.copy()


class Shifted(NamedTuple):
    """The first `size` of Sobol's points on the torus, all turned by one random shift."""

    shift: Real
    size: int

    def blocks(self) -> Iterator[tuple[Real, Real]]:
        count = min(self.size, 4096)
        for first in range(0, self.size, count):
            points = _sobol_angles(len(self.shift), first, count) + self.shift[:, None]
            yield points, np.full(count, 1.0 / self.size)


# One rule, or several whose mean is the estimate and whose spread is its error.
type Level = Sequence[Any]


def node_counts(dimensions: int, budget: float, count: int = 12) -> Iterator[int]:
    """Yield growing, even numbers of nodes an axis, while their product is within the budget."""
    growth = max(1.2, 2.0 ** (1.0 / max(dimensions, 1)))
    while max(count, count**dimensions) <= budget:
        yield count
        count = 2 * math.ceil(0.5 * growth * count)


def torus_levels(slopes: Real, budget: float) -> Iterator[Level]:
    """Yield ever finer rules for a mean over the torus, with at most `budget` nodes.

    A product rule crowds its nodes near zero, by the inverse of each dimension's slope.
    """
    dimensions = len(slopes)
    if dimensions <= MAX_PRODUCT_DIMENSIONS:
        bend = 1.0 - slopes[:, None]
        for count in node_counts(dimensions, budget):
            t = (2.0 * np.arange(count) + (1.0 - count)) * (PI / count)
            yield [Product(t - bend * np.sin(t), (1.0 - bend * np.cos(t)) / count)]
        return
    shifts = np.random.default_rng(0).uniform(0.0, TAU, (_REPLICATES, dimensions))
    for power in range(10, math.floor(math.log2(budget / _REPLICATES)) + 1):
        yield [Shifted(shift, 2**power) for shift in shifts]


def integrate(rule: Product | Shifted, integrand: Callable[[Real], Real]) -> Real:
    """Apply a rule to ``integrand(points)``, whose last axis runs over the points."""
    return sum(np.einsum("...n,n->...", integrand(x), weights) for x, weights in rule.blocks())


class Settled(NamedTuple):
    value: Real
    error: float
    level: Level

    def within(self, limit: float, what: str, remedy: str) -> Real:
        """Return the value, or refuse if its error is above the limit."""
        if not self.error <= limit:
            raise ValueError(
                f"{what} is found numerically, and its error of {self.error:.1g} here is above "
                f"the limit of {limit:g}; {remedy}"
            )
        return self.value


@np.errstate(all="ignore")
def settle(
    levels: Iterable[Level], estimate: Callable[[Any], Real], tolerance: float, coarse: float = 0.0
) -> Settled:
    """Refine ``estimate(rule)`` to an absolute tolerance; to `coarse`, for quasi-random rules."""
    found = Settled(INF, INF, ())
    for level in levels:
        values = np.array([estimate(rule) for rule in level])
        value = values.mean(axis=0)
        if len(level) > 1:
            errors = values.std(axis=0, ddof=1) * (_STANDARD_ERRORS / math.sqrt(len(level)))
        else:
            errors = 2.0 * abs(value - found.value)
        found = Settled(value, float(np.max(errors)), level)
        if found.error <= (coarse if len(level) > 1 else tolerance):
            break
    return found
