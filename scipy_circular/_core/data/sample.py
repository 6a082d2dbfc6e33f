"""Weighted samples of angles, and the averages that summaries and fits take of them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..blocks import BLOCK
from ..elementwise import (
    EPS,
    Elementwise,
    Real,
    any_true,
    atan2,
    maximum,
    minimum,
    patch,
    remainder,
    select,
    sqrt,
)
from ..numerics.tangent import haversine_half_sine

type Terms = Callable[..., Sequence[Real]]

# The most values in a batch that is worked on whole.
BATCH = 2 * BLOCK

# No rounding of the input accounts for a resultant longer than this.
SURELY_A_DIRECTION = 1e-4


def is_balanced(length: Real, rounding: Real) -> Any:
    """Tell whether a mean resultant length is nothing but the rounding of the input."""
    return length <= minimum(rounding + 4.0 * EPS, SURELY_A_DIRECTION)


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

    def _rearranged(self, rearrange: Callable[[Real], Real]) -> Sample:
        angles, weights, half_widths = (
            None if values is None else rearrange(values)
            for values in (self.angles, self.weights, self.half_widths)
        )
        return Sample(angles, weights, self.rounding, half_widths)

    def as_batch(self) -> Sample:
        return self if self.angles.ndim == 2 else self._rearranged(lambda values: values[:, None])

    def squeezed(self) -> Sample:
        """Return a batch of one as a single sample, whose averages are floats, for speed."""
        return self._rearranged(lambda x: x[:, 0]) if self.angles.shape[1:] == (1,) else self

    def among(self, samples: Real) -> Sample:
        """Return some samples of a batch, by their indices; uncopied if it has only that one."""
        return self if len(samples) == 1 == self.angles.shape[1] else select(self, samples)

    def sorted(self) -> Sample:
        if self.weights is None and self.half_widths is None:
            return self._rearranged(lambda values: np.sort(values, axis=0))
        order = np.argsort(self.angles.T, axis=-1)
        return self._rearranged(lambda values: np.take_along_axis(values.T, order, axis=-1).T)

    def means(self, terms: Terms, *args: Any, of: Real = None) -> list[Real]:
        """Average each array in ``terms(angles, *args)``, a cache-sized block at a time.

        `of` replaces the angles by other values of their shape, or by a tuple of such arrays.
        Whatever differs between samples must reach `terms` by way of `args`, to be split with them.
        A single sample gives floats.
        """
        arrays = (self.angles,) if of is None else of if type(of) is tuple else (of,)
        totals = _totals(terms, arrays, self.weights, args)
        count = len(self.angles) if self.weights is None else 1.0
        if self.angles.ndim == 2:
            return [total / count for total in totals]
        return [float(total) / count for total in totals]

    def quantiles(self, *levels: float) -> list[Real]:
        """Return angles of a sorted sample: the first to bring the weight up to each level."""
        if self.weights is None:
            return [self.angles[int(np.ceil(level * len(self.angles))) - 1] for level in levels]
        total = np.cumsum(self.weights, axis=0)
        ranks = np.array([(total >= level).argmax(axis=0) for level in levels])
        return list(np.take_along_axis(self.angles, ranks, axis=0))

    def weight_away_from(self, angle: Real) -> Real:
        """Return the weight of the observations that are not at `angle`."""
        return self.means(_is_away, angle, self.rounding)[0]

    def versine_sine(self, direction: Real = None) -> tuple[Real, Real]:
        """Average 1 - cos and sin of the angles, measured from `direction` if there is one."""
        haversine, half_sine = self.means(_haversine_from, direction)
        return 2.0 * haversine, 2.0 * half_sine

    def resultant(self, exact_variance: bool = True) -> Resultant:
        """Return the mean unit vector. All the digits of a small variance take a second pass."""
        versine, sine = self.versine_sine()
        cosine = 1.0 - versine
        direction, length = atan2(sine, cosine), sqrt(cosine * cosine + sine * sine)
        variance = 1.0 - length
        if exact_variance and any_true(narrow := length > 0.99):
            variance = patch(variance, narrow, Sample._small_variance, self, direction)
            length = patch(length, narrow, lambda v: 1.0 - v, variance)
        return Resultant(direction, length, variance)

    def _small_variance(self, direction: Real) -> Real:
        versine, sine = self.versine_sine(direction)
        # The sine is not quite zero, because the direction was rounded.
        return maximum(versine - sine * sine / (2.0 - versine), 0.0)


def _totals(terms: Terms, arrays: Sequence[Real], weights: Real, args: Sequence[Any]) -> Any:
    """Sum each term over the observations, splitting a batch by samples and a sample by rows."""
    first = arrays[0]
    if len(first) <= BLOCK and first.size <= BATCH:
        if weights is None:
            return map(np.add.reduce, terms(*arrays, *args))
        return [np.einsum("i...,i...->...", weights, value) for value in terms(*arrays, *args)]

    def block(part: Any, args: Sequence[Any]) -> list[Real]:
        shares = None if weights is None else weights[part]
        return list(_totals(terms, [array[part] for array in arrays], shares, args))

    if first.size == len(first):
        return np.sum([block(np.s_[i : i + BLOCK], args) for i in range(0, len(first), BLOCK)], 0)
    step = max(1, BLOCK // len(first))
    parts = (slice(i, i + step) for i in range(0, first.shape[1], step))
    return np.hstack([block(np.s_[:, part], [select(arg, part) for arg in args]) for part in parts])


def _is_away(angles: Real, angle: Real, rounding: Real) -> list[Real]:
    return [abs(remainder(angles - angle)) > rounding]


def _haversine_from(angles: Real, direction: Real) -> tuple[Real, Real]:
    return haversine_half_sine(angles if direction is None else angles - direction)
