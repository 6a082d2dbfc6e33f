"""What the models of a series share: rows in time order, and laws of a row given its past.

A specification that sets `is_series` and `is_conditional` is given a `Series` in place of `Data`.
Its rows are never merged, and NaN marks a missing value. ``series.in_time(x)`` lays an array with
a column for each row along time, one group after another and with the gaps in their places.
``series.firsts`` marks the times at which a group begins, and ``x[..., series.times]`` goes back.

Its family is a `SeriesFamily`. Its law is a `SeriesLaw`, which supplies `stationary`, `forecast`,
`_arguments`, `_with_arguments`, `_likelihood`, `_turns` and `_draw`. Intervals, `check`,
`goodness_of_fit`, `compare` and plots need no more.
"""

import itertools
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import CensoredData

from .._core.checks import in_order_of, real_array
from .._core.data.dataset import Data, count_columns, read
from .._core.data.groups import group_numbers
from .._core.data.unit_vectors import spheres_in
from .._core.elementwise import NAN, Real
from .._core.hints import AnyLaw, Array, OptionalArray, Resolution, Seed
from .._core.layout import arguments
from .._core.likelihood import Likelihood
from .._core.parameters import Parameter
from .._core.scipy_private import check_random_state
from .._core.specification import Residuals, Specification
from .._core.storage import Stored
from .._core.window import Window
from .combined import CombinedFamily

# Simulated data that shared a seed with their residuals would not be independent of them.
_RESIDUALS_SEED = 0xC2B2AE3D27D4EB4F
# Among more columns than this, pairs would swamp a test.
_MOST_PAIRED = 6


@dataclass(frozen=True)
class Series(Data):
    """The rows that have some value, in the caller's order, and when each came.

    Attributes
    ----------
    times
        Each row's place in time.
    firsts
        For each time, gaps included, whether a group begins there.
    order
        For each time, the caller's row.
    """

    times: Real = None
    firsts: Real = None
    order: Real = None

    @classmethod
    def of(cls, table: Real, like: Data, groups: Any = None, resolution: Any = 0) -> Series:
        """Arrange all the caller's rows. `like` has the complete ones, at that `resolution`."""
        count = len(table)
        order, firsts = np.arange(count), np.arange(count) == 0
        times = order
        if groups is not None:
            numbers = group_numbers(groups, Data(table, like.windows))
            order = np.argsort(numbers, kind="stable")
            firsts, times = np.diff(numbers[order], prepend=-1) > 0, np.argsort(order)
        kept, missing = None, np.isnan(table)
        if missing.any():
            for sphere in spheres_in(like.windows):
                missing[:, sphere] = missing[:, sphere].any(axis=1, keepdims=True)
            kept = ~missing.all(axis=1)
            table, times = np.where(missing, NAN, table)[kept], times[kept]
        if like.half_widths is not None:
            sought = np.array(resolution, dtype=object) == "auto"
            table = np.where(sought, like.on_grids(table), table)
        own = {"values": table, "weights": None, "half_widths": None, "kept": kept}
        if like.calm and (table == 0.0)[np.isnan(table).any(axis=1)].any():
            own["calm"] = 0.0  # The calms are among these rows.
        shared = {field.name: getattr(like, field.name) for field in fields(Data)}
        series = cls(**shared | own, times=times, firsts=firsts, order=order)
        return series if like.half_widths is None else series.as_cells()  # type: ignore[return-value]

    def in_time(self, values: Real, gap: float = NAN) -> Real:
        """Lay values for each row, on the last axis, along time."""
        laid = np.full((*values.shape[:-1], len(self.firsts)), gap)
        laid[..., self.times] = values
        return laid

    def for_caller(self, values: Real) -> Real:
        """Put values for each time, on the first axis, in the order of the caller's rows."""
        found = np.empty_like(values)
        found[self.order] = values
        return found

    def unordered(self, index: Any) -> Data:
        """Return some rows, as if they were independent."""
        return Data(**{f.name: getattr(self, f.name) for f in fields(Data)}).rows(index)

    def complete(self) -> Data:
        """Return the rows that lack no value, as if they were independent."""
        return self.unordered(~np.isnan(self.values).any(axis=1))

    def in_order(self) -> Series:
        return self

    def simulated(self, law: SeriesLaw, rng: Any, count: int) -> Data:
        """Return a batch of samples with the same groups, gaps and rounding."""
        draws = law._draw(rng, np.tile(self.firsts, count)).reshape(count, -1, self.dim)
        values = np.where(np.isnan(self.values), NAN, draws[:, self.times])
        if self.half_widths is None:
            return replace(self, values=values)
        return replace(self, values=self.on_grids(values)).as_cells()


