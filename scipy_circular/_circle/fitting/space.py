"""The free parameters of a circular fit, as the axes of a search."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._core.elementwise import Real, remainder
from ..._core.parameters import direction
from ..law import Law


class Space:
    """Points are rows of working values, for those of the shapes and the direction that are free.

    `fixed` has a value in radians for each of the shapes and then the direction, None if free.
    """

    def __init__(self, family: Any, fixed: Sequence[float | None]) -> None:
        self.family, self.fixed = family, tuple(fixed)
        self.free = [i for i, value in enumerate(fixed) if value is None]
        declared = [*family.parameters, direction("loc")]
        self.parameters = [declared[i] for i in self.free]
        self.scales: list[Any] = [parameter.scale for parameter in self.parameters]
        self.free_direction = fixed[-1] is None
        self.free_shapes = len(self.free) - self.free_direction

    def natural(self, points: Real) -> list[Real]:
        """Return each shape and the direction. If any shape is free, all are arrays."""
        values: list[Real] = list(self.fixed)
        for i, scale, column in zip(self.free, self.scales, points.T.copy(), strict=True):
            values[i] = remainder(column) if scale.period else scale.natural(column)
        first = 0 if self.free_shapes else len(values) - 1
        values[first:] = [x if np.ndim(x) else np.full(len(points), x) for x in values[first:]]
        return values

    def working(self, values: Sequence[Real], count: int) -> Real:
        """Return `count` points, given a number or an array for each shape and the direction."""
        points = np.empty((count, len(self.free)))
        for i, scale, column in zip(self.free, self.scales, points.T, strict=True):
            column[:] = scale.working(np.asarray(values[i], dtype=float))
        return points

    def valid(self, points: Real) -> Real:
        return self.family.valid(*self.natural(points)[:-1]) & np.ones(len(points), dtype=bool)

    def laws(self, points: Real) -> tuple[Law, Real]:
        """Return a law with an element for each valid point, and the directions."""
        *shapes, directions = self.natural(points)
        return self.family(*shapes), directions

    def lost(self, points: Real) -> Real:
        """Tell which values are directions that mean nothing, as `loc` does in a uniform law."""
        lost = np.zeros(points.shape, dtype=bool)
        for parameter, column in zip(self.parameters, points.T, strict=True):
            names = [p.name in parameter.loses and p.is_angle for p in self.parameters]
            lost |= np.outer(column == 0.0, names)
        return lost
