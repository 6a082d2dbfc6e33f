"""How rows were sampled, and so how much a sum over them varies.

A statistic that is, to first order, a weighted sum of a term for each row needs only this::

    rows = read(data, windows, weights, nan_policy, weighting=weighting)
    design = Design(rows, dependence, groups)
    if not design.is_plain:
        spread = design.spread(terms)  # terms has shape (quantities, len(rows.values))
        pvalue = spread.hotelling_pvalue(rows.total(terms))

A series' covariance comes from the lowest frequencies of its cosine transform, and that of groups
from their sums. Either is an average of a few nearly independent squares, so Student's t and
Fisher's F allow for its own error.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.fft import dct
from scipy.special import fdtrc

from ..._core.checks import check_choice
from ..._core.data.dataset import Data
from ..._core.data.groups import group_numbers
from ..._core.elementwise import NAN, Real
from .order import features, is_arranged, lag_one

# An array with a column for each row, or a function that gives the columns for an index of rows.
type Terms = Real | Callable[[Any], Real]

# Cosines for each span of a series' memory. An autoregression's variance then comes out 3% low.
_COSINES_A_MEMORY = 0.09
_FEWEST_COSINES, _MOST_COSINES = 3, 256
# A long series is first summed over so many stretches, which the slow cosines cannot tell apart.
_STRETCHES = 2048
_BLOCK = 16_384
# With fewer groups, what a model of a series leaves is measured better along the series.
_ENOUGH_GROUPS = 10


class Spread(NamedTuple):
    """The uncertainty of weighted sums over the rows.

    Attributes
    ----------
    covariance, freedom
        Of the sums, and the degrees of freedom of that estimate.
    plain
        The variance that each sum would have if the weights counted independent rows.
    dimension
        How many equal, independent squares the sums' squared length is worth.
    skewness
        Of each sum.
    """

    covariance: Real
    freedom: float
    plain: Real
    dimension: float
    skewness: Real = 0.0

    @property
    def freedoms(self) -> Real:
        """The degrees of freedom for each sum's two-sided interval.

        A skewed sum and its estimated variance err together. By Edgeworth's expansion, that costs
        as much coverage as adding the squared skewness to 1 / freedom. A few dozen parts show only
        about half of that square.
        """
        found = 1.0 / (1.0 / self.freedom + 2.0 * self.skewness**2)
        # Where one part outweighs the rest, the expansion no longer holds.
        return np.maximum(found, min(self.freedom, 3.0))

    @property
    def is_rough(self) -> bool:
        """Whether a variance may be near 0 by chance, so that it must not narrow an interval."""
        return self.freedom < 5.0

    @property
    def design_effect(self) -> float:
        """The factor by which the variances exceed the plain ones, on average."""
        varies = self.plain > 0.0
        ratios = self.covariance.diagonal()[varies] / self.plain[varies]
        return max(float(ratios.mean()), float(self.is_rough)) if ratios.any() else 1.0

    def length_pvalue(self, sums: Real) -> float:
        """Test that the sums have mean 0 by their squared length. There may be many of them."""
        if not (expected := self.covariance.trace()) > 0.0:
            return NAN
        return float(fdtrc(self.dimension, self.dimension * self.freedom, sums @ sums / expected))

    def hotelling_pvalue(self, sums: Real) -> float:
        """Test it by Hotelling's T², or by their length if the freedom is too little for that."""
        count = len(sums)
        if self.freedom < 2 * count or np.linalg.matrix_rank(self.covariance) < count:
            return self.length_pvalue(sums)
        square, rest = sums @ np.linalg.solve(self.covariance, sums), self.freedom - count + 1.0
        return float(fdtrc(count, rest, square * rest / (count * self.freedom)))


