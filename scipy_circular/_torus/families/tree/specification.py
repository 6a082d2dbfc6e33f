"""What inference needs of a tree copula, whose likelihood is a sum over its edges."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from ...._core.data.dataset import Data
from ...._core.elementwise import INF, Real
from ...._core.likelihood import Likelihood
from ...._core.parametrisation import Chart, Parametrisation
from ...parts import Versions, locate
from ...specification import TorusSpecification
from ..wehrly_johnson import wehrly_johnson_copula


class TreeLikelihood(Likelihood):
    """Rounded rows count by each edge's pair of cells; see `JointLikelihood`."""

    def __init__(self, data: Data, edges: Real) -> None:
        super().__init__(data)
        self.edges = [Likelihood(data.of_columns(edge)) for edge in edges.tolist()]
        # Each pair's term holds its ends' uniform laws, which must count once in all.
        steps = np.zeros(data.dim) if data.half_widths is None else data.steps
        uniform = np.log(np.where(steps > 0.0, steps, 1.0) / data.periods)
        self._surplus = float((np.bincount(edges.ravel()) - 1) @ uniform)

    @property
    def size(self) -> int:
        return sum(edge.size for edge in self.edges)

    def _with_pairs(self, law: Any) -> Iterator[tuple[Likelihood, Any]]:
        return zip(self.edges, (pair.on(*law._window.ends) for pair in law.pairs), strict=True)

    def terms(self, law: Any) -> Real:
        return sum(edge.terms(pair) for edge, pair in self._with_pairs(law)) - self._surplus

    def refine(self, law: Any) -> bool:
        return sum(edge.refine(pair) for edge, pair in self._with_pairs(law)) > 0

    def at(self, fitted: Parametrisation, points: Real) -> Real:
        numbers, ends = fitted.numbers(points), fitted.law._window.ends
        heights = np.full(len(points), -self._surplus * self.data.size)
        for index, edge in enumerate(self.edges):
            versions = Versions(*locate(fitted.layout, 1, index), numbers, lambda x: x.on(*ends))
            totals = [-INF if pair is None else edge.total(pair) for pair in versions.laws]
            heights += np.take(totals, versions.which)
        return heights


class TreeSpecification(TorusSpecification):
    """Uncertainty is that of the binding laws, given the tree and its signs."""

    def __init__(self, family: Any, dim: int, *args: Any, **options: Any) -> None:
        super().__init__(family, dim, *args, **options)
        self.is_maximum = True
        self._edge = wehrly_johnson_copula.on(*family._window.ends)._specify(2)

    def climb(self, likelihood: Any, law: Any) -> Any:
        return self.family(law.edges, [self._edge.climb(*x) for x in likelihood._with_pairs(law)])

    def covariance(self, chart: Chart, data: Data) -> Real:
        law, blocks = chart.fitted.law, []
        for edge, pair in TreeLikelihood(data, law.edges)._with_pairs(law):
            edge.refine(pair)
            fitted = self._edge.parametrise(pair)
            blocks.append(Chart(fitted, partial(edge.at, fitted)).surface.covariance)
        return block_diag(*blocks)

    def cost(self, rows: int) -> int:
        dim = len(self.windows)
        return dim * (20_000 + rows * (10 + dim // 10))
