"""The states' log terms along a series, and from them the chain's likelihood and residuals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax

from ..._core.data.dataset import Data
from ..._core.data.unit_vectors import spheres_in
from ..._core.elementwise import NAN, Real
from ..._core.likelihood import Likelihood
from ..._core.line import likelihood_of
from ..combined import arc_or_interval
from ..mixture.base import draw_labels
from ..series import Series
from .gaps import distinct_cells, marginal_of, patterns

_LABELS_SEED = 0x165667B19E3779F9


class StateTerms:
    """Each state's log density or log probability of some rows, for laws near these."""

    @np.errstate(all="ignore")
    def __init__(self, data: Data, near: Sequence[Any]) -> None:
        self.count, self.pieces = len(data.values), []
        for rows, columns in patterns(data.values):
            own = data.rows(rows)
            cells, places = distinct_cells(
                own.of_columns(columns) if len(columns) < data.dim else own
            )
            laws = [marginal_of(law, columns) for law in near]
            parts = [likelihood_of(law, cells) for law in laws]
            if cells.half_widths is not None:
                # A state needs a fine rule only in the cells where it counts.
                rough = [part.terms(law) for part, law in zip(parts, laws, strict=True)]
                for j, shares in enumerate(np.nan_to_num(softmax(rough, axis=0))):
                    weighted = replace(cells, weights=shares * cells.counts + 1e-100)
                    parts[j] = likelihood_of(laws[j], weighted)
                    parts[j].refine(laws[j])
            self.pieces.append((rows, columns, places, parts))

    def __call__(self, laws: Sequence[Any]) -> Real:
        terms = np.zeros((len(laws), self.count))
        for rows, columns, places, parts in self.pieces:
            for own, law, part in zip(terms, laws, parts, strict=True):
                own[rows] = part.terms(marginal_of(law, columns))[places]
        return terms


class ChainLikelihood(Likelihood):
    def __init__(self, series: Series, near: Any) -> None:
        super().__init__(series)
        self.series, self._states = (
            series,
            StateTerms(series.unordered(slice(None)), near.components),
        )

    def of_states(self, law: Any) -> Real:
        """Return each state's log term at each time."""
        return self.series.in_time(self._states(law.components), 0.0)

    @np.errstate(all="ignore")
    def terms(self, law: Any) -> Real:
        return law._filtered(self.of_states(law), self.series.firsts)[1][self.series.times]

    def refine(self, law: Any) -> bool:
        return False


def _cell_turns(law: Any, x: Real, half: float, origin: float | None, levels: Real) -> Real:
    """Return the cdf at a level of each cell; an angle's runs from the origin."""
    if origin is None:
        below = law.cdf(x - half)
    else:
        below = (law.cdf(law.wrap(x - half)) - law.cdf(law.wrap(origin))) % 1.0
    return below + levels * arc_or_interval(law, x - half, x + half) if half else below


def _by_drawn_states(laws: Sequence[Any], data: Data, predicted: Real) -> Real:
    """A sphere has no conditional laws, so each row is judged by a state drawn for it."""
    turns, rng = np.full(data.values.shape[::-1], NAN), np.random.default_rng(_LABELS_SEED)
    (rows,) = np.isfinite(data.values.sum(axis=1)).nonzero()
    x = data.values[rows]
    shares = softmax(np.log(predicted[:, rows]) + [law.logpdf(x) for law in laws], axis=0)
    labels, free = draw_labels(rng, shares, len(rows)), data.dim - len(spheres_in(data.windows))
    own = np.array([law._uniform_turns(x)[:free] for law in laws])
    turns[: own.shape[1], rows] = own[labels, :, np.arange(len(rows))].T
    return turns


def forecast_turns(law: Any, series: Series, predicted: Real, levels: Real) -> Real:
    """Return each value's cdf given the earlier columns, under the states' mixture for its row."""
    data, laws = series.unordered(slice(None)), law.components
    if spheres_in(data.windows):
        return _by_drawn_states(laws, data, predicted)
    turns = np.full(levels.shape, NAN)
    halves = 0.5 * data.steps * (data.half_widths is not None)
    for j, window in enumerate(data.windows):
        # From the mean direction, a residual does not depend on where zero is.
        origin = np.nan_to_num(marginal_of(law.stationary, [j]).mean()) if window else None
        for rows, columns in patterns(data.values[:, : j + 1]):
            if j not in columns:
                continue
            own, shares = data.rows(rows), predicted[:, rows]
            given = [marginal_of(state, columns) for state in laws]
            if earlier := columns[:-1]:
                margins = [marginal_of(state, earlier) for state in laws]
                terms = StateTerms(own.of_columns(earlier), margins)(margins)
                shares = softmax(np.log(shares) + terms, axis=0)
                known = dict(enumerate(own.values.T[earlier]))
                given = [state.conditional(known) for state in given]
            x, level = own.values[:, j], levels[j, rows]
            each = [_cell_turns(state, x, halves[j], origin, level) for state in given]
            turns[j, rows] = np.where(shares > 0.0, shares * each, 0.0).sum(axis=0)
    return turns