class Design:
    """Rows in the caller's order, with the options `dependence` and `groups`. Work is put off.

    Parameters
    ----------
    rows
        As `read` gives them, before `rounded` merges them.
    residuals
        For a model that explains its rows by their past or by covariates: a function that gives
        the terms in which to look for dependence. By default it is sought in the rows themselves.
    is_series_model
        Whether that model describes the dependence within a group, so that groups only separate
        its series unless some is left.
    """

    def __init__(
        self,
        rows: Data,
        dependence: str = "auto",
        groups: Any = None,
        residuals: Callable[[], Real] | None = None,
        is_series_model: bool = False,
    ) -> None:
        check_choice("dependence", dependence, ("auto", "serial", "none"))
        self.rows, self.dependence = rows, dependence
        self.groups: Real = None if groups is None else group_numbers(groups, rows)
        self.group_count = 1 if self.groups is None else int(self.groups.max()) + 1
        self.residuals, self.is_series_model = residuals, is_series_model

    def for_model(self, residuals: Callable[[], Real], is_series_model: bool) -> Design:
        """Return the same rows and options, judged by what a model leaves unexplained."""
        other = Design(self.rows, self.dependence, None, residuals, is_series_model)
        other.groups, other.group_count = self.groups, self.group_count
        return other

    @cached_property
    def kind(self) -> str:
        """What is allowed for: "series", "groups", relative "weights" alone, or "nothing"."""
        if self.rows.spoiled or len(self.rows.values) < 2:
            return "nothing"
        if self.dependence == "serial":
            return "series"
        if self.group_count > 1 and not self.is_series_model:
            return "groups"
        if self.dependence == "auto" and self._lag_one[1]:
            return "groups" if self.group_count >= _ENOUGH_GROUPS else "series"
        return "weights" if self.rows.relative else "nothing"

    @property
    def is_plain(self) -> bool:
        """Whether the rows are taken as independent, and their weights as counts."""
        return self.kind == "nothing"

    @property
    def correlation(self) -> float:
        """The strongest correlation between neighbouring rows."""
        return float(max(self._lag_one[0], key=abs, default=0.0))

    # Time.

    @cached_property
    def _order(self) -> Any:
        """An index that puts one group after another."""
        return slice(None) if self.groups is None else np.argsort(self.groups, kind="stable")

    @cached_property
    def _times(self) -> Real:
        """When each row came, in that order. A gap takes its time."""
        kept = self.rows.kept
        times = np.arange(len(self.rows.values)) if kept is None else np.flatnonzero(kept)
        if self.groups is None:
            return times - times[0]
        steps, within = np.diff(times[self._order]), np.diff(self.groups[self._order]) == 0
        usual = np.median(steps[within]) if within.any() else 1.0
        return np.append(0, np.where(within, steps, math.ceil(usual)).cumsum())

    @cached_property
    def _step(self) -> float:
        """The usual time from one row to the next."""
        regular = self._times[-1] == len(self._times) - 1
        return 1.0 if regular else float(np.median(np.diff(self._times)))

    @cached_property
    def _linked(self) -> Real:
        """Whether each row, in that order, is a neighbour of the next."""
        linked = self._times[1:] - self._times[:-1] <= self._step
        return linked if self.groups is None else linked & (np.diff(self.groups[self._order]) == 0)

    @cached_property
    def _lag_one(self) -> tuple[Real, bool]:
        """The correlations between neighbours, and whether they show a series."""
        terms = (self.residuals() if self.residuals else features(self.rows))[:, self._order]
        correlations, found = lag_one(terms, self._linked)
        if found and self.dependence == "auto" and not self.is_series_model:
            found = not is_arranged(self.rows.rows(self._order), terms, self._linked)
        return correlations, found

    # Covariance.

    def spread(self, terms: Terms) -> Spread:
        """Return the uncertainty of ``rows.total(terms)``. The terms need not be centred."""
        if self.kind == "series":
            return self._of_series(terms)
        if self.kind == "groups":
            sums, shares, plain = self._sums(terms, self.groups[self._order], self.group_count)
            return _pooled([sums / _room(shares)], _evenness(shares**2) - 1.0, plain)
        # Each row is a group of its own, or as many groups as it counts.
        mean, _, plain = self._sums(terms, None, 1)
        weights = self.rows.counts[self._order]
        factors, freedom = np.sqrt(weights), self.rows.size - 1.0
        if self.rows.relative:
            factors = weights / _room(weights / self.rows.size)
            freedom = _evenness(weights**2) - 1.0
        parts = ((block - mean) * factors[rows] for rows, block in self._blocks(terms))
        return _pooled(parts, freedom, plain)

    def _blocks(self, terms: Terms) -> Iterator[tuple[slice, Real]]:
        for start in range(0, len(self.rows.values), _BLOCK):
            rows = slice(start, start + _BLOCK)
            index = rows if self.groups is None else self._order[rows]
            yield rows, terms(index) if callable(terms) else terms[:, index]

    def _sums(self, terms: Terms, units: Real, count: int) -> tuple[Real, Real, Real]:
        """Return the centred terms' sums in each unit, its share, and the plain variances.

        `units` numbers the rows in rising order. Without any, the terms' means come first instead.
        """
        weights, size = self.rows.counts[self._order], self.rows.size
        labels = np.zeros(len(weights), np.intp) if units is None else units
        sums: Real = None
        squares: Real = 0.0
        for rows, block in self._blocks(terms):
            if sums is None:  # Measured from a first value, the squares keep their digits.
                origin, sums = block[:, :1], np.zeros((len(block), count))
            block = block - origin
            weighted = block if self.rows.weights is None else block * weights[rows]
            own = labels[rows]
            firsts = np.append(0, np.flatnonzero(own[1:] != own[:-1]) + 1)
            sums[:, own[firsts]] += np.add.reduceat(weighted, firsts, axis=1)
            squares += np.einsum("ij,ij->i", weighted, block)
        totals, shares = sums.sum(axis=1), np.bincount(labels, weights, count) / size
        found = origin + sums / size if units is None else sums - np.outer(totals, shares)
        return found, shares, squares - totals * totals / size

    def _of_series(self, terms: Terms) -> Spread:
        span = int(self._times[-1]) + 1
        length, stretches = span / self._step, min(span, _STRETCHES)
        sums, shares, plain = self._sums(terms, self._times * stretches // span, stretches)
        waves = dct(np.vstack([sums, shares]), axis=1)[:, 1:] / math.sqrt(2.0)
        # Where gaps or weights are uneven, centring takes a part of each cosine's variance.
        waves, lost = waves[:-1], waves[-1] ** 2

        def cosines(memory: float) -> Real:
            count = min(0.4 * length ** (2 / 3), _COSINES_A_MEMORY * length / max(memory, 0.1))
            count = min(max(round(count), _FEWEST_COSINES), _MOST_COSINES, stretches - 1)
            return waves[:, :count] / math.sqrt(max(count - lost[:count].sum(), 1.0))

        # An autoregression's memory follows from its lag-1 correlation, or from its design effect.
        # The second also shows a slow drift under noise.
        alike = min(float(self._lag_one[0].max(initial=0.0)), 1.0 - 1e-9)
        memory = math.sqrt(alike) / (1.0 - alike)
        loads = self.rows.counts[self._order] ** 2

        def freedom(count: int) -> float:
            firsts = np.unique(self._times.searchsorted(-(-np.arange(count) * span // count)))
            return _evenness(np.add.reduceat(loads, firsts[firsts < len(loads)]))

        parts = cosines(memory)
        pilot = Spread(parts @ parts.T, freedom(parts.shape[1]), plain, 1.0)
        parts = cosines(max(memory, 0.5 * pilot.design_effect * length / self.rows.size))
        count = parts.shape[1]
        # Cosines hide the skewness, which the sums over a few long blocks show.
        starts = np.unique(np.arange(2 * count) * stretches // (2 * count))
        blocks = np.add.reduceat(sums, starts, axis=1)
        squares = blocks * blocks
        skewness = _skewness(squares.sum(axis=1), (squares * blocks).sum(axis=1))
        return _pooled([parts], freedom(count), plain)._replace(skewness=skewness)


def _evenness(loads: Real) -> float:
    """Return how many equal parts these are worth, by Satterthwaite's rule."""
    return float(loads.sum() ** 2 / (loads @ loads))


def _room(shares: Real) -> Real:
    """Return the factor by which centring shrinks a sum that has this share of the weight."""
    return np.sqrt(np.maximum(1.0 - shares, 1e-16))


def _pooled(blocks: Any, freedom: float, plain: Real) -> Spread:
    """Add up the squares of nearly independent parts, which come as blocks of columns."""
    covariance, cubes, own = np.zeros((len(plain),) * 2), np.zeros(len(plain)), 0.0
    for parts in blocks:
        covariance += parts @ parts.T
        cubes += np.einsum("ij,ij,ij->i", parts, parts, parts)
        own += float(np.sum(np.einsum("ij,ij->j", parts, parts) ** 2))
    # A part's product with itself would bias both traces.
    above, below = covariance.trace() ** 2 - own, np.vdot(covariance, covariance) - own
    dimension = min(max(above / below, 1.0), len(plain)) if below > 0.0 else 1.0
    skewness = _skewness(covariance.diagonal(), cubes)
    return Spread(covariance, max(freedom, 1.0), plain, float(dimension), skewness)


def _skewness(squares: Real, cubes: Real) -> Real:
    """Return that of each sum of independent parts, given their summed squares and cubes."""
    sizes = squares**1.5
    return np.divide(cubes, sizes, out=np.zeros(len(cubes)), where=sizes > 0.0)
