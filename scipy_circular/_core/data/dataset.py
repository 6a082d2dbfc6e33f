"""One sample of rows, as models, fits on the torus and plots see it."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import CensoredData

from ..checks import precision, unmasked
from ..elementwise import Real, extremes
from ..window import FROM_ZERO, Window
from .calms import set_aside
from .detection import find_grid, find_origin
from .grid import Grid, checked_resolution
from .observations import NO_ANGLE, Observations
from .screening import FOR_DEGREES, doubt_about_margins, screen
from .unit_vectors import spheres_in, with_unit_vectors
from .weights import are_relative, scale_free

# With p the heaviest cell's share, rounding moves a spread by 0.37 p**2 sqrt(n) standard errors.
MATTERS = 0.1 / 0.37
# Any grid that matters gives ties among so many values.
_GLANCE = 256
# The most rows in a table of counts whose grid could matter.
_LONGEST_TABLE = 10_000

type DataLike = ArrayLike | Data


@dataclass(frozen=True)
class Data:
    """The rows that count, in the user's units. A batch of samples has one more, leading axis.

    Attributes
    ----------
    values
        Floats of shape (rows, components), which are never the caller's array.
    windows
        Each component's; None for one on the line.
    weights
        How many observations each row stands for, or None if one each. Only a batch has zeros.
    half_widths
        Of the values' shape: each row is the cell that reaches so far on both sides, and 0 is
        exact. None if the likelihood takes all rows as exact.
    grids
        Each component's grid, or None. It is known even where it is too fine for `half_widths`.
    names
        The columns' names, if they had any.
    dtype
        That of the input, which sets how far apart two copies of one angle may be.
    spoiled
        Whether the data hold a NaN that the policy propagates.
    kept
        Which of the caller's rows were read, or None if all were. Merging does not change it.
    relative
        Whether only the weights' ratios matter. They then add up to Kish's effective size.
    calm
        The share of calms, which are not among the rows.
    """

    values: Real
    windows: tuple[Window | None, ...]
    weights: Real = None
    half_widths: Real = None
    grids: tuple[Grid | None, ...] = ()
    names: tuple[str, ...] | None = None
    dtype: Any = np.float64
    spoiled: bool = False
    kept: Real = None
    relative: bool = False
    calm: float = 0.0

    @property
    def dim(self) -> int:
        return len(self.windows)

    @property
    def counts(self) -> Real:
        return np.ones(self.values.shape[:-1]) if self.weights is None else self.weights

    @property
    def size(self) -> float:
        """The number of observations in one sample."""
        return len(self.values) if self.weights is None else float(self.weights.sum())

    @property
    def rounding(self) -> float:
        """How far apart the input's dtype may have put two copies of one value."""
        return 2.0 * precision(self.dtype) * max(map(abs, extremes(self.values)))

    @property
    def periods(self) -> tuple[float, ...]:
        return tuple(window.period if window else 0.0 for window in self.windows)

    @property
    def steps(self) -> Real:
        """Each component's step, or 0 if it has no grid."""
        return np.array([grid.step if grid else 0.0 for grid in self.grids or [None] * self.dim])

    @property
    def censored(self) -> bool:
        return self.half_widths is not None and not any(self.grids)

    @property
    def resolution(self) -> Any:
        """The step or steps by which the likelihood counts cells, or None."""
        if self.half_widths is None or self.censored:
            return None
        return self.steps.item() if self.dim == 1 else tuple(self.steps.tolist())

    def total(self, terms: Real) -> Real:
        """Add up a term for each row, on the last axis."""
        return np.add.reduce(terms if self.weights is None else terms * self.weights, axis=-1)

    def exact(self, values: Real, weights: Real = None) -> Data:
        """Return other rows in the same windows, which need no checks and are not rounded."""
        return Data(values, self.windows, weights, names=self.names)

    def of_columns(self, kept: Sequence[int]) -> Data:
        """Return some components, with all the rows."""
        places = list(kept)
        rounded = self.half_widths is not None and self.steps[places].any()
        return replace(
            self,
            values=self.values[..., places],
            windows=tuple(self.windows[j] for j in places),
            half_widths=self.half_widths[..., places] if rounded else None,
            grids=self.grids and tuple(self.grids[j] for j in places),
            names=self.names and tuple(self.names[j] for j in places),
        )

    def rows(self, index: Any) -> Data:
        weights, cells = (None if x is None else x[index] for x in (self.weights, self.half_widths))
        return replace(self, values=self.values[index], weights=weights, half_widths=cells)

    def blocks(self, length: int) -> Iterator[Data]:
        return (self.rows(slice(i, i + length)) for i in range(0, len(self.values), length))

    def samples(self) -> Iterator[Data]:
        """Yield each sample of a batch."""
        for i, values in enumerate(self.values):
            kept = slice(None) if self.weights is None else self.weights[i] > 0.0
            weights, half_widths = (
                None if x is None else x[i][kept] for x in (self.weights, self.half_widths)
            )
            yield replace(self, values=values[kept], weights=weights, half_widths=half_widths)

    def as_batch(self) -> Data:
        weights, half_widths = (
            None if x is None else x[None] for x in (self.weights, self.half_widths)
        )
        return replace(self, values=self.values[None], weights=weights, half_widths=half_widths)

    def merged(self) -> Data:
        """Return the distinct rows in order, with their counts. Cells must have one size."""
        if self.dim == 1 and self.weights is None:
            values, counts = np.unique(self.values, return_counts=True)
            values = values[:, None]
        else:
            order = np.lexsort(self.values.T[::-1])
            values = self.values[order]
            (firsts,) = np.append(True, (values[1:] != values[:-1]).any(axis=1)).nonzero()
            values, counts = values[firsts], np.add.reduceat(self.counts[order], firsts)
        cells = self.half_widths
        cells = None if cells is None else np.broadcast_to(cells[0], values.shape)
        return replace(self, values=values, weights=counts.astype(float), half_widths=cells)

    def in_order(self) -> Data:
        """Return the distinct rows, on their grids; those of one angle in order round its turn."""
        if self.half_widths is not None:
            return replace(self, values=self.on_grids(self.values)).merged()
        window = self.windows[0] if self.dim == 1 else None
        return self.exact(window.wrap(self.values), self.weights).merged() if window else self

    def on_grids(self, values: Real) -> Real:
        """Round other rows as these were."""
        if not any(self.grids):
            return values
        pairs = zip(np.moveaxis(values, -1, 0), self.grids, strict=True)
        return np.stack([grid.rounded(x) if grid else x for x, grid in pairs], axis=-1)

    def as_cells(self) -> Data:
        return replace(self, half_widths=np.broadcast_to(0.5 * self.steps, self.values.shape))

    def rounded(self, resolution: Any = "auto", *, always: bool = False) -> Data:
        """Return the data as counts in the cells of their grids, or as they are if there is none.

        `resolution` is a step, 0 or "auto", for all components or for each. A grid that was found
        and not given sets the likelihood only if it is coarse enough to matter, or if `always`.
        """
        steps = list(resolution) if np.ndim(resolution) == 1 else [resolution] * self.dim
        if len(steps) != self.dim:
            raise ValueError(
                f"resolution must be one step, or one for each of the {self.dim} columns, "
                f"not {resolution!r}"
            )
        for sphere in spheres_in(self.windows):
            if sphere == slice(0, self.dim) and any(step and step != "auto" for step in steps):
                raise ValueError(f"unit vectors are exact; leave out resolution={resolution!r}")
            steps[sphere] = [0] * (sphere.stop - sphere.start)
        sought = [isinstance(step, str) and step == "auto" for step in steps]
        given = any(step and not auto for step, auto in zip(steps, sought, strict=True))
        if self.censored and (given or always):
            raise ValueError(
                "censored data take no resolution and no test of fit; pass rounded angles as "
                "they are, with resolution="
            )
        if self.censored or self.spoiled:
            return self
        if not (given or always or self._has_ties()):
            return self
        data = self.merged()
        grids = tuple(map(data._grid, range(self.dim), steps, sought, strict=True))
        if not any(grids):
            return self
        data = replace(data, grids=grids)
        cells = data._snapped(sought)
        return cells.as_cells() if given or always or cells._is_coarse() else data

    def _has_ties(self) -> bool:
        if self.weights is not None and len(self.weights) <= _LONGEST_TABLE:
            return True
        firsts = self.values[:_GLANCE].T.tolist()
        return any(len(set(x)) < len(x) for x in firsts)

    def _grid(self, j: int, step: Any, sought: bool) -> Grid | None:
        """Return a component's grid. The rows must be merged."""
        distinct, counts, window = self.values[:, j], self.counts, self.windows[j]
        if self.dim > 1:
            distinct, index = np.unique(distinct, return_inverse=True)
            counts = np.bincount(index, counts)
        if sought:
            found = find_grid(distinct, np.ceil(counts), self.periods[j], precision(self.dtype))
            return found and Grid.holding(distinct, *found, window)
        period = window.period if window else 4.0 * float(np.ptp(distinct))
        if step is None or not (step := checked_resolution(step, period)):
            return None
        return Grid.holding(distinct, step, find_origin(distinct, counts, step), window)

    def _snapped(self, which: Sequence[bool]) -> Data:
        """Move strays on to the grids of some components. One that lies midway is shared."""
        nudge = 1e-6 * self.steps * (abs(self.on_grids(self.values) - self.values) > self.steps / 4)
        sides = [
            np.where(which, self.on_grids(self.values + sign * nudge), self.values)
            for sign in (-1.0, 1.0)
        ]
        return replace(
            self, values=np.vstack(sides), weights=np.tile(0.5 * self.counts, 2)
        ).merged()

    def _is_coarse(self) -> bool:
        size, weights = self.size, self.weights
        shares = (
            np.bincount(np.unique(cells, return_inverse=True)[1], weights).max() / size
            for cells in self._projections()
        )
        return any(share**2 * size**0.5 > MATTERS for share in shares)

    def _projections(self) -> Iterator[Real]:
        """Yield each rounded column, then the cells of the sum and difference of each two angles.

        A grid that is fine for the marginals can be coarse for a ridge between them.
        """
        steps, periods = self.steps, self.periods
        yield from self.values.T[steps > 0.0]
        angles = [j for j in range(self.dim) if steps[j] and periods[j]]
        turns = {j: (self.values[:, j] - self.values[0, j]) / periods[j] for j in angles}
        for j, k in combinations(angles, 2):
            cells = round(min(periods[j] / steps[j], periods[k] / steps[k]))
            for sign in 1.0, -1.0:
                yield np.rint((turns[j] + sign * turns[k]) * cells) % cells

    def observations(self, window: Window) -> Observations:
        """Return the angles of one component, with a row for each sample."""
        rows = Observations(self.values[..., 0], window, self.weights, axis=-1)
        rows.dtype = self.dtype
        if self.half_widths is not None:
            rows.half_widths = self.half_widths[..., 0].reshape(rows.angles.shape)
        return rows


