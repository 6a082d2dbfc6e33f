"""Paired angles, and the second moments of their unit vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import real_array
from ..._core.correlation import covariances, mean_vector
from ..._core.data.observations import Axis
from ..._core.data.sample import haversine_half_sine
from ..._core.elementwise import Real, any_true, atan2, remainder
from .slices import SURELY_A_DIRECTION, Slices

# Longer dot products wake BLAS's threads.
_BLOCK = 8000
# The factor by which covariances about a poor origin may magnify rounding.
_MAX_LOSS = 64.0


class Pairs:
    """Two samples with common weights, each measured from an origin among its own angles."""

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
        self._origins: Real = None

    def require(self, least: int, purpose: str) -> None:
        if any_true(self.count < least) and np.any(
            few := (self.count < least) & np.logical_not(self.slices[0].void)
        ):
            count = np.broadcast_to(self.count, np.shape(few))[few][0]
            raise ValueError(f"{purpose} needs at least {least} complete pairs, not {count}")

    def blocks(self, rows: Any = ...) -> Iterator[tuple[slice, Real]]:
        """Yield each run of pairs that fits the cache, with its features, for some slices.

        They are 1, then the haversine and half sine of a, then those of b, on the first axis.
        They are measured from the origins that `moments` chooses, so that must be called first.
        """
        for start in range(0, self.slices[0].angles.shape[-1], _BLOCK):
            part = slice(start, start + _BLOCK)
            angles = np.array([s.radians(s.angles[rows, part]) for s in self.slices])
            if self._origins is None:
                self._origins = angles[..., :1]
            features = np.empty((5, *angles.shape[1:]))
            features[0] = 1.0
            features[1::2], features[2::2] = haversine_half_sine(angles, self._origins[:, rows])
            yield part, features

    def _products(self, rows: Any = ...) -> Real:
        shares = self.slices[0].shares()
        total: Real = None
        for part, features in self.blocks(rows):
            weighted = features if shares is None else features * shares[rows, part]
            products = np.vecdot(weighted[:, None], features)
            total = products if total is None else total + products
        total /= total[0, 0]
        return total.tolist() if total.ndim == 2 else total

    def moments(self) -> Any:
        """Return the mean product of each two features, as [i][j]; floats for one slice.

        The first pair serves as the origins, unless that costs digits; then the mean directions do.
        """
        m = self._products()
        if not any_true(lossy := _loses_digits(m, 1) | _loses_digits(m, 3)):
            return m
        turns = np.array([lossy * atan2(*mean_vector(m, i)) for i in (1, 3)])
        self._origins = remainder(self._origins + turns[..., None])
        if type(m) is list:
            return self._products()
        m[..., lossy] = self._products(lossy)
        return m

    def balanced(self, m: Any, side: int) -> Any:
        """Tell whether a sample has no mean direction, given the moments."""
        sine, cosine = mean_vector(m, 2 * side + 1)
        faint = abs(cosine + 1j * sine) < SURELY_A_DIRECTION
        return self.slices[side].resultant().length == 0.0 if any_true(faint) else faint

    def noise(self, side: int, variance: Real) -> Real:
        """Return the variance of a half sine that rounding alone could give."""
        if not any_true(variance <= 1e-9):
            return 0.0
        return self.slices[side].rounding() ** 2


def _loses_digits(m: Any, i: int) -> Any:
    haversine, mixed, _, sine = covariances(m, i, i)
    return _MAX_LOSS * (haversine * sine - mixed * mixed) < m[i][i] * m[i + 1][i + 1]
