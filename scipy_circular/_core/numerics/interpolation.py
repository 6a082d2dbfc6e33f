"""A piecewise polynomial that remembers a costly smooth function to full precision."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..elementwise import Real, special

# Below this many values, calling the function costs less than building or reading a table.
WORTH_A_TABLE = 256

# Keeps the interval's ends, and rounding about them, inside the outermost cells.
_MARGIN = 1e-3
# Half of the cells of a table of the half line lie below this.
_PIVOT = 4.0
_DEGREE = 5


@cache
def _nodes_and_solver() -> tuple[Real, Real]:
    """Return the points on [-1/2, 1/2], and the matrix from their values to coefficients."""
    nodes = 0.5 * np.polynomial.chebyshev.chebpts1(_DEGREE + 1)
    return nodes[:, None], np.linalg.inv(np.vander(nodes))


class Interpolant:
    """Interpolate `function` on [low, high], at Chebyshev points in each of many equal cells."""

    def __init__(self, function: Callable[[Real], Real], low: float, high: float, cells: int):
        nodes, solver = _nodes_and_solver()
        self._cells_per_unit = (cells - 2.0 * _MARGIN) / (high - low)
        self._offset = _MARGIN - 0.5 - low * self._cells_per_unit
        points = (np.arange(cells) + nodes - self._offset) / self._cells_per_unit
        values = function(points.ravel()).reshape(points.shape)
        # Fitting the small variation about a level keeps the matrix's rounding out of the level.
        level = values[_DEGREE // 2]
        self._coefficients = solver @ (values - level)
        self._coefficients[-1] += level

    def __call__(self, x: Real) -> Real:
        position = x * self._cells_per_unit
        position += self._offset
        centre = np.rint(position)
        position -= centre
        return horner(self._coefficients, centre.astype(np.intp), position)


def horner(coefficients: Real, cell: Real, position: Real) -> Real:
    """Evaluate each cell's polynomial. Row k of `coefficients` is the kth highest power's.

    `cell` is overwritten.
    """
    # "wrap" is the fastest mode, but steps a length at a time. The mask shortens its way from the
    # meaningless cell of a NaN, which stays NaN through `position`.
    cell &= (1 << coefficients.shape[1].bit_length()) - 1
    result = coefficients[0].take(cell, mode="wrap")
    for coefficient in coefficients[1:]:
        result *= position
        result += coefficient.take(cell, mode="wrap")
    return result


def on_half_line(
    function: Callable[[Real], Real], envelope: Callable[[Real], Real]
) -> Callable[[Real], Real]:
    """Return a special function of x >= 0 that reads long arrays from a table.

    Its ratio to `envelope` must be smooth, and have limits other than 0 at both ends.
    """

    def ratio(u: Real) -> Real:
        x = _PIVOT * (1.0 - u) / u
        return function(x) / envelope(x)

    table = cache(lambda: Interpolant(ratio, 0.0, 1.0, 1024))

    def remembered(x: Real) -> Real:
        if type(x) is not np.ndarray or x.size < WORTH_A_TABLE:
            return special(function, x)
        result = table()(_PIVOT / (_PIVOT + x))
        result *= envelope(x)
        return result

    return remembered