def shape_of(data: Any) -> tuple[int, ...]:
    return tuple(data.shape if hasattr(data, "shape") else unmasked(data, "data")[0].shape)


def count_columns(data: Any) -> int:
    """Return the number of components of a table; 1 for anything that is not one."""
    if isinstance(data, CensoredData):
        return 1
    shape = shape_of(data.values if isinstance(data, Data) else data)
    return int(shape[1]) if len(shape) == 2 else 1


def read(
    data: ArrayLike | CensoredData | Data,
    windows: Sequence[Window | None],
    weights: ArrayLike | None = None,
    nan_policy: str = "raise",
    stacklevel: int = 2,
    copula: bool = False,
    weighting: str = "counts",
    speed: int | None = None,
) -> Data:
    """Check a user's sample, which has a column for each window. A gap leaves its row out.

    The columns for a `copula` should be uniform. Where the column `speed` is 0, the row is a calm,
    and is left out too. Data that have been read pass through.
    """
    if isinstance(data, Data):
        return data
    dim = len(windows)
    if dim > 1:
        _check_table(shape_of(data), weights, dim)
    names, calm = getattr(data, "columns", None), 0.0
    if speed is not None:
        data, calm = set_aside(data, weights, speed)
    observed = Observations(
        data, windows[0] or FROM_ZERO, weights, 0 if dim > 1 else None, nan_policy
    )
    spoiled = bool(observed.spoiled.any())
    counts = None if observed.weights is None else observed.weights.min(axis=0)
    kept = slice(None) if counts is None or spoiled else counts > 0.0
    values = observed.angles.T[kept].astype(float)
    values = values if spoiled else with_unit_vectors(values, windows, observed.dtype)
    if not len(values):
        raise ValueError(f"{NO_ANGLE}, so no row is complete; pass at least one")
    weighted = weights is not None or spoiled
    counts = counts[kept] if weighted else None  # type: ignore[index]
    if relative := are_relative(counts, weighting) and not spoiled:
        counts = scale_free(counts)
    if not spoiled:
        screened = None if relative else counts
        _screen(observed.angles[:, kept], screened, windows, copula, stacklevel + 1)
    return Data(
        values,
        tuple(windows),
        counts,
        None if observed.half_widths is None else observed.half_widths.T[kept],
        names=None if names is None else tuple(map(str, names)),
        dtype=observed.dtype,
        spoiled=spoiled,
        kept=None if isinstance(kept, slice) else kept,
        relative=relative,
        calm=calm,
    )


def _check_table(shape: tuple[int, ...], weights: Any, dim: int) -> None:
    if len(shape) != 2 or shape[1] != dim:
        raise ValueError(
            f"data must have shape (n, {dim}), with one observation a row, but have shape {shape}"
        )
    if weights is not None and shape_of(weights) != shape[:1]:
        raise ValueError(
            f"weights have shape {shape_of(weights)} but the data have {shape[0]} rows; "
            "give one weight for each row"
        )


def _screen(
    columns: Real, counts: Real, windows: Sequence[Window | None], copula: bool, stacklevel: int
) -> None:
    """Screen each column in its own window, and give one warning at most."""
    doubts = [
        screen(column, counts, window or None, extremes(column), FOR_DEGREES)
        for column, window in zip(columns, windows, strict=True)
    ]
    if copula and windows[0]:
        weights = np.ones(columns.shape[1]) if counts is None else counts / counts.max()
        doubts.append(doubt_about_margins(columns, weights, windows[0]))
    if doubt := next(filter(None, doubts), None):
        warnings.warn(doubt, UserWarning, stacklevel=stacklevel + 1)
