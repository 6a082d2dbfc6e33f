"""A piecewise polynomial that remembers a costly smooth function to full precision."""

from collections.abc import Callable

import numpy as np

from .elementwise import Real

# Below this many values, calling the function costs less than building or reading a table.
WORTH_A_TABLE = 256

_DEGREE = 7
_NODES = 0.5 * np.polynomial.chebyshev.chebpts1(_DEGREE + 1)
_VALUES_TO_COEFFICIENTS = np.linalg.inv(np.vander(_NODES))
# Keeps the interval's ends, and rounding about them, inside the outermost cells.
_MARGIN = 1e-3


class Interpolant:
    """Interpolate `function` on [low, high], at Chebyshev points in each of many equal cells."""

    def __init__(self, function: Callable[[Real], Real], low: float, high: float, cells: int):
        self._cells_per_unit = (cells - 2.0 * _MARGIN) / (high - low)
        self._offset = _MARGIN - 0.5 - low * self._cells_per_unit
        points = (np.arange(cells) + _NODES[:, None] - self._offset) / self._cells_per_unit
        values = function(points.ravel()).reshape(points.shape)
        # Fitting the small variation about a level keeps the matrix's rounding out of the level.
        level = values[_DEGREE // 2]
        self._coefficients = _VALUES_TO_COEFFICIENTS @ (values - level)
        self._coefficients[-1] += level

    def __call__(self, x: Real) -> Real:
        position = x * self._cells_per_unit
        position += self._offset
        centre = np.rint(position)
        position -= centre
        return horner(self._coefficients, centre.astype(np.intp), position)


def horner(coefficients: Real, cell: Real, position: Real) -> Real:
    """Evaluate each cell's polynomial. Row k of `coefficients` is the kth highest power's."""
    # "clip" is for the meaningless cell of a NaN, which stays NaN through `position`.
    result = coefficients[0].take(cell, mode="clip")
    for coefficient in coefficients[1:]:
        result *= position
        result += coefficient.take(cell, mode="clip")
    return result
