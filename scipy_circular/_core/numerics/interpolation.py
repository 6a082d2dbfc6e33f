"""A piecewise polynomial that remembers a costly smooth function to full precision."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1
from scipy.interpolate import BarycentricInterpolator

from ..elementwise import Real, special

# Below this many values, calling the function costs less than building or reading a table.
WORTH_A_TABLE = 256

# Keeps the interval's ends, and rounding about them, inside the outermost cells.
_MARGIN = 1e-3
# Half of the cells of a table of the half line lie below this.
_PIVOT = 4.0
_DEGREE = 5
# A costly function is evaluated at so many points in each run of so many cells.
_RUN_POINTS, _RUN = 18, 20


@cache
def _nodes_and_solver() -> tuple[Real, Real]:
    """Return the points on [-1/2, 1/2], and the matrix from their values to coefficients."""
    nodes = 0.5 * chebpts1(_DEGREE + 1)
    return nodes[:, None], np.linalg.inv(np.vander(nodes))


@cache
def _run_rule(run: int) -> tuple[Real, Real]:
    """Return points among some cells, and the matrix from their values to those at the nodes."""
    nodes = _nodes_and_solver()[0]
    middle = 0.5 * (run - 1)
    points = nodes[:, 0] if run == 1 else middle + 0.5 * run * chebpts1(_RUN_POINTS)
    wanted = nodes + np.arange(run)
    return points, BarycentricInterpolator(points, np.eye(len(points)), rng=0)(wanted)


class Interpolant:
    """Interpolate `function` on [low, high], at Chebyshev points in each of many equal cells.

    If it is `costly`, its values there come from a polynomial of high degree over a run of cells.
    """

    def __init__(
        self,
        function: Callable[[Real], Real],
        low: float,
        high: float,
        cells: int,
        costly: bool = False,
    ) -> None:
        run = _RUN if costly else 1
        (nodes, spread), solver = _run_rule(run), _nodes_and_solver()[1]
        cells += -cells % run
        self._cells_per_unit = (cells - 2.0 * _MARGIN) / (high - low)
        self._offset = _MARGIN - 0.5 - low * self._cells_per_unit
        points = (np.arange(0, cells, run) + nodes[:, None] - self._offset) / self._cells_per_unit
        values = function(points.ravel()).reshape(points.shape)
        # Fitting the small variation about a level keeps the matrix's rounding out of the level.
        level = values[len(nodes) // 2]
        variation = (spread @ (values - level)).mT.reshape(_DEGREE + 1, cells)
        middle = variation[_DEGREE // 2]
        self._coefficients = solver @ (variation - middle)
        self._coefficients[-1] += middle + level.repeat(run)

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
