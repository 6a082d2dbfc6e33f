"""Parameters as the user gave them, bound to a family's law and window."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._core.blocks import blockwise
from .._core.checks import real, real_array
from .._core.elementwise import INF, NAN, Real, all_true, patch
from .._core.window import Window
from .law import LawFactory, in_radians
from .rotated import Kernel, Rotated


def bind(law: LawFactory, window: Window, shapes: Any, loc: Any, scale: Any) -> Bound:
    """Return an object whose `evaluate` and `compute` apply the methods of `Rotated`."""
    shapes = (*map(real, shapes),)
    loc, scale = real(loc, "loc"), real(scale, "scale")
    parameters = [*shapes, loc, scale]
    if np.ndarray in map(type, parameters) or not valid(law, window, shapes, loc, scale):
        return Batch(law, window, parameters)
    return _rotate(law, window, shapes, loc, scale)


def valid(law: LawFactory, window: Window, shapes: Sequence[Real], loc: Real, scale: Real) -> Any:
    """Tell, element by element, whether the parameters are all valid."""
    good = law.valid(*in_radians(law, window, shapes))
    placeable = (abs(loc) < INF) & (scale > 0.0) & (scale < INF)
    return good if placeable is True else good & placeable


def _rotate(
    law: LawFactory, window: Window, shapes: Sequence[Real], loc: Real, scale: Real
) -> Rotated:
    shapes = in_radians(law, window, shapes)
    if type(scale) is not float or scale != 1.0:
        window = window.scaled(scale)
    return Rotated(law(*shapes), loc, window.about(loc) if window.follows_loc else window)


class Batch:
    """Parameters that are arrays, or invalid. They are bound anew for each block."""

    def __init__(self, law: LawFactory, window: Window, parameters: list[Real]) -> None:
        self.law = law
        self.window = window
        self.parameters = parameters

    def compute(self, kernel: Kernel, *values: Any, dtype: type = np.float64) -> Any:
        operands = [value for value in self.parameters if type(value) is not float]
        for x in values:
            operands.append(real_array(x, "x"))
        if not operands:
            return dtype(NAN)
        return blockwise(partial(self._on_block, kernel, dtype), operands, dtype)

    def _on_block(self, kernel: Kernel, dtype: type, *blocks: Real) -> Real:
        rest = iter(blocks)
        *shapes, loc, scale = [p if type(p) is float else next(rest) for p in self.parameters]
        good = valid(self.law, self.window, shapes, loc, scale)
        if all_true(good):
            return self._on_valid(kernel, loc, scale, *shapes, *rest)
        result: Real = np.full(len(blocks[0]), NAN, dtype)
        return patch(result, good, self._on_valid, kernel, loc, scale, *shapes, *rest)

    def _on_valid(self, kernel: Kernel, loc: Real, scale: Real, *blocks: Real) -> Real:
        count = len(self.parameters) - 2
        return kernel(_rotate(self.law, self.window, blocks[:count], loc, scale), *blocks[count:])

    evaluate = compute


Bound = Rotated | Batch


def cumulative(bound: Bound, kernel: Kernel, x: Any, family: Any) -> Any:
    """Evaluate `cdf` or one of its kin, with a warning if an angle lies beyond the window."""
    strays: list[tuple[float, ...]] = []
    result = bound.evaluate(lambda rotated, x: kernel(rotated, x, strays), x)
    # Whoever chose the centred turn has asked for SciPy's numbers, which count turns as well.
    if strays and not family._window.follows_loc:
        angle, low, high = strays[0]
        warnings.warn(
            f"{angle:g} lies outside the window [{low:g}, {high:g}] of {family!r}, where cdf and "
            "sf count whole turns and are not probabilities. Give the law the data's window with "
            ".on(low, high), use .centred() for the turn about loc as SciPy's vonmises does, or "
            "wrap the angles; prob(a, b) gives the probability of any arc",
            RuntimeWarning,
            stacklevel=3,
        )
    return result