def series_table(data: Any, rows: Data, speed: int | None, whole_rows: bool = False) -> Real:
    """Return all the caller's rows, with NaN for gaps. `rows` has read the complete ones.

    A calm keeps its speed of 0, and has no direction. With `whole_rows`, any row that lacks a value
    is a gap, as it is for a law of independent rows.
    """
    if isinstance(data, CensoredData):
        raise ValueError("a series takes no CensoredData; pass the values, with resolution=")
    if rows.spoiled:
        raise ValueError("a series cannot propagate NaN, which marks a gap; leave out nan_policy")
    if rows.weights is not None:
        raise ValueError("each row of a series is one step in time; leave out weights")
    if rows.kept is None:
        return rows.values
    table = real_array(data, "data").astype(float).reshape(-1, rows.dim)
    if whole_rows:
        table[:] = NAN
    if speed is not None:
        table[table[:, speed] == 0.0, 1 - speed] = NAN
    table[rows.kept] = rows.values
    return table


def check_count(name: str, value: Any, least: int) -> int:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


class SeriesFamily(CombinedFamily):
    """A family of laws of a series."""

    def fit(  # type: ignore[override]
        self,
        data: ArrayLike,
        *,
        groups: OptionalArray = None,
        resolution: Resolution = 0,
        **options: Any,
    ) -> tuple[Any, ...]:
        """Return the parameters of the fitted law; `estimate` adds their uncertainty.

        Parameters
        ----------
        data : array_like
            One row for each step in time, with NaN for what is missing.
        groups, resolution, **options
            As for `estimate`, but the data are exact by default, as in every `fit`.
        """
        policy = options.pop("nan_policy", "omit")
        specification = self._specify(count_columns(data), **options)
        rows = read(data, specification.windows, None, policy, speed=specification.speed)
        table = series_table(data, rows, specification.speed)
        series = Series.of(table, rows.rounded(resolution), groups, resolution)
        return (*arguments(specification.fit(series)).values(),)


class _KnownLaw(Specification):
    """A frozen law of a series, taken as it is."""

    is_conditional = is_series = True

    def __init__(self, law: SeriesLaw) -> None:
        self.law, self.title, self.windows = law, repr(law), law._windows()

    def fit(self, data: Data) -> Any:
        return self.law

    def estimated(self, law: Any) -> list[Parameter]:
        return []


