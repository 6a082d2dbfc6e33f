"""Paired angles, and the second moments of their unit vectors."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.correlation import covariances, mean_vector
from ..._core.data.observations import Axis
from ..._core.data.sample import SURELY_A_DIRECTION
from ..._core.data.screening import glance
from ..._core.elementwise import TAU, Real, any_true, atan2, extremes, remainder
from ..._core.numerics.tangent import haversine_half_sine
from .slices import Slices

# Longer dot products wake BLAS's threads.
_BLOCK = 8000
# The factor by which covariances about a poor origin may magnify rounding.
_MAX_LOSS = 64.0


class Pairs:
    """Two samples with common weights, each measured from an origin among its own angles.

    If the second is `linear`, its values stand for its half sines, and its haversines are 0.
    """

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
        linear: bool = False,
    ) -> None:
        first = Slices(a, low, high, axis, nan_policy, keepdims, weights, stacklevel=4)
        ends = (0.0, TAU) if linear else (low, high)
        second = Slices(b, *ends, axis, nan_policy, keepdims, weights, 4, first, linear)
        self.slices, self.count = (first, second), second.counts
        first.weights, first.void = second.weights, second.void
        self._origins: Real = None
        self._centres: Real = None
        self._line = _standard_values(second) if linear else None
        if not linear:
            _doubt_a_magnitude(first, second)

    def require(self, least: int, purpose: str) -> None:
        self.slices[0].require(
            self.count, least, f"{purpose} needs at least {least} complete pairs", 4
        )

    def blocks(self, rows: Any = ...) -> Iterator[tuple[slice, Real]]:
        """Yield each run of pairs that fits the cache, with its features, for some slices.

        They are 1, then the haversine and half sine of a, then those of b, on the first axis.
        They are measured from the origins that `moments` chooses, so that must be called first.
        """
        for start in range(0, self.slices[0].angles.shape[-1], _BLOCK):
            part = slice(start, start + _BLOCK)
            circular = self.slices[: 2 if self._line is None else 1]
            angles = np.array([s.radians(s.angles[rows, part]) for s in circular])
            if self._origins is None:
                self._origins = angles[..., :1]
            features = np.empty((5, *angles.shape[1:]))
            features[0] = 1.0
            end = 2 * len(angles) + 1
            turned = angles - self._origins[: len(angles), rows]
            features[1:end:2], features[2:end:2] = haversine_half_sine(turned)
            if self._line is not None:
                features[3], features[4] = 0.0, self._line[rows, part]
            if self._centres is not None:
                features[1:] -= self._centres[:, rows]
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

    def canonical_moments(self) -> Any:
        """Return moments that serve the canonical correlations, and no others.

        Two narrow clusters, or one and an outlier, lie close to a chord, and their spread across
        it is lost in the moments. So the features become the distances across and along it.
        """
        m = self.moments()
        thin = [_loses_digits(m, i) for i in (1, 3)]
        if not any_true(thin[0] | thin[1]):
            return m
        normals = np.array([thin[0] * _normal(m, 1), thin[1] * _normal(m, 3)])
        self._origins = remainder(self._origins + normals[..., None])
        about_origins = np.array(self._products())
        self._centres = about_origins[0, 1:, ..., None]
        m = np.array(self._products())
        for i, slices in zip((1, 3), self.slices, strict=True):
            across, mixed, _, along = covariances(m, i, i)
            # Copies of two angles leave the chord by their rounding times the circle's slope.
            noise = 16.0 * slices.rounding() ** 2 * about_origins[i + 1, i + 1]
            two_angles = thin[i // 2] & (across * along - mixed * mixed <= noise * along)
            m[i] *= ~two_angles
            m[:, i] *= ~two_angles
        return m.tolist() if m.ndim == 2 else m

    def balanced(self, m: Any, side: int) -> Any:
        """Tell whether a sample has no mean direction, given the moments."""
        sine, cosine = mean_vector(m, 2 * side + 1)
        faint = abs(cosine + 1j * sine) < SURELY_A_DIRECTION
        return self.slices[side].resultant().length == 0.0 if any_true(faint) else faint

    def noise(self, side: int, variance: Real) -> Real:
        """Return the variance of a half sine that rounding alone could give."""
        if (side and self._line is not None) or not any_true(variance <= 1e-9):
            return 0.0
        return self.slices[side].rounding() ** 2


def _standard_values(line: Slices) -> Real:
    """Centre values on the line and scale them to at most 1. Equal ones become exactly 0."""
    values, shares = line.angles.astype(float), line.shares()
    if shares is None:
        values -= values[..., :1].copy()
        values -= values.mean(axis=-1, keepdims=True)
    else:
        values -= np.take_along_axis(values, shares.argmax(axis=-1, keepdims=True), axis=-1)
        values = (values - np.vecdot(values, shares)[..., None]) * (shares > 0.0)
    largest = abs(values).max(axis=-1, keepdims=True)
    return values / np.where(largest > 0.0, largest, 1.0)


def _doubt_a_magnitude(*sides: Slices) -> None:
    """Warn if one side alone looks like a speed or a length, and the other like angles."""
    period = sides[0].window.period
    few = [glance(side.angles.reshape(-1)) for side in sides]
    for name, values, other in zip("ab", few, few[::-1], strict=True):
        if _is_magnitude(values, period) and not _is_magnitude(other, period):
            least, greatest = extremes(values)
            if 0.125 * period < np.ptp(other.astype(float)) <= 1.001 * period:
                warnings.warn(
                    f"{name} runs from about {least:.4g} to {greatest:.4g} and looks like a speed "
                    f"or a length, but is read as angles with a turn of {period:.4g}; pass the "
                    "angles first and it second, with 'circular-linear' as the method",
                    UserWarning,
                    stacklevel=4,
                )


def _is_magnitude(values: Real, period: float) -> bool:
    """Tell whether values rise from near zero and tail off, far short of a turn or beyond it."""
    least, greatest = extremes(values)
    if len(values) < 10 or not 0.0 <= least < 0.2 * greatest:
        return False
    if greatest > 1.5 * period:
        return bool(values.mean() < 0.5 * greatest)
    return bool(not 0.45 * period < greatest <= period and values.mean() < 0.45 * greatest)


def _normal(m: Any, i: int) -> Real:
    """Return the direction, from the origin, in which the unit vectors vary least."""
    haversine, mixed, _, sine = covariances(m, i, i)
    return 0.5 * atan2(2.0 * mixed, sine - haversine)


def _loses_digits(m: Any, i: int) -> Any:
    haversine, mixed, _, sine = covariances(m, i, i)
    return _MAX_LOSS * (haversine * sine - mixed * mixed) < m[i][i] * m[i + 1][i + 1]
