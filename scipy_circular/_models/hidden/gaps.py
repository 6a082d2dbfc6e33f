"""The states' laws on rows with missing values, which count by the marginal law of the rest."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.components import Components
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.line import likelihood_of
from ..._core.parametrisation import Coordinates
from ..._core.specification import Specification


def patterns(values: Real) -> Iterator[tuple[Any, list[int]]]:
    """Yield an index of the rows that have the same columns, and those columns, unless none."""
    known = ~np.isnan(values)
    if known.all():
        yield slice(None), list(range(values.shape[1]))
        return
    whole = known.all(axis=1)
    if whole.any():
        yield np.flatnonzero(whole), list(range(values.shape[1]))
    (rows,) = (known.any(axis=1) & ~whole).nonzero()
    kinds, places = np.unique(known[rows], axis=0, return_inverse=True)
    for i, kind in enumerate(kinds):
        yield rows[places.ravel() == i], np.flatnonzero(kind).tolist()


def marginal_of(law: Any, columns: list[int]) -> Any:
    return law if len(columns) == getattr(law, "dim", 1) else law.marginal(columns)


def distinct_cells(data: Data) -> tuple[Data, Any]:
    """Return rounded rows without repeats, and the place of each row among them."""
    if data.half_widths is None:
        return data, slice(None)
    places = np.zeros(len(data.values), np.intp)
    for column in data.values.T:
        levels, own = np.unique(column, return_inverse=True)
        _, members, places = np.unique(places * len(levels) + own, True, True)
    return replace(data.rows(members), weights=1.0 * np.bincount(places)), places


class _MarginalComponents(Components):
    def __init__(self, coordinates: Coordinates, data: Data, columns: list[int]) -> None:
        super().__init__(coordinates, data)
        self.columns, example = columns, coordinates.fitted.law.marginal(columns)
        self.likelihood = likelihood_of(example, data.of_columns(columns))
        self.likelihood.finer()
        self.likelihood.refine(example)

    def coefficients(self, points: Real) -> Real:
        terms = np.full((len(points), len(self.data.values)), -INF)
        for own, point in zip(terms, points, strict=True):
            try:
                law = self.law(point)
            except ValueError:  # The family alone knows its parameter space.
                continue
            own[:] = self.likelihood.terms(law.marginal(self.columns))
        return terms


class _GappedComponents(Components):
    """The complete rows guide the steps of EM, and all rows count in the likelihood."""

    def __init__(self, part: Specification, law: Any, data: Data) -> None:
        super().__init__(Coordinates(part.parametrise(law)), data)
        self.pieces: list[tuple[Real, Components]] = []
        self.whole: tuple[Real, Components] | None = None
        for rows, columns in patterns(data.values):
            if len(columns) == data.dim:
                self.whole = rows, part.components(law, data.rows(rows))
                self.pieces.append(self.whole)
            else:
                piece = _MarginalComponents(self.coordinates, data.rows(rows), columns)
                self.pieces.append((rows, piece))

    def coefficients(self, points: Real) -> Real:
        terms = np.zeros((len(points), len(self.data.values)))
        for rows, piece in self.pieces:
            terms[:, rows] = piece.log_terms(points)
        return terms

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        scores = np.zeros((len(points), self.size, weights.shape[1]))
        hessians = np.zeros((len(points), self.size, self.size))
        for rows, piece in self.pieces:
            scores[..., rows], bends = piece.derivatives(points, weights[:, rows])
            hessians += bends
        return scores, hessians

    def improve(self, points: Real, weights: Real) -> Real:
        if self.whole is None:
            return points
        return self.whole[1].improve(points, weights[:, self.whole[0]])

    def start(self, points: Real, weights: Real) -> Real:
        if self.whole is None:
            return points
        return self.whole[1].start(points, weights[:, self.whole[0]])


def _with_gaps(part: Specification, law: Any, data: Data) -> Components:
    if np.isnan(data.values).any():
        return _GappedComponents(part, law, data)
    return part.components(law, data)


def gapped_components(part: Specification, law: Any, data: Data) -> Components:
    """Return many laws like this one, on rows that may hold NaN."""
    return part.components_by_part(law, data, _with_gaps)
