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
from ..checks import check_choice, real_array
from ..elementwise import EPS, INF, PI, TAU, Real, extremes, inside
from ..scipy_private import censored_parts
from ..window import Window
from .sample import BATCH, Sample

Axis = int | tuple[int, ...] | None


class Observations:
    """Angles in the user's unit, as one row for each slice along `axis`.

    Attributes
    ----------
    shape
        The shape of a result with one value for each slice.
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
        angles = real_array(data, "data")
        if angles.size == 0:
            raise ValueError(f"data of shape {angles.shape} are empty; pass at least one angle")
        axes = None if axis is None else normalize_axis_tuple(axis, angles.ndim)
        self.shape = () if axes is None else _without(angles.shape, axes)

        def as_rows(values: Real) -> Real:
            if axes is not None:
                values = np.moveaxis(values, axes, range(-len(axes), 0))
            return values.reshape(math.prod(self.shape), -1)

        self.angles = as_rows(angles)
        self.half_widths = None if half_widths is None else as_rows(half_widths)
        self.weights = None if weights is None else as_rows(_weights(weights, angles.shape, axes))
        self.spoiled = np.zeros(len(self.angles), dtype=bool)
        if isinstance(data, np.ma.MaskedArray):
            self._leave_out(as_rows(np.ma.getmaskarray(data)))
        if not inside(self.angles, -INF, INF):
            self._screen(nan_policy)
        if self.weights is None:
            self.counts = np.full(len(self.angles), self.angles.shape[1])
        else:
            self.counts = np.count_nonzero(self.weights, axis=1)
            self._fill_gaps()

    def _leave_out(self, gaps: Real) -> None:
        self.weights = np.where(gaps, 0.0, 1.0 if self.weights is None else self.weights)
        self.angles = np.where(gaps, 0, self.angles)

    def _screen(self, nan_policy: str) -> None:
        if infinities := np.count_nonzero(np.isinf(self.angles)):
            raise ValueError(f"data hold {infinities} infinite value(s); remove or mask them")
        gaps = np.isnan(self.angles)
        if nan_policy == "raise":
            raise ValueError(
                f"data hold {np.count_nonzero(gaps)} NaN value(s); "
                "pass nan_policy='omit' to leave them out"
            )
        if nan_policy == "propagate":
            self.spoiled = gaps.any(axis=1)
        self._leave_out(gaps)

    def _fill_gaps(self) -> None:
        """Replace weightless angles by one that counts, so that they affect no range or check."""
        weights: Real = self.weights
        heaviest = np.take_along_axis(self.angles, weights.argmax(axis=1)[:, None], axis=1)
        self.angles = np.where(weights > 0.0, self.angles, heaviest)

    def warn_if_degrees(
        self, stacklevel: int, remedy: str = ".on(0, 360) or low=0, high=360"
    ) -> None:
        """Warn of data in a radian window that go past two turns, or past one in whole numbers."""
        if not self.window.in_radians or inside(self.angles, -7.0, 7.0):
            return
        # A few larger values are codes for missing ones, such as -999.
        angles = self.angles[(self.angles >= -720) & (self.angles <= 720)]
        if angles.size < 0.75 * self.angles.size:
            return
        low, high = float(angles.min()), float(angles.max())
        if self.window.low - TAU <= low and high <= self.window.high:
            return
        if max(-low, high) > 2.0 * TAU or np.all(angles % 1 == 0):
            hours = " (with 24 in place of 360 for hours)" * (high - low <= 24.0)
            warnings.warn(
                f"the data run from {low:g} to {high:g} and look like degrees, but the window is "
                f"in radians; use {remedy} for degrees{hours}, or wrap() the data if they are "
                "radians",
                UserWarning,
                stacklevel=stacklevel + 1,
            )

    def sample(self, rows: Any, direction: Real = None) -> Sample:
        """Return one row as a sample, or several as a batch, measured from `direction`."""
        # Transposed, so that each sample is contiguous and a value for each sample broadcasts.
        angles = np.ascontiguousarray(self.angles[rows], dtype=float).T
        largest = max(map(abs, extremes(angles))) if angles.ndim == 1 else abs(angles).max(axis=0)
        if direction is not None:
            angles = angles - direction
        rounding = self.window.to_radians(2.0 * EPS * largest)
        sample = Sample(blockwise(self.window.centred, [angles.T]).T, None, rounding)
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


def _weights(weights: ArrayLike, shape: tuple[int, ...], axes: tuple[int, ...] | None) -> Real:
    """Check weights and give them the data's shape. Masked weights are zero."""
    values = real_array(weights, "weights").astype(float)
    if isinstance(weights, np.ma.MaskedArray):
        values[np.ma.getmaskarray(weights)] = 0.0
    wrong = values[~((values >= 0.0) & (values < INF))]
    if wrong.size:
        raise ValueError(f"weights must be finite and at least 0, but one is {wrong[0]}")
    if values.shape == shape:
        return values
    if axes is not None and len(axes) == 1 and values.shape == (shape[axes[0]],):
        return np.broadcast_to(values.reshape(-1, *[1] * (len(shape) - 1 - axes[0])), shape)
    raise ValueError(
        f"weights have shape {values.shape} but the data have shape {shape}; "
        "give one weight for each angle, or one for each position along `axis`"
    )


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
