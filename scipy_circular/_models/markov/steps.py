"""The noise that a chain gathers over several steps."""

from functools import cached_property
from typing import Any

import numpy as np

from ..._circle.families.uniform import circuniform
from ..._core.elementwise import PI, TAU, Real
from ..._torus.circular import in_radians, rotated

_GRIDS = 2 ** np.arange(6, 15)
# A grid resolves a binding if it finds its mass so well from two different offsets.
_MASS_ERROR = 1e-10
_AT_ONCE = 2**20


def _convolved(first: Real, second: Real) -> Real:
    """Sum directly, since Fourier's method would lose the tails."""
    return np.convolve(np.concatenate([first[1:], first]), second, "valid")


def _repeated(one: Any, count: int, q: int, add: Any, negate: Any) -> Any:
    """Return the sum of q**j times independent copies of `one`, for j below `count`."""
    if count == 1:
        return one
    half = _repeated(one, count // 2, q, add, negate)
    both = add(half, negate(half) if q ** (count // 2) < 0 else half)
    return add(one, negate(both) if q < 0 else both) if count % 2 else both


class Steps:
    """The law of ``u[t] - q**lag * u[t - lag]``, in radians. A lag of 0 stands for no past."""

    def __init__(self, binding: Any, q: int) -> None:
        self.one, self.q = in_radians(binding), q

    def law(self, lag: int) -> Any:
        if lag == 0:
            return circuniform()
        return _repeated(self.one, lag, self.q, lambda a, b: a + b, lambda a: rotated(a, -1, 0.0))

    @cached_property
    def _is_closed(self) -> bool:
        return type(self.law(2).dist) is type(self.one.dist) and not hasattr(self.one, "weights")

    @cached_property
    def _masses(self) -> Real:
        """One step's probabilities on the coarsest even grid from 0 that resolves it."""
        for size in _GRIDS:
            masses = (
                self.one.pdf((np.arange(size) + np.c_[[0.0, 0.25]]) * (TAU / size)) * TAU / size
            )
            if abs(masses.sum(axis=1) - 1.0).max() < _MASS_ERROR:
                return masses[0]
        # A jump or a needle: the probabilities of the finest cells are right to their width.
        centres = np.arange(size) * (TAU / size)
        return self.one.prob(centres - PI / size, centres + PI / size)

    def evaluate(self, method: str, lag: int, *angles: Real) -> Real:
        """Return the law's `pdf` or `prob`. A table for each lag would be too slow to climb on."""
        if lag <= 1 or self._is_closed:
            return getattr(self.law(lag), method)(*angles)
        masses = _repeated(self._masses, lag - 1, self.q, _convolved, lambda a: np.roll(a[::-1], 1))
        earlier = self.q * np.arange(len(masses)) * (TAU / len(masses))
        ends = np.array(np.broadcast_arrays(*angles))
        count = 1 + ends[0].size * len(masses) // _AT_ONCE
        blocks = np.array_split(ends.reshape(len(ends), -1, 1), count, axis=1)
        found = [getattr(self.one, method)(*(block - earlier)) @ masses for block in blocks]
        return np.concatenate(found).reshape(ends.shape[1:])

    def logpdf(self, lag: int, angles: Real) -> Real:
        if lag <= 1 or self._is_closed:
            return self.law(lag).logpdf(angles)
        return np.log(self.evaluate("pdf", lag, angles))
