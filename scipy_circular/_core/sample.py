"""Weighted samples of angles, and the averages that summaries and fits take of them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .blocks import BLOCK
from .elementwise import Elementwise, Real, atan2, maximum, patch, remainder, sqrt, tan


class Resultant(NamedTuple):
    direction: Real
    length: Real
    variance: Real  # 1 - length, with all its digits


class Sample(Elementwise):
    """One sample of shape (n,), or a batch of shape (n, samples), in radians in [-pi, pi].

    Attributes
    ----------
    angles
        All finite: an observation that is left out has no weight, and copies one that counts.
    weights
        They sum to 1 in each sample. None stands for equal weights.
    rounding
        How far apart the rounding of the input may have put two copies of one angle.
    half_widths
        If not None, each observation is the arc that reaches this far on both sides of its angle.
    """

    def __init__(
        self, angles: Real, weights: Real = None, rounding: Real = 0.0, half_widths: Real = None
    ) -> None:
        self.angles = angles
        self.weights = weights
        self.rounding = rounding
        self.half_widths = half_widths

    def _rearranged(self, rearrange: Callable[[Real], Real]) -> "Sample":
        angles, weights, half_widths = (
            None if values is None else rearrange(values)
            for values in (self.angles, self.weights, self.half_widths)
        )
        return Sample(angles, weights, self.rounding, half_widths)

    def as_batch(self) -> "Sample":
        return self if self.angles.ndim == 2 else self._rearranged(lambda values: values[:, None])

    def sorted(self) -> "Sample":
        if self.weights is None and self.half_widths is None:
            return self._rearranged(lambda values: np.sort(values, axis=0))
        order = np.argsort(self.angles.T, axis=-1)
        return self._rearranged(lambda values: np.take_along_axis(values.T, order, axis=-1).T)

    def means(
        self, terms: Callable[..., Sequence[Real]], *args: Any, of: Real = None
    ) -> list[Real]:
        """Average each array in ``terms(angles, *args)``, a cache-sized block at a time.

        `of` replaces the angles by other values of their shape, or by a tuple of such arrays.
        A single sample gives floats.
        """
        arrays = of if type(of) is tuple else (self.angles if of is None else of,)
        count = len(self.angles)
        totals: list[Real] = []
        for start in range(0, count, BLOCK):
            part = slice(start, start + BLOCK)
            values = terms(*[array[part] for array in arrays], *args)
            if self.weights is None:
                sums = [np.add.reduce(value, axis=0) / count for value in values]
            else:
                sums = [np.einsum("i...,i...->...", self.weights[part], value) for value in values]
            totals = [a + b for a, b in zip(totals, sums, strict=True)] if start else sums
        return totals if self.angles.ndim == 2 else [float(total) for total in totals]

    def quantiles(self, *levels: float) -> list[Real]:
        """Return angles of a sorted sample: the first to bring the weight up to each level."""
        if self.weights is None:
            return [self.angles[int(np.ceil(level * len(self.angles))) - 1] for level in levels]
        total = np.cumsum(self.weights, axis=0)
        ranks = np.array([(total >= level).argmax(axis=0) for level in levels])
        return list(np.take_along_axis(self.angles, ranks, axis=0))

    def weight_away_from(self, angle: Real) -> Real:
        """Return the weight of the observations that are not at `angle`."""
        return self.means(lambda x: [abs(remainder(x - angle)) > self.rounding])[0]

    def versine_sine(self, direction: Real = 0.0) -> tuple[Real, Real]:
        """Average 1 - cos and sin of the angles measured from `direction`."""
        haversine, half_sine = self.means(haversine_half_sine, direction)
        return 2.0 * haversine, 2.0 * half_sine

    def resultant(self) -> Resultant:
        versine, sine = self.versine_sine()
        cosine = 1.0 - versine
        direction, length = atan2(sine, cosine), sqrt(cosine * cosine + sine * sine)
        variance = patch(1.0 - length, length > 0.99, Sample._small_variance, self, direction)
        return Resultant(
            direction, patch(length, length > 0.99, lambda v: 1.0 - v, variance), variance
        )

    def _small_variance(self, direction: Real) -> Real:
        versine, sine = self.versine_sine(direction)
        # The sine is not quite zero, because the direction was rounded.
        return maximum(versine - sine * sine / (2.0 - versine), 0.0)


def haversine_half_sine(angles: Real, direction: Real) -> tuple[Real, Real]:
    half = angles - direction
    half *= 0.5
    t = tan(half)
    half_sine = t * t
    half_sine += 1.0
    np.divide(t, half_sine, out=half_sine)
    t *= half_sine
    return t, half_sine
