"""Users' angles as samples, and results in the shape that `axis` and `keepdims` ask for."""

import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from ..._core.blocks import FLOAT, blockwise
from ..._core.data.observations import NO_ANGLE, Axis, Observations
from ..._core.data.sample import SURELY_A_DIRECTION, Resultant, Sample, is_balanced
from ..._core.data.screening import screen
from ..._core.elementwise import EPS, NAN, Real, any_true, extremes, where
from ..._core.scipy_private import small_sample_warning
from ..._core.window import Window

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
    counts
        The number of angles that count in each slice; with `paired_with`, of complete pairs.
    void
        Whether each slice's result is NaN, because it is empty or holds a NaN.
    """

    weights: Real = None
    void: Any = False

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
        paired_with: Slices | None = None,
        linear: bool = False,
    ) -> None:
        self.window = window_between(low, high)
        self.data = data = Observations(samples, self.window, weights, axis, nan_policy)
        if linear:
            screen(data.angles, data.weights, None, extremes(data.angles), "")
        else:
            data.screen(stacklevel, "high=360")
        self._rows = rows = slice(None) if data.shape else 0
        self.shape, self.angles = data.shape, data.angles[rows]
        if paired_with is not None:
            data.share_gaps(paired_with.data)
            self.void = paired_with.void
        self.counts = data.counts[rows]
        if data.weights is not None:
            self.weights, self.void = data.weights[rows], self.void | data.spoiled[rows]
            if any_true(empty := self.counts == 0):
                warning: Any = RuntimeWarning
                omitted = nan_policy == "omit"
                if omitted or 0 in data.input_shape:  # As SciPy's summaries warn then.
                    several = bool(data.shape)
                    warning = partial(small_sample_warning, omitted=omitted, several=several)
                self.discard(empty, NO_ANGLE, stacklevel + 1, warning)
                self.weights = np.where(empty[..., None], 1.0, self.weights)
        if keepdims:
            shape = data.input_shape
            axes = range(len(shape)) if axis is None else normalize_axis_tuple(axis, len(shape))
            self.shape = tuple(1 if i in axes else n for i, n in enumerate(shape))

    def discard(
        self, slices: Any, reason: str, stacklevel: int, warning: Any = RuntimeWarning
    ) -> None:
        """Make the results of some slices NaN, with one warning."""
        self.undefined_where(slices, NAN, reason, stacklevel + 1, warning)
        self.void = self.void | slices

    def require(self, sizes: Real, least: int, need: str, stacklevel: int = 3) -> None:
        """Refuse a single sample that is too small. Among several, its result is NaN."""
        if not any_true(few := sizes < least):
            return
        if self.data.shape:
            self.discard(np.broadcast_to(few, len(self.angles)), need, stacklevel + 1)
        elif not self.void:
            raise ValueError(f"{need}, not {sizes:g}")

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
        return 0.5 * self.data.rounding(self._rows) + 4.0 * EPS

    def resultant(self, angles: Real = None, exact_variance: bool = True) -> Resultant:
        """Return the resultant; one that is nothing but rounding has a length of exactly 0."""
        resultant = self.sample(angles).resultant(exact_variance)
        if not any_true(resultant.length < SURELY_A_DIRECTION):
            return resultant
        direction, length, variance = resultant
        none = is_balanced(length, self.data.rounding(self._rows))
        return Resultant(direction, where(none, 0.0, length), where(none, 1.0, variance))

    def undefined_where(
        self,
        missing: Any,
        values: Real,
        reason: str,
        stacklevel: int = 3,
        warning: Any = RuntimeWarning,
    ) -> Real:
        """Put NaN in the slices that have no answer, with one warning."""
        if not any_true(missing):
            return values
        if count := np.count_nonzero(missing & np.logical_not(self.void)):
            place = f"in {count} of {np.size(missing)} slices " if np.ndim(missing) else ""
            message = f"{place}{reason}; the result is NaN"
            warnings.warn(warning(message), stacklevel=stacklevel)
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
