"""Polar axes, oriented and labelled for angles or for axes."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.projections.polar import ThetaFormatter

from .._core.checks import check_choice
from .._core.data.compass import POINTS
from .._core.elementwise import PI, TAU, Real
from .._core.window import Window
from ._axes import GRID, angle_label, new_axes

_MOST_TICKS = 72


@dataclass(frozen=True)
class Dial:
    """How a window lies on the page: once round, or twice if its angles are axes."""

    window: Window
    copies: int

    @classmethod
    def of(cls, window: Window, axial: bool | None) -> Dial:
        if axial is None:
            axial = any(math.isclose(window.period, half_turn) for half_turn in (180.0, PI))
        return cls(window, 2 if axial else 1)

    @property
    def turn(self) -> Window:
        """The whole circle of the page, in the data's unit."""
        return self.window.scaled(self.copies)

    def on_page(self, angles: Real) -> Real:
        """Convert to radians on the page, and repeat them for the other end of each axis."""
        ends = [self.turn.to_radians(angles) + end * PI for end in range(self.copies)]
        return np.hstack(ends)

    def axes(self, ax: Any, orientation: str | None, ticks: int | None) -> Any:
        """Return polar axes. What they were given before stays, unless an option says otherwise."""
        ax = new_axes(ax, "polar")
        in_use = ax.has_data()
        turned = ax.get_theta_offset() != 0.0 or ax.get_theta_direction() != 1
        labelled = type(ax.xaxis.get_major_formatter()) is not ThetaFormatter
        style = orientation or ("clock" if self.turn.period == 24.0 else "math")
        check_choice("orientation", style, ("math", "compass", "clock"))
        if orientation or not (in_use or turned):
            ax.set_theta_zero_location("E" if style == "math" else "N")
            ax.set_theta_direction(1 if style == "math" else -1)
        if orientation or ticks is not None or not (in_use or labelled):
            self._label(ax, style, ticks)
        if not in_use:
            ax.grid(True, color=GRID, linewidth=0.6)
            ax.set_axisbelow(True)
        return ax

    def _label(self, ax: Any, orientation: str, count: int | None) -> None:
        turn = self.turn
        if count is None:
            count = 12 if turn.period == 12.0 else 8
        if not (isinstance(count, Integral) and 1 <= count <= _MOST_TICKS):
            raise ValueError(f"ticks must be a whole number from 1 to {_MOST_TICKS}, not {count!r}")
        # A law that is centred on its own direction has a window whose ends mean nothing.
        if abs(math.remainder(turn.low, turn.period / 4.0)) > 1e-9 * turn.period:
            low = -PI if math.isclose(turn.period, TAU) else 0.0
            turn = Window(low, low + turn.period)
        values = turn.wrap(np.arange(count) * turn.period / count)
        labels = [angle_label(value, turn) for value in values]
        if orientation == "compass" and len(POINTS) % count == 0:
            points = POINTS[:: len(POINTS) // count]
            # Only the eight main points have room for a number.
            labels = [
                f"{point}\n{label}" if len(point) <= 2 else point
                for point, label in zip(points, labels, strict=True)
            ]
        elif orientation == "clock" and turn.period == 24.0:
            minutes = np.arange(count) * 1440 // count
            labels = [f"{minute // 60:02}:{minute % 60:02}" for minute in minutes]
        # Ticks beyond a wedge that the user chose would widen it.
        start, end = ax.get_xlim()
        places = Window(start, start + TAU).wrap(np.arange(count) * (TAU / count))
        shown = places <= end + 1e-9
        ax.set_xticks(places[shown], np.array(labels)[shown])
        ax.tick_params(axis="x", pad=8)
