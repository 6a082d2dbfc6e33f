"""Users' angles as samples, and results in the shape that `axis` and `keepdims` ask for."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from ..._core.blocks import FLOAT, blockwise
from ..._core.checks import precision, real_array
from ..._core.data.observations import Axis, Observations
from ..._core.data.sample import Resultant, Sample
from ..._core.elementwise import EPS, NAN, Real, any_true, inside, where
from ..._core.window import Window

NAN_POLICIES = ("raise", "omit", "propagate")
# No rounding of the input accounts for a resultant longer than this.
SURELY_A_DIRECTION = 1e-4

_cached_window = lru_cache(maxsize=32)(Window.checked)


def window_between(low: float, high: float) -> Window:
    try:
        return _cached_window(low, high)
    except TypeError:  # An array has no hash.
        return Window.checked(low, high)


class Slices:
    """Angles in the user's unit: shape (n,) for one slice, and (slices, n) for several.

    Attributes
    ----------
    weights
        None, or of the angles' shape. A slice with nothing in it has equal weights.
    void
        Whether each slice's result is NaN, because it is empty or holds a NaN.
    """

    weights: Real = None
    void: Any = False
    shape: tuple[int, ...] = ()

    def __init__(
        self,
        samples: ArrayLike,
        low: float,
        high: float,
        axis: Axis,
        nan_policy: str,
        keepdims: bool,
        weights: ArrayLike | None,
        stacklevel: int = 3,
    ) -> None:
        self.window = window = window_between(low, high)
        self.angles = angles = real_array(samples, "samples")
        reach = 7.0 if window.in_radians else np.inf
        if not (
            axis is None
            and weights is None
            and nan_policy in NAN_POLICIES
            and angles.ndim == 1
            and not isinstance(samples, np.ma.MaskedArray)
            and angles.size
            and inside(angles, -reach, reach)
        ):
            self._screen(Observations(samples, window, weights, axis, nan_policy), stacklevel + 1)
        if keepdims:
            axes = range(angles.ndim) if axis is None else normalize_axis_tuple(axis, angles.ndim)
            self.shape = tuple(1 if i in axes else n for i, n in enumerate(angles.shape))

    def _screen(self, data: Observations, stacklevel: int) -> None:
        data.warn_if_degrees(stacklevel, "high=360")
        empty = (data.counts == 0) & ~data.spoiled
        if empty.any():
            problem = "no angle is left once masked, omitted and weightless ones are left out"
            if not data.shape:
                raise ValueError(f"{problem}; pass at least one angle with weight")
            message = f"in {empty.sum()} of {empty.size} slices {problem}; their results are NaN"
            warnings.warn(message, RuntimeWarning, stacklevel=stacklevel)
        rows = slice(None) if data.shape else 0
        self.shape, self.angles = data.shape, data.angles[rows]
        self.void = (empty | data.spoiled)[rows]
        if data.weights is not None:
            self.weights = np.where(data.counts[:, None] > 0, data.weights, 1.0)[rows]

    def shares(self) -> Real:
        """Return weights that sum to 1 in each slice, or None if they are equal."""
        if self.weights is None:
            return None
        weights = self.weights / self.weights.max(axis=-1, keepdims=True)
        return weights / weights.sum(axis=-1, keepdims=True)

    def radians(self, angles: Real) -> Real:
        """Convert angles to floats in radians, in any turn."""
        if self.window.in_radians and angles.dtype is FLOAT:
            return angles
        return blockwise(self.window.periodic, [angles])

    def sample(self, angles: Real = None) -> Sample:
        """Return the angles, or others of their shape, as a sample."""
        angles = self.radians(self.angles if angles is None else angles)
        return Sample(angles.T, None if self.weights is None else self.shares().T)

    def rounding(self) -> Real:
        """Return the radians by which rounding may have moved an angle of each slice."""
        largest = np.maximum.reduce(np.abs(self.angles, dtype=float), -1)
        return precision(self.angles.dtype) * self.window.to_radians(largest) + 4.0 * EPS

    def resultant(self, angles: Real = None, exact_variance: bool = True) -> Resultant:
        """Return the resultant; one that is nothing but rounding has a length of exactly 0."""
        resultant = self.sample(angles).resultant(exact_variance)
        if not any_true(resultant.length < SURELY_A_DIRECTION):
            return resultant
        direction, length, variance = resultant
        none = length <= np.minimum(self.rounding(), SURELY_A_DIRECTION)
        return Resultant(direction, where(none, 0.0, length), where(none, 1.0, variance))

    def undefined_where(self, missing: Any, values: Real, reason: str, stacklevel: int = 3) -> Real:
        """Put NaN in the slices that have no answer, with one warning."""
        if not any_true(missing):
            return values
        if count := np.count_nonzero(missing & np.logical_not(self.void)):
            place = f"in {count} of {np.size(missing)} slices " if np.ndim(missing) else ""
            message = f"{place}{reason}; the result is NaN"
            warnings.warn(message, RuntimeWarning, stacklevel=stacklevel)
        return where(missing, NAN, values)

    def result(self, values: Real, kind: Callable[[Any], Any] = np.float64) -> Any:
        values = kind(where(self.void, NAN, values))
        return np.reshape(values, self.shape) if self.shape else values

    def direction(self, angle: Real) -> Any:
        """Return directions in the window. Those a rounding below its end are at its start."""
        window = self.window
        angle = window.wrap(angle)
        at_seam = window.high - angle <= 2.0 * EPS * abs(window.high)
        return self.result(where(at_seam, window.low, angle))
