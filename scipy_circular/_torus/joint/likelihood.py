"""A joint law's log-likelihood: a term for each marginal, and for each factor of the copula.

A search changes one or two numbers at a time, so among many points each term has few distinct
values, and only those are computed. A rounded row is a box in the copula's angles. The marginals
give its sides exactly, even where a support ends inside a cell, and Gauss's rule does the rest.
"""

import math
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import FitError

from ..._core.data.dataset import Data
from ..._core.elementwise import INF, TAU, Real
from ..._core.layout import Layout
from ..._core.likelihood import Likelihood, cell_rule
from ..._core.parametrisation import Parametrisation
from ..parts import Versions, distinct, locate
from .margin import Margin

_ROWS_AT_ONCE, _NODES_AT_ONCE = 8192, 32_768
# Freezing a marginal takes about as long as so many densities.
_FREEZING = 2000
_MAX_BOX_DIM = 3


class _Sides(NamedTuple):
    """For some margins and each row: the marginal's term, and the middle and span of the arc."""

    logs: Real
    middles: Real
    spans: Real


class _Column:
    """One component of some rows. Real data repeat their values, which are evaluated once."""

    def __init__(self, values: Real, step: float) -> None:
        self.values, self.places = np.unique(values, return_inverse=True)
        self.step = step

    def _side(self, margin: Margin | None) -> Real:
        if margin is None:
            return np.multiply.outer([-INF, 0.0, 0.0], np.ones(self.values.size))
        if not self.step:
            logs = margin.law.logpdf(self.values)
            return logs, margin.angle(self.values), np.zeros(logs.size)
        lower = self.values - 0.5 * self.step
        mass = margin.mass(lower, lower + self.step)
        start, span = margin.side(lower, mass)
        return np.log(mass), start + 0.5 * span, span

    def through(self, margins: Sequence[Margin | None]) -> _Sides:
        sides = np.array(list(map(self._side, margins))).swapaxes(0, 1)
        return _Sides(*sides.take(self.places, axis=-1))


@cache
def _rule(order: int, rounded: tuple[bool, ...]) -> tuple[Real, Real]:
    """Return nodes in a unit box about zero, and their weights."""
    offsets, weights = cell_rule(np.zeros((1, len(rounded))), np.array(rounded, float), order)
    return offsets[:, 0], weights


def _in_radians(copula: Any) -> Any:
    return copula.on(0.0, TAU)


