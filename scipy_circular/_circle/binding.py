"""Parameters as the user gave them, bound to a family's law and window."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.blocks import blockwise
from .._core.checks import real, real_array
from .._core.elementwise import INF, NAN, Real, patch
from .._core.window import Window
from .law import LawFactory
from .placed import Kernel, Placed


def bind(law: LawFactory, window: Window, shapes: Any, loc: Any, scale: Any) -> "Bound":
    """Return an object whose `evaluate` and `compute` apply the methods of `Placed`."""
    shapes = (*map(real, shapes),)
    loc, scale = real(loc, "loc"), real(scale, "scale")
    parameters = [*shapes, loc, scale]
    if np.ndarray in map(type, parameters) or not valid(law, shapes, loc, scale):
        return Batch(law, window, parameters)
    return _place(law, window, shapes, loc, scale)


def valid(law: LawFactory, shapes: Sequence[Real], loc: Real, scale: Real) -> Any:
    """Tell, element by element, whether the parameters are all valid."""
    good, placeable = law.valid(*shapes), (abs(loc) < INF) & (scale > 0.0) & (scale < INF)
    return good if placeable is True else good & placeable


def _place(
    law: LawFactory, window: Window, shapes: Sequence[Real], loc: Real, scale: Real
) -> Placed:
    if law.shape_is_angle:
        shapes = [window.to_radians(shapes[0])]
    if type(scale) is not float or scale != 1.0:
        window = window.scaled(scale)
    return Placed(law(*shapes), loc, window)


class Batch:
    """Parameters that are arrays, or invalid. They are placed anew for each block."""

    def __init__(self, law: LawFactory, window: Window, parameters: list[Real]) -> None:
        self.law = law
        self.window = window
        self.parameters = parameters

    def compute(self, kernel: Kernel, *values: Any, dtype: type = np.float64) -> Any:
        count = len(self.parameters)
        varying = [i for i, value in enumerate(self.parameters) if type(value) is not float]

        def on_valid(*blocks: Real) -> Real:
            *shapes, loc, scale = blocks[:count]
            return kernel(_place(self.law, self.window, shapes, loc, scale), *blocks[count:])

        def on_block(*blocks: Real) -> Real:
            parameters = self.parameters.copy()
            for i, block in zip(varying, blocks, strict=False):
                parameters[i] = block
            arguments = (*parameters, *blocks[len(varying) :])
            good = valid(self.law, parameters[:-2], *parameters[-2:])
            if np.count_nonzero(good) < np.size(good):
                return patch(np.full(len(blocks[0]), NAN, dtype), good, on_valid, *arguments)
            return on_valid(*arguments)

        operands = [self.parameters[i] for i in varying] + [real_array(x, "x") for x in values]
        if not operands:
            return dtype(NAN)
        return blockwise(on_block, operands, dtype)

    evaluate = compute


Bound = Placed | Batch