class SeriesLaw(Stored):
    """A frozen law of a series. Its methods take one row for each step, and NaN for a gap."""

    @property
    def stationary(self) -> AnyLaw:
        """The frozen law of one row in the long run."""
        raise NotImplementedError

    def _windows(self) -> tuple[Window | None, ...]:
        raise NotImplementedError

    def _likelihood(self, data: Series) -> Likelihood:
        """Return a likelihood whose `terms` are those of each row, given the rows before it."""
        raise NotImplementedError

    def _turns(self, series: Series, levels: Real) -> Real:
        """Return each value's cdf given all before it, as (columns, rows); NaN if it is missing.

        `levels` are uniform draws of that shape, which say how far up its cell a value lies.
        """
        raise NotImplementedError

    def _draw(self, rng: Any, firsts: Real) -> Real:
        """Return a row for each time. A new series begins at each of the `firsts`."""
        raise NotImplementedError

    @property
    def dim(self) -> int:
        """The number of columns."""
        return len(self._windows())

    @property
    def names(self) -> tuple[str, ...] | None:
        """The columns' names, if it has any. A table with the same names is read by them."""
        return None

    def expect(self, *args: Any, **options: Any) -> np.float64:
        """Return a function's long-run mean over the rows: the `expect` of `stationary`."""
        return self.stationary.expect(*args, **options)

    def _specify(self, dim: int, **options: Any) -> Specification:
        if options:
            raise TypeError(f"a frozen law has nothing to fit; leave out {next(iter(options))}")
        return _KnownLaw(self)

    def _read(self, x: ArrayLike, groups: Any = None, resolution: Any = 0) -> Series:
        x = in_order_of(self.names, x, "the series")
        table = np.asarray(x, dtype=float)
        table = table[:, None] if table.ndim == 1 == self.dim else table
        if table.shape[1:] != (self.dim,) or not len(table):
            raise ValueError(
                f"a series must have shape {'(n,)' if self.dim == 1 else f'(n, {self.dim})'}, "
                f"with a row for each of n >= 1 steps, not {np.shape(x)}"
            )
        if np.isinf(table).any():
            raise ValueError("the series holds an infinite value; write a missing one as NaN")
        like = Data(table, self._windows())
        if np.any(np.array(resolution, dtype=object, ndmin=1).astype(bool)):
            like = read(x, self._windows(), nan_policy="omit").rounded(resolution)
        return Series.of(table, like, groups, resolution)

    @np.errstate(all="ignore")
    def logpdf(
        self, series: ArrayLike, *, groups: OptionalArray = None, resolution: Resolution = 0
    ) -> Array:
        """Return the log density of each step given its past. A gap has 0.

        Parameters
        ----------
        series : array_like
            One row for each step.
        groups : array_like, optional
            A label for each row. Each group is a series of its own.
        resolution : float, sequence or "auto", optional
            As for `estimate`. A rounded value has the probability of its cell.
        """
        rows = self._read(series, groups, resolution)
        return rows.for_caller(rows.in_time(self._likelihood(rows).terms(self), 0.0))

    def rvs(self, size: int = 1, random_state: Seed = None) -> Array:
        """Simulate one series of `size` steps."""
        firsts = np.arange(check_count("size", size, 1)) == 0
        rows = self._draw(check_random_state(random_state), firsts)
        return rows.reshape(size, self.dim) if self.dim > 1 else rows.reshape(size)

    def residuals(
        self, series: ArrayLike, *, groups: OptionalArray = None, resolution: Resolution = 0
    ) -> Array:
        """Return each value's cdf, given the earlier steps and the columns before it.

        If the law is true they are independent and uniform on [0, 1). A rounded value takes a
        seeded draw from its cell, and a missing one gives NaN. The arguments are those of `logpdf`.
        """
        rows = self._read(series, groups, resolution)
        turns = rows.for_caller(rows.in_time(self._seeded_turns(rows)).T)
        return turns if self.dim > 1 else turns[:, 0]

    @np.errstate(all="ignore")
    def _seeded_turns(self, series: Series) -> Real:
        levels = np.random.default_rng(_RESIDUALS_SEED).random(series.values.shape).T
        return self._turns(series, levels) % 1.0

    def _tested_turns(self, series: Series) -> Real:
        """Add sums and differences between columns and between steps, which are uniform too."""
        turns = self._seeded_turns(series)
        before = np.where(series.firsts, NAN, np.roll(series.in_time(turns), 1, axis=1))
        pairs = [
            *itertools.combinations(turns[:_MOST_PAIRED], 2),
            *zip(turns, before[:, series.times], strict=True),
        ]
        return np.array([*turns, *(u + sign * v for u, v in pairs for sign in (1.0, -1.0))])

    def _residuals(self, data: Series, rng: np.random.Generator) -> Residuals:
        turns = self._tested_turns(data)
        turns = np.sort(turns - np.floor(turns), axis=1)
        known = ~np.isnan(turns)
        shares = known / np.maximum(known.sum(axis=1, keepdims=True), 1)
        turns = np.nan_to_num(turns, nan=1.0)[None]
        return Residuals(turns, turns, shares[None])
