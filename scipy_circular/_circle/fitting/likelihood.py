"""The log-likelihood of angles and arcs, for many values of a family's parameters at once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.likelihood import Likelihood
from ..._core.parametrisation import Parametrisation
from ..law import in_radians
from .log_likelihood import log_likelihoods, mean_log_likelihood, rough_mean_of_cells


class ArcLikelihood(Likelihood):
    """Angles are measured from the direction of the law `near`, so that small turns count."""

    def __init__(self, data: Data, near: Any) -> None:
        super().__init__(data)
        self._family = near.dist
        *_, self._loc, scale = near._parameters()
        self._window = near.dist._window.scaled(scale)

    @property
    def size(self) -> int:
        return len(self.data.values)

    def refine(self, law: Any) -> bool:
        return False

    @cached_property
    def _sample(self) -> Any:
        return self.data.observations(self._window).sample([0], self._loc)

    @cached_property
    def _unit_terms(self) -> Real:
        """What the unit adds to each row's term: a density has one, and a probability none."""
        cells = self.data.half_widths
        exact = np.ones(self.size) if cells is None else cells[:, 0] == 0.0
        return exact * np.log(self._window.radians_per_unit)

    def _law(self, shapes: list[Real]) -> Any:
        return self._family._law(*in_radians(self._family._law, self._family._window, shapes))

    @np.errstate(all="ignore")
    def terms(self, law: Any) -> Real:
        if self.data.half_widths is None:
            return super().terms(law)
        offsets = self._sample.angles[:, 0] - self._window.centred(law._bound.loc - self._loc)
        terms = log_likelihoods(law._bound.law, offsets, self._sample.half_widths[:, 0])
        return terms + self._unit_terms

    def _columns(self, fitted: Parametrisation, points: Real) -> list[Real]:
        """Return the shapes and `loc`: arrays if they are estimated, and otherwise floats."""
        columns = zip(fitted.layout.names, fitted.numbers(points).T, strict=True)
        return [x.copy() if name in fitted.labels else x.item(0) for name, x in columns][:-1]

    def _valid(self, shapes: list[Real]) -> Real:
        law = self._family._law
        return law.valid(*in_radians(law, self._family._window, shapes))

    def constraint(self, fitted: Parametrisation) -> Callable[[Real], Real] | None:
        def allows(points: Real) -> Real:
            return self._valid(self._columns(fitted, points)[:-1]) & np.ones(len(points), bool)

        return allows if self._family._law.constraint else None

    def at(self, fitted: Parametrisation, points: Real) -> Real:
        return self._at(fitted, points, mean_log_likelihood)

    def roughly_at(self, fitted: Parametrisation, points: Real) -> Real:
        cells = self.data.half_widths is not None and not self.data.censored
        return self._at(fitted, points, rough_mean_of_cells if cells else mean_log_likelihood)

    def _at(self, fitted: Parametrisation, points: Real, mean_of: Callable[..., Real]) -> Real:
        *shapes, loc = self._columns(fitted, points)
        valid = self._valid(shapes)
        if not np.all(valid):
            heights = np.full(len(points), -INF)
            if np.any(valid):
                heights[valid] = self._at(fitted, points[valid], mean_of)
            return heights
        zeros = np.zeros(len(points), dtype=np.intp)
        directions = self._window.to_radians(loc - self._loc) + zeros
        mean = mean_of(self._law(shapes), self._sample, zeros, directions)
        return self.data.size * mean + self.data.total(self._unit_terms)
