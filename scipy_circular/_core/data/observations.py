"""Users' data, checked and laid out as samples."""

import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike
from scipy.stats import CensoredData

from ..blocks import blockwise
from ..checks import check_choice, precision, unmasked
from ..elementwise import INF, PI, Real, extremes, inside
from ..scipy_private import censored_parts
from ..window import Window
from .sample import BATCH, Sample
from .screening import FOR_DEGREES, screen

type Axis = int | tuple[int, ...] | None

NO_ANGLE = "the sample is empty: no angle is left without masked, omitted and weightless ones"


class Observations:
    """Angles in the user's unit, as one row for each slice along `axis`.

    Every function that takes data reads them here. An angle that is masked, omitted or weightless
    has a weight of 0 and copies one that counts. An empty slice holds one such angle.

    Attributes
    ----------
    shape
        The shape of a result with one value for each slice.
    input_shape
        The shape of the data.
    dtype
        The coarsest type in which the angles were stored.
    counts
        For each row, the number of observations that count.
    spoiled
        For each row, whether it holds a NaN that the policy propagates.
    """

    def __init__(
        self,
        data: ArrayLike | CensoredData,
        window: Window,
        weights: ArrayLike | None = None,
        axis: Axis = None,
        nan_policy: str = "raise",
    ) -> None:
        check_choice("nan_policy", nan_policy, ("raise", "omit", "propagate"))
        self.window = window
        half_widths = None
        if isinstance(data, CensoredData):
            data, half_widths = _centres_and_half_widths(data, window, weights is not None)
        angles, gaps = unmasked(data, "data")
        self.input_shape, self.dtype = angles.shape, _stored_type(data, angles)
        self._axes = None if axis is None else normalize_axis_tuple(axis, angles.ndim)
        self.shape = () if self._axes is None else _without(angles.shape, self._axes)
        self.angles = self._as_rows(angles)
        self.half_widths = None if half_widths is None else self._as_rows(half_widths)
        self.spoiled = np.zeros(len(self.angles), dtype=bool)
        self.weights: Real = None
        if gaps is not None:
            gaps = self._as_rows(gaps)
            self.angles = np.where(gaps, 0, self.angles)
        self._ends = extremes(self.angles) if angles.size else (0.0, 0.0)
        if not -INF < self._ends[0] <= self._ends[1] < INF:
            nans = self._nans(nan_policy)
            gaps = nans if gaps is None else gaps | nans
        if weights is not None:
            self.weights = self._read_weights(weights, gaps, nan_policy)
        elif gaps is not None:
            self.weights = 1.0 - gaps
        if not angles.size:
            self.angles = self.weights = np.zeros((len(self.angles), 1))
        if self.weights is None:
            self.counts = np.array([self.angles.shape[1]]).repeat(len(self.angles))
        else:
            self._fill_gaps()

    def _as_rows(self, values: Real) -> Real:
        if self._axes is None:
            return values.reshape(1, values.size)
        values = np.moveaxis(values, self._axes, range(-len(self._axes), 0))
        return values.reshape(math.prod(self.shape), math.prod(values.shape[len(self.shape) :]))

    def _nans(self, nan_policy: str) -> Real:
        if infinities := np.count_nonzero(np.isinf(self.angles)):
            raise ValueError(f"data hold {infinities} infinite value(s); remove or mask them")
        nans = np.isnan(self.angles)
        if nan_policy == "raise":
            raise ValueError(
                f"data hold {np.count_nonzero(nans)} NaN value(s); "
                "pass nan_policy='omit' to leave them out"
            )
        if nan_policy == "propagate":
            self.spoiled = nans.any(axis=1)
        return nans

    def _read_weights(self, weights: ArrayLike, gaps: Real, nan_policy: str) -> Real:
        """Return a row of weights for each slice. Whatever stands at a gap is ignored."""
        values, masked = unmasked(weights, "weights")
        values = values.astype(float) if masked is None else np.where(masked, 0.0, 1.0 * values)
        shape, axes = self.input_shape, self._axes
        if values.shape == shape:
            values = self._as_rows(values)
        elif axes is not None and len(axes) == 1 and values.shape == (shape[axes[0]],):
            values = np.broadcast_to(values, self.angles.shape)
        else:
            raise ValueError(
                f"weights have shape {values.shape} but the data have shape {shape}; "
                "give one weight for each angle, or one for each position along `axis`"
            )
        if gaps is not None:
            values = np.where(gaps, 0.0, values)
        if values.size and not inside(values, -math.ulp(0.0), INF):
            if nan_policy == "omit":
                values = np.where(np.isnan(values), 0.0, values)
            for wrong in values[~((values >= 0.0) & (values < INF))]:
                raise ValueError(f"weights must be finite and at least 0, but one is {wrong}")
        return values.astype(float, copy=False)

    def _fill_gaps(self) -> None:
        """Replace weightless angles by one that counts, so that they affect no range or check."""
        kept = self.weights > 0.0
        if kept.all():
            self.counts = np.full(len(kept), kept.shape[1])
            return
        self.counts = np.count_nonzero(kept, axis=1)
        firsts = self.angles[np.arange(len(kept)), kept.argmax(axis=1)]
        firsts[self.counts == 0] = firsts[self.counts.argmax()] if self.counts.any() else 0
        self.angles = np.where(kept, self.angles, firsts[:, None])
        self._ends = extremes(self.angles)

    def share_gaps(self, other: Observations) -> None:
        """Leave out, too, the angles whose partners are left out of other data."""
        if other.input_shape != self.input_shape:
            raise ValueError(
                f"a and b must hold one angle each for every pair, but their shapes are "
                f"{other.input_shape} and {self.input_shape}"
            )
        if other.weights is not None:
            self.weights = np.minimum(other.weights, INF if self.weights is None else self.weights)
            self.counts = np.count_nonzero(self.weights, axis=1)

    def screen(self, stacklevel: int, remedy: str = FOR_DEGREES) -> None:
        """Refuse fill codes and calms, and warn of a wrong unit, for which there is a remedy."""
        if doubt := screen(self.angles, self.weights, self.window, self._ends, remedy):
            warnings.warn(doubt, UserWarning, stacklevel=stacklevel + 1)

    def rounding(self, rows: Any) -> Real:
        """Return the radians by which storage may have parted two copies of an angle, by row."""
        angles = self.angles[rows]
        if angles.ndim == 1:
            largest = float(
                max(map(abs, self._ends if len(self.angles) == 1 else extremes(angles)))
            )
        else:
            largest = np.abs(angles, dtype=float).max(axis=1)
        return self.window.to_radians(2.0 * precision(self.dtype) * largest)

    def sample(self, rows: Any, direction: Real = None) -> Sample:
        """Return one row as a sample, or several as a batch, measured from `direction`."""
        # Transposed, so that each sample is contiguous and a value for each sample broadcasts.
        angles = np.ascontiguousarray(self.angles[rows], dtype=float).T
        if direction is not None:
            angles = angles - direction
        sample = Sample(blockwise(self.window.centred, [angles.T]).T, None, self.rounding(rows))
        if self.weights is not None:
            weights = np.ascontiguousarray(self.weights[rows]).T
            weights = weights / weights.max(axis=0)  # So that the sum cannot overflow.
            sample.weights = weights / weights.sum(axis=0)
        if self.half_widths is not None:
            sample.half_widths = np.minimum(self.window.to_radians(self.half_widths[rows]), PI).T
        return sample

    def batches(self, usable: Real) -> Iterator[Real]:
        """Split the rows marked `usable` into groups whose work fits the cache."""
        (rows,) = usable.nonzero()
        step = max(1, BATCH // self.angles.shape[1])
        return (rows[start : start + step] for start in range(0, rows.size, step))


def _without(shape: tuple[int, ...], axes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for axis, length in enumerate(shape) if axis not in axes)


def _stored_type(data: Any, angles: Real) -> Any:
    """Return the type of a table's coarsest column, which becoming one array has hidden."""
    columns = getattr(data, "dtypes", ()) if angles.ndim == 2 else ()
    types = [kind for kind in columns if isinstance(kind, np.dtype)]
    return max(angles.dtype, *types, key=precision) if types else angles.dtype


def _centres_and_half_widths(data: CensoredData, window: Window, weighted: bool) -> tuple[Any, Any]:
    """Turn censored data into arcs. A one-sided value runs to the end of the window."""
    exact, left, right, intervals = censored_parts(data)
    if weighted and sum(len(kind) > 0 for kind in (exact, left, right, intervals)) > 1:
        raise ValueError(
            "CensoredData regroups mixed kinds of observation, so weights cannot be matched to "
            "them; give every observation as an interval of positive width, or repeat them"
        )
    empty = np.concatenate(
        [
            left[(left <= window.low) | (left > window.high)],
            right[(right < window.low) | (right >= window.high)],
        ]
    )
    if empty.size:
        raise ValueError(
            f"the one-sided censored value {empty[0]:g} bounds no arc of the window "
            f"[{window.low:g}, {window.high:g}); give the arc as an interval"
        )
    starts = np.concatenate([exact, np.full(len(left), window.low), right, intervals[:, 0]])
    ends = np.concatenate([exact, left, np.full(len(right), window.high), intervals[:, 1]])
    if len(exact) == len(starts):
        return starts, None
    return 0.5 * (starts + ends), 0.5 * (ends - starts)