class JointLikelihood(Likelihood):
    """`factors` are the components of each of the copula's factors.

    With several factors, rounded rows count by each factor's own box. For a tree, that is the law
    of cells which is Markov along it and gives each edge's pair of cells its exact probability.
    """

    def __init__(self, data: Data, factors: Sequence[Sequence[int]]) -> None:
        super().__init__(data)
        self._steps = np.zeros(data.dim) if data.half_widths is None else data.steps
        self._widest = max(np.count_nonzero(self._steps[list(kept)]) for kept in factors)
        self._by_boxes = False

    @property
    def size(self) -> int:
        return super().size + _FREEZING * self.data.dim

    @cached_property
    def _blocks(self) -> list[tuple[list[_Column], Real]]:
        values, counts = self.data.values, self.data.counts
        parts = (slice(i, i + _ROWS_AT_ONCE) for i in range(0, len(values), _ROWS_AT_ONCE))
        return [
            (list(map(_Column, values[p].T, self._steps, strict=True)), counts[p]) for p in parts
        ]

    def _nodes(self, order: int) -> int:
        return len(self.data.values) * math.prod([order] * self._widest)

    def refine(self, law: Any) -> bool:
        if self._by_boxes:
            return False
        try:
            return super().refine(law)
        except FitError:
            if self.data.dim > _MAX_BOX_DIM or not self._steps.all():
                raise
        self._by_boxes = True  # Adaptive, and so far slower.
        return True

    def _dependence(
        self, copula: Any, kept: Sequence[int], middles: Real, spans: Real, order: int
    ) -> Real:
        """Return the log of the copula's mean density in each box, over the uniform law's."""
        if self._by_boxes:
            mass = copula.prob(middles - 0.5 * spans, middles + 0.5 * spans)
            return np.log(mass) - np.log(spans / TAU).sum(axis=-1)
        offsets, weights = _rule(order, tuple(self._steps[list(kept)] > 0.0))
        if len(weights) == 1:
            return copula.logpdf(middles) + len(kept) * math.log(TAU)
        logs = copula.logpdf(middles[..., None, :] + spans[..., None, :] * offsets)
        largest = logs.max(axis=-1).clip(min=-1e300)
        mean = np.exp(logs - largest[..., None]) @ weights
        return largest + np.log(mean) + len(kept) * math.log(TAU)

    def terms(self, law: Any) -> Real:
        return self._by_rule(law, self.order)

    @np.errstate(all="ignore")
    def _by_rule(self, law: Any, order: int) -> Real:
        layout, found = Layout(law._angles), []
        for columns, _ in self._blocks:
            sides = [one.through([m]) for one, m in zip(columns, law._margins, strict=True)]
            logs, middles, spans = np.array(sides)[:, :, 0].transpose(1, 2, 0)
            terms: Real = logs.sum(axis=1)
            for kept, path in law._angles._factors():
                factor = _in_radians(locate(layout, *path)[0].value)
                own = self._dependence(factor, kept, middles[:, kept], spans[:, kept], order)
                terms += np.where(terms > -INF, own, 0.0)
            found.append(terms)
        return np.concatenate(found)

    @np.errstate(all="ignore")
    def at(self, fitted: Parametrisation, points: Real) -> Real:
        layout, numbers, heights = fitted.layout, fitted.numbers(points), np.zeros(len(points))
        if not len(points):
            return heights
        upright = partial(Margin, sign=1, offset=0.0)
        margins = [Versions(*locate(layout, 1, j), numbers, upright) for j in range(self.data.dim)]
        factors = [
            (kept, Versions(*locate(layout, 0, *path), numbers, _in_radians))
            for kept, path in fitted.law.copula._factors()
        ]
        signs, offsets = fitted.law.signs, numbers[:, locate(layout, 3)[1]]
        for columns, counts in self._blocks:
            sides = [one.through(m.laws) for one, m in zip(columns, margins, strict=True)]
            for side, margin in zip(sides, margins, strict=True):
                heights += (side.logs @ counts)[margin.which]
            for kept, versions in factors:
                keys = np.column_stack([versions.which, *(margins[j].which for j in kept)])
                firsts, which = distinct(np.hstack([keys, offsets[:, kept]]))
                totals = np.full(len(firsts), -INF)
                for factor, group in self._groups(versions, firsts, counts.size):
                    at = firsts[group]
                    middles, spans = np.empty((2, len(kept), len(at), counts.size))
                    for k, j in enumerate(kept):
                        own = margins[j].which[at]
                        middles[k] = signs[j] * sides[j].middles[own] - offsets[at, j, None]
                        spans[k] = sides[j].spans[own] if self._steps[j] else 0.0
                    box = middles.transpose(1, 2, 0), spans.transpose(1, 2, 0)
                    totals[group] = self._dependence(factor, kept, *box, self.order) @ counts
                heights += totals[which]
        return np.where(np.isnan(heights), -INF, heights)

    def _groups(self, versions: Versions, points: Real, rows: int) -> list[tuple[Any, Real]]:
        """Split points into groups that share a valid factor, and whose nodes fit the cache."""
        step = 1 + _NODES_AT_ONCE // (rows * int(self.order**self._widest))
        which, groups = versions.which[points], []
        for index, law in enumerate(versions.laws):
            (group,) = (which == index).nonzero()
            if law is not None:
                groups += [(law, group[i : i + step]) for i in range(0, len(group), step)]
        return groups
