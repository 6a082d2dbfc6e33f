"""Grids to which data have been rounded."""

import math
from dataclasses import dataclass
from numbers import Real as RealNumber
from typing import Any

import numpy as np

from ..elementwise import Real
from ..window import Window

_LINE = Window(-1e300, 1e300)


@dataclass(frozen=True)
class Grid:
    """The values ``origin + k * step``, each of which stands for the angles nearest to it.

    A step that does not divide the turn leaves short cells at the ends of `turn`.
    """

    step: float
    origin: float
    turn: Window

    @classmethod
    def holding(cls, distinct: Real, step: float, origin: float, window: Window | None) -> Grid:
        """Return the grid for sorted values, in a window or on the line."""
        if window is None:
            # Zero often ends the support, so a point near it must not fall just below it.
            offset = math.remainder(origin, step)
            return cls(step, offset if abs(offset) > 0.15 * step else 0.0, _LINE)
        period = window.period
        cells = period / step
        if abs(cells - round(cells)) < 1e-6 * cells:
            step = period / round(cells)
            start = origin - 0.5 * step
        else:
            starts = window.low, 0.0, -0.5 * period
            outside = [max(s - distinct[0], distinct[-1] - s - period) for s in starts]
            fitting = (s for s, miss in zip(starts, outside, strict=True) if miss <= 0.5 * step)
            start = next(fitting, float(distinct[0]) - 0.5 * step)
        return cls(step, origin, Window(start, start + period))

    def rounded(self, angles: Real) -> Real:
        return self.origin + self.step * np.rint((self.turn.wrap(angles) - self.origin) / self.step)

    def edges(self, points: Real) -> tuple[Real, Real]:
        """Return the ends of the cells about points of the grid."""
        half = 0.5 * self.step
        return np.maximum(points - half, self.turn.low), np.minimum(points + half, self.turn.high)


def checked_resolution(resolution: Any, period: float) -> float:
    number = isinstance(resolution, RealNumber) and resolution is not True
    if not (number and 0.0 <= float(resolution) <= 0.5 * period):
        raise ValueError(
            f"resolution must be the step to which the data were rounded, in their unit: a number "
            f"from 0 (not rounded) to half a turn ({0.5 * period:g}), not {resolution!r}"
        )
    return float(resolution)
