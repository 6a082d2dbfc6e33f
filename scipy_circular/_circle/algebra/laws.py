"""The laws of sums, multiples and Möbius images, where no family is closed under them."""

from typing import Any

import numpy as np

from ..._core.blocks import BLOCK
from ..._core.elementwise import PI, TAU, Real, atan, remainder
from ..._core.numerics.panels import log_integrals
from ..._core.numerics.tangent import half_tan
from ..law import Law
from ..numerical.elements import on_flat_arrays
from ..numerical.tabulated import TabulatedLaw

MAX_MULTIPLE = 1000
_MAX_LANDMARKS = 64


class Sum(TabulatedLaw):
    """The sum of two independent angles. Unlike a Fourier series, convolution keeps the tails."""

    def __init__(self, first: Law, second: Law) -> None:
        self._terms = first, second
        self.symmetric = first.symmetric and second.symmetric

    def landmarks(self) -> Real:
        first, second = (term.landmarks() for term in self._terms)
        marks = np.concatenate([first, second, [sum(term.centre() for term in self._terms)]])
        if first.size * second.size <= _MAX_LANDMARKS:
            marks = np.concatenate([marks, np.add.outer(first, second).ravel()])
        return np.unique(remainder(marks))

    def log_density(self, angles: Real) -> Real:
        parts = np.array_split(angles, 1 + angles.size // 256)
        return np.concatenate(
            [
                np.logaddexp(_half_sum(*self._terms, part), _half_sum(*self._terms[::-1], part))
                for part in parts
            ]
        )

    def draw(self, rng: Any, size: int | None) -> Real:
        return remainder(self._terms[0].draw(rng, size) + self._terms[1].draw(rng, size))

    def trig_moment(self, order: Real) -> Real:
        return self._terms[0].trig_moment(order) * self._terms[1].trig_moment(order) + 0j


def _half_sum(near: Law, far: Law, angles: Real) -> Real:
    """Convolve over the half turn where `near` is closer to its zero, and so exactly known."""
    middle = 0.5 * angles[:, None]
    low = middle - PI * (middle >= 0.0)
    marks = [
        np.tile(near.landmarks(), (angles.size, 1)),
        remainder(angles[:, None] - far.landmarks()),
    ]
    breaks = np.sort(np.hstack([low, low + PI, *marks]).clip(low, low + PI), axis=1)
    # Adding a half turn may have rounded away the digits of the end that lies near zero.
    breaks = np.where(middle >= 0.0, np.minimum(breaks, middle), breaks)
    breaks[:, -1:] = np.where(middle >= 0.0, middle, breaks[:, -1:])

    def log_integrand(rows: Real, t: Real) -> Real:
        return near.logpdf(t) + far.logpdf(angles[rows] - t)

    return log_integrals(log_integrand, breaks)


class Multiple(TabulatedLaw):
    """A whole multiple of an angle: each result comes from |n| equally spaced angles."""

    def __init__(self, law: Law, n: int) -> None:
        if abs(n) > MAX_MULTIPLE:
            raise ValueError(
                f"a multiple with no closed form is limited to {MAX_MULTIPLE}, not {n}"
            )
        self._base = law
        self._n = n
        self.interpolate = abs(n) > 1
        self.symmetric = law.symmetric

    def landmarks(self) -> Real:
        return remainder(self._n * self._base.landmarks())

    def log_density(self, angles: Real) -> Real:
        count = abs(self._n)
        turns = TAU * (np.arange(count) - count // 2)[:, None]
        parts = np.array_split(angles, 1 + angles.size * count // BLOCK)
        sums = [
            np.logaddexp.reduce(self._base.logpdf((x + turns) / self._n)) for x in parts if x.size
        ]
        return np.concatenate(sums) - np.log(count)

    def draw(self, rng: Any, size: int | None) -> Real:
        return remainder(self._n * self._base.draw(rng, size))

    def trig_moment(self, order: Real) -> Real:
        moment = self._base.trig_moment(abs(self._n) * order) + 0j
        return moment if self._n > 0 else moment.conjugate()


class MobiusImage(TabulatedLaw):
    """The image under the map that fixes zero, taking t = tan(angle/2) to t/(shrink + shear t)."""

    interpolate = False

    def __init__(self, law: Law, shrink: float, shear: float) -> None:
        self._base = law
        self._shrink = shrink
        self._shear = shear

    @on_flat_arrays
    def _image(self, angle: Real) -> Real:
        t = half_tan(angle)
        return 2.0 * atan(t / (self._shrink + self._shear * t))

    def landmarks(self) -> Real:
        return self._image(np.union1d(self._base.landmarks(), np.linspace(-PI, PI, 5)))

    def log_density(self, angles: Real) -> Real:
        t = half_tan(angles)
        sine, cosine = self._shrink * t, 1.0 - self._shear * t
        slope = self._shrink * (1.0 + t * t) / (sine * sine + cosine * cosine)
        return self._base.logpdf(2.0 * atan(sine / cosine)) + np.log(slope)

    def draw(self, rng: Any, size: int | None) -> Real:
        return self._image(self._base.draw(rng, size))
