"""Parameters as the user gave them, bound to a family's law and window."""

from typing import Any

import numpy as np

from .._core.blocks import blockwise
from .._core.checks import real, real_array
from .._core.elementwise import INF, NAN, Real, any_true, patch
from .._core.window import Window
from .law import Law
from .placed import Kernel, Placed


def bind(law: type[Law], window: Window, shapes: Any, loc: Any, scale: Any) -> "Bound":
    """Return an object whose `evaluate` and `compute` apply the methods of `Placed`."""
    parameters = [
        value if type(value) is float else real(value, "parameters")
        for value in (*shapes, loc, scale)
    ]
    if np.ndarray not in map(type, parameters) and valid(law, parameters):
        return _place(law, window, parameters)
    return Batch(law, window, parameters)


def valid(law: type[Law], parameters: list[Real]) -> Any:
    """Tell, element by element, whether shapes, `loc` and `scale` are all valid."""
    *shapes, loc, scale = parameters
    return law.valid(*shapes) & ((abs(loc) < INF) & (scale > 0.0) & (scale < INF))


def _place(law: type[Law], window: Window, parameters: list[Real]) -> Placed:
    *shapes, loc, scale = parameters
    if law.shape_is_angle:
        shapes = [window.to_radians(shapes[0])]
    if type(scale) is not float or scale != 1.0:
        window = window.scaled(scale)
    return Placed(law(*shapes), loc, window)


class Batch:
    """Parameters that are arrays, or invalid. They are placed anew for each block."""

    def __init__(self, law: type[Law], window: Window, parameters: list[Real]) -> None:
        self.law = law
        self.window = window
        self.parameters = parameters

    def compute(self, kernel: Kernel, *values: Any, dtype: type = np.float64) -> Any:
        count = len(self.parameters)
        varying = [i for i, value in enumerate(self.parameters) if type(value) is not float]

        def on_valid(*blocks: Real) -> Real:
            return kernel(_place(self.law, self.window, list(blocks[:count])), *blocks[count:])

        def on_block(*blocks: Real) -> Real:
            parameters = self.parameters.copy()
            for i, block in zip(varying, blocks, strict=False):
                parameters[i] = block
            arguments = (*parameters, *blocks[len(varying) :])
            good = valid(self.law, parameters)
            if any_true(np.logical_not(good)):
                return patch(np.full(len(blocks[0]), NAN, dtype), good, on_valid, *arguments)
            return on_valid(*arguments)

        operands = [self.parameters[i] for i in varying] + [real_array(x, "x") for x in values]
        if not operands:
            return dtype(NAN)
        return blockwise(on_block, operands, dtype)

    evaluate = compute


Bound = Placed | Batch
