"""Fitting a hidden chain: the search on a few stretches, and its finish on all the rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linear_sum_assignment
from scipy.stats import FitError

from ..._core.data.dataset import Data
from ..._core.elementwise import NAN, Real
from ..._core.parameters import Parameter, Tie
from ..._core.parametrisation import Chart
from ..._core.scales import PROBABILITY
from ..._core.specification import Specification
from ..combined import supports_of
from ..mixture.reduction import reduced
from ..mixture.search import ROUGH
from ..mixture.specification import remainder_of_one
from ..series import Series
from .law import HiddenMarkov
from .passes import long_run
from .search import Search
from .surface import ChainSurface
from .walls import along_walls, states_of

# The gain of a last step, for each row and in all. What it leaves is of the order of its square.
_LAST_GAIN, _MOST_LAST_GAIN = 1e-7, 1e-2
# A smaller probability lies on the boundary.
_NEVER = 1e-8
# With more times, only the best top of the search is taken to all the rows.
_LONG = 20_000
_EXAMPLE_ROWS = 20_000


def _at_each_time(series: Series) -> Data:
    values = series.in_time(series.values.T).T
    rows = replace(series.unordered(slice(0)), values=values)
    return rows if series.half_widths is None else rows.as_cells()


def _probabilities(name: str, places: list[Any]) -> list[Parameter]:
    tie = Tie(f"{name}{places[-1]}", remainder_of_one)
    return [Parameter(f"{name}{place}", 0.0, 1.0, scale=PROBABILITY, tie=tie) for place in places]


class HiddenSpecification(Specification):
    """`part` is the family of each of the `k` states."""

    is_conditional = is_series = True
    batch = 10

    def __init__(self, title: str, part: Specification, k: int, initial: str) -> None:
        self.title, self.part, self.k, self.initial = title, part, k, initial
        self.windows, self.half_lines = part.windows, part.half_lines

    def _row(self, i: int) -> list[int]:
        """Return the moves from a state. The last, which the others determine, is to stay."""
        return [*range(i), *range(i + 1, self.k), i]

    def estimated(self, law: Any) -> list[Parameter]:
        pairs = enumerate(law.components)
        found = [p.within(f"components[{j}]") for j, x in pairs for p in self.part.estimated(x)]
        if self.k == 1:
            return found
        for i in range(self.k):
            found += _probabilities("transitions", [[i, j] for j in self._row(i)])
        if not law.is_stationary:
            found += _probabilities("initial", [[j] for j in reversed(range(self.k))])
        return found

    def _example(self, series: Series) -> Any:
        """Fit the states' family to some complete rows, as if they were independent."""
        rows = series.complete()
        (exact,) = (series.steps * (series.half_widths is not None) == 0.0).nonzero()
        # The search needs only a law of the right kind, and zeros have their own message.
        zeros = (rows.values[:, [j for j in exact if self.windows[j] is None]] == 0.0).any(axis=1)
        rows = rows if zeros.all() else rows.rows(~zeros)
        rows = rows.rows(slice(None, None, -(-len(rows.values) // _EXAMPLE_ROWS))).merged()
        example = self.part.fit(reduced(rows))
        for j in exact:
            count = np.count_nonzero(series.values[:, j] == 0.0)
            if count and self.windows[j] is None and supports_of(example)[j][0] == 0.0:
                raise FitError(
                    f"column {j} holds {count} exact zero(s), where a state's density may be 0 or "
                    "infinite; give the step to which it was rounded with resolution=, or write "
                    "zero steps and calms as NaN"
                )
        return example

    @np.errstate(all="ignore")
    def fit(self, data: Series) -> HiddenMarkov:  # type: ignore[override]
        k, example, rows = self.k, self._example(data), _at_each_time(data)
        several = self.initial == "auto" and bool(data.firsts[1:].any())
        is_free = k > 1 and (several or self.initial == "free")
        surface = ChainSurface(self.part, example, rows, data.firsts, k, is_free)
        size = len(surface.low) - k - is_free
        if (count := np.count_nonzero(~np.isnan(data.values))) <= size:
            raise FitError(
                f"{count} value(s) are too few for the {size} parameters of {self.title}; lower k"
            )
        search = Search(self.part, example, rows, data.firsts, k)
        found = search.tops()[: 1 if len(data.firsts) > _LONG else None]
        if len(found):
            transitions, initial = search.surface.chain(found)
            # A move that the stretches lack may occur in the rest.
            chain = np.hstack([transitions, initial[:, None]]) if is_free else transitions
            chain = chain + 0.5 * (search.surface.data is not rows) / len(search.whole)
            starts = surface.point(surface.states(found), chain)
            found, heights = surface.climb(starts, min(_LAST_GAIN * data.size, _MOST_LAST_GAIN))
            if not heights.max() > -np.inf:
                raise FitError(
                    f"the density of {self.part.title} is zero or infinite at some row; write "
                    "such values as NaN, or give the data's resolution"
                )
            found = found[np.argsort(-heights)]
            rough = search.surface.smoothed(found[:, : len(search.surface.low)])
            found = found[~search.spiked(rough, final=True)]
        if not len(found):
            raise FitError(
                f"at every maximum of {self.title}, a state closes on a few values; lower k, or "
                "give the data's resolution"
            )
        top = found[0]
        if search.surface.is_at_wall(top):
            top = along_walls(self.part, surface, top)
        shares = long_run(surface.chain(top[None])[0])[0, 0]
        return _law_at(surface, top, np.argsort(-shares, kind="stable"))

    def _about(self, law: Any, series: Any, spare: float = 0.0) -> tuple[ChainSurface, Real]:
        """Return the surface of a series, and the point that stands for a law."""
        rows, is_free = _at_each_time(series), not law.is_stationary
        surface = ChainSurface(self.part, law.components[0], rows, series.firsts, self.k, is_free)
        states = states_of(self.part, law.components)
        chain = np.vstack([law.transitions, law.initial])[: self.k + is_free]
        return surface, surface.point(states, chain[None] + spare)

    @np.errstate(all="ignore")
    def refit(self, law: Any, sample: Data) -> HiddenMarkov:
        """Climb from the law that the sample came from, and give each state its old place."""
        surface, start = self._about(law, sample, 0.1 / sample.size)
        top, _ = surface.climb(start, ROUGH)
        before, after = surface.smoothed(np.vstack([start, top])).responsibilities
        return _law_at(surface, top[0], linear_sum_assignment(-before @ after.T)[1])

    # Uncertainty.

    @property
    def has_profile(self) -> bool:
        return False

    def cost(self, rows: int) -> int:
        return 100_000 + 25 * self.k * rows

    @np.errstate(all="ignore")
    def covariance(self, chart: Chart, data: Data) -> Real:
        surface, points = self._about(chart.fitted.law, data)
        point, split, k = points[0], surface.split, self.k
        information = -surface.derivatives(point, surface.smoothed(points))[1]
        shares, margin = point[split:] ** 2, 1e-6 * surface.reach
        free = (point > surface.low + margin) & (point < surface.high - margin)
        free &= surface.free(points)[0] & (information.diagonal() * surface.reach**2 > 1e-6)
        free[split:] &= shares > _NEVER
        block = information[np.ix_(free, free)]
        units = np.outer(*[block.diagonal() ** -0.5] * 2)
        covariance = np.zeros(information.shape)
        if np.isfinite(block).all() and np.linalg.eigvalsh(block * units)[:1].sum() > 1e-9:
            covariance[np.ix_(free, free)] = np.linalg.inv(block * units) * units
        # After the states' axes, the chart has the logits of all but the last in each row.
        axes = [k * i + j for i in range(k) for j in self._row(i)[:-1]]
        axes += [k * k + j for j in range(k - 1, 0, -1)] * surface.is_free
        inside = (shares > _NEVER) & (shares < 1.0 - _NEVER)
        logits = np.where(inside, 1.0 / (1.0 - shares), 0.0)[:, None] * surface.log_slopes(point)
        slopes = block_diag(np.eye(split), logits)[[*range(split), *(split + i for i in axes)]]
        covariance = slopes @ covariance @ slopes.T
        unknown = covariance.diagonal() == 0.0
        covariance[unknown] = covariance[:, unknown] = NAN
        return covariance


def _law_at(surface: ChainSurface, point: Real, order: Real) -> HiddenMarkov:
    (transitions,), (initial,) = surface.chain(point[None])
    laws = [surface.kind.law(own) for own in surface.states(point[None])[order]]
    start = initial[order] if surface.is_free else None
    return HiddenMarkov(laws, transitions[np.ix_(order, order)], start)
