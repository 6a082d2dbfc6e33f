"""Paired angles, and the second moments of their unit vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import real_array
from .._core.elementwise import Real, any_true
from .._core.observations import Axis
from .._core.sample import haversine_half_sine
from .slices import Slices

# Longer dot products wake BLAS's threads.
_BLOCK = 8000


class Pairs:
    """Two samples with common weights, each measured from its own mean direction."""

    def __init__(
        self,
        a: ArrayLike,
        b: ArrayLike,
        low: float,
        high: float,
        axis: Axis,
        nan_policy: str,
        keepdims: bool,
        weights: ArrayLike | None,
    ) -> None:
        shapes = real_array(a, "a").shape, real_array(b, "b").shape
        if shapes[0] != shapes[1]:
            raise ValueError(
                f"a and b must hold one angle each for every pair, but their shapes are "
                f"{shapes[0]} and {shapes[1]}"
            )
        first = Slices(a, low, high, axis, nan_policy, keepdims, weights, stacklevel=4)
        second = Slices(b, low, high, axis, nan_policy, keepdims, weights, stacklevel=4)
        self.count: Any = first.angles.shape[-1]
        if first.weights is not None or second.weights is not None:
            one, other = (np.inf if s.weights is None else s.weights for s in (first, second))
            both = np.minimum(one, other)
            self.count = np.count_nonzero(both, axis=-1)
            first.void = first.void | second.void
            first.weights = second.weights = np.where(self.count[..., None] > 0, both, 1.0)
        self.slices = first, second
        self.resultants = first.resultant(), second.resultant()

    def require(self, least: int, purpose: str) -> None:
        if any_true(self.count < least) and np.any(
            few := (self.count < least) & np.logical_not(self.slices[0].void)
        ):
            count = np.broadcast_to(self.count, np.shape(few))[few][0]
            raise ValueError(f"{purpose} needs at least {least} complete pairs, not {count}")

    def _features(self, part: slice) -> Real:
        """Return 1, then the haversine and half sine of a, then those of b, on the first axis."""
        angles = np.array(
            [s.sample(s.angles[..., part], weighted=False).angles.T for s in self.slices]
        )
        directions = np.array([resultant.direction for resultant in self.resultants])[..., None]
        features = np.empty((5, *angles.shape[1:]))
        features[0] = 1.0
        features[1::2], features[2::2] = haversine_half_sine(angles, directions)
        return features

    def blocks(self) -> Iterator[tuple[slice, Real]]:
        """Yield each run of pairs that fits the cache, with its features."""
        for start in range(0, self.slices[0].angles.shape[-1], _BLOCK):
            part = slice(start, start + _BLOCK)
            yield part, self._features(part)

    def moments(self) -> Any:
        """Return the mean product of each two features, as [i][j]; floats for one slice."""
        shares = self.slices[0].shares()
        total: Real = 0.0
        for part, features in self.blocks():
            weighted = features if shares is None else features * shares[..., part]
            total = total + np.vecdot(weighted[:, None], features)
        total /= total[0, 0]
        return total.tolist() if total.ndim == 2 else total

    def noise(self, side: int, variance: Real) -> Real:
        """Return the variance of a half sine that rounding alone could give."""
        if not any_true(variance <= 1e-9):
            return 0.0
        return self.slices[side].rounding() ** 2
