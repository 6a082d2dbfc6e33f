"""The numbers that a fit estimates, and the log-likelihood as a function of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .elementwise import INF, Real
from .layout import Layout
from .numerics.surface import Surface
from .parameters import Ball, Parameter, Tie
from .scales import Scale
from .window import Window


class Parametrisation:
    """A law, with those of its numbers that are estimated laid out flat. A point is a row of them.

    Attributes
    ----------
    labels, scales, values
        For each estimated number: its name, its working scale, and what it is in `law`.
    choices
        The signs and the like that were chosen, by name.
    balls
        The places of each unit vector's coordinates, and last of its concentration.
    free_count
        How many of the numbers vary independently.
    """

    def __init__(self, law: Any, estimated: Sequence[Parameter]) -> None:
        self.law, self.layout = law, Layout(law)
        place = {name: i for i, name in enumerate(self.layout.names)}
        self.parameters = [p for p in estimated if p.scale is not None]
        self.labels = [p.name for p in self.parameters]
        self.scales: list[Scale] = [p.scale for p in estimated if p.scale is not None]
        self.values = np.array([self.layout.numbers[place[name]] for name in self.labels])
        self.choices = {
            p.name: self.layout.numbers[place[p.name]] for p in estimated if p.scale is None
        }
        self._targets: list[int] = []
        self._sources: list[int] = []
        self._ties: dict[Tie, list[int]] = defaultdict(list)
        self.balls: dict[Ball, list[int]] = defaultdict(list)
        for i, parameter in enumerate(self.parameters):
            self._targets += [place[name] for name in (parameter.name, *parameter.copies)]
            self._sources += [i] * (1 + len(parameter.copies))
            if parameter.tie:
                self._ties[parameter.tie].append(i)
            if parameter.ball:
                self.balls[parameter.ball].append(i)
        self.free_count = len(self.labels) - len(self._ties) - len(self.balls)

    @cached_property
    def lost_with(self) -> dict[int, list[int]]:
        """For a concentration, the directions and signs that are unknown if it may be zero."""
        lost = (
            [j for j, label in enumerate(self.labels) if label in parameter.loses]
            for parameter in self.parameters
        )
        return {i: others for i, others in enumerate(lost) if others}

    @property
    def polar(self) -> bool:
        """Whether the numbers are just a concentration and the direction that is lost with it."""
        return len(self.labels) == 2 and self.lost_with == {0: [1]}

    def numbers(self, points: Real, fixed: float | None = None) -> Real:
        """Return all the layout's numbers. Those not estimated stay, or become `fixed`."""
        numbers = np.empty((*points.shape[:-1], len(self.layout.numbers)))
        numbers[...] = self.layout.numbers if fixed is None else fixed
        numbers[..., self._targets] = points[..., self._sources]
        return numbers

    def law_at(self, point: Real) -> Any:
        """Return the law with other values. Invalid ones may raise `ValueError`."""
        return self.layout.rebuilt(self.numbers(point).tolist())

    def wrapped(self, point: Real, windows: Sequence[Window | None]) -> Real:
        """Bring each direction into the first window of its unit."""
        homes = {window.period: window for window in reversed(windows) if window}
        pairs = zip(point.tolist(), self.scales, strict=True)
        return np.array([homes[s.period].wrap(x) if s.period in homes else x for x, s in pairs])

    def arrange(self, point: Real, fixed: float | None = None) -> Any:
        """Lay flat values out as the law's parameters."""
        return self.layout.arranged(self.numbers(point, fixed).tolist())

    def axes_with(self, index: int) -> list[int]:
        """Return `free_count` of the numbers, `index` among them, that determine the rest."""
        dropped = {max(i for i in group if i != index) for group in self._ties.values()}
        dropped |= {group[-1] for group in self.balls.values()}
        return [i for i in range(len(self.labels)) if i not in dropped]

    def complete(self, points: Real, axes: list[int]) -> None:
        """Fill in the numbers that those at `axes` determine."""
        for tie, group in self._ties.items():
            (missing,) = set(group) - set(axes)
            points[:, missing] = tie.solve(points[:, [i for i in group if i != missing]])
        for ball, (*pole, shape) in self.balls.items():
            radii = np.linalg.norm(points[:, pole], axis=1, keepdims=True)
            with np.errstate(all="ignore"):
                points[:, shape] = ball.radius.natural(radii[:, 0])
                points[:, pole] = np.where(radii, points[:, pole] / radii, np.eye(1, len(pole)))


class Coordinates:
    """Independent numbers, `index` among them, on their working scales. `top` is the law's own."""

    def __init__(self, fitted: Parametrisation, index: int = 0) -> None:
        self.fitted, self.axes = fitted, fitted.axes_with(index)
        self.scales = [fitted.scales[i] for i in self.axes]
        self.top = self.working(fitted.values[None])[0]

    def inside(self, points: Real) -> Real:
        return points.clip([s.low for s in self.scales], [s.high for s in self.scales])

    @np.errstate(all="ignore")
    def working(self, values: Real) -> Real:
        values = values.copy()
        for ball, (*pole, shape) in self.fitted.balls.items():
            values[:, pole] *= ball.radius.working(values[:, [shape]])
        columns = [s.working(values[:, i]) for i, s in zip(self.axes, self.scales, strict=True)]
        return np.reshape(columns, (len(self.axes), len(values))).T

    def natural(self, points: Real) -> Real:
        values = np.empty((len(points), len(self.fitted.values)))
        for axis, scale, column in zip(self.axes, self.scales, points.T, strict=True):
            values[:, axis] = scale.natural(column)
        self.fitted.complete(values, self.axes)
        return values


class Chart(Coordinates):
    """The log-likelihood as a function of the coordinates.

    `allows` tells cheaply which rows of values meet the joint constraints.
    """

    def __init__(
        self,
        fitted: Parametrisation,
        log_likelihood: Callable[[Real], Real],
        index: int = 0,
        allows: Callable[[Real], Real] | None = None,
    ) -> None:
        super().__init__(fitted, index)
        self.log_likelihood, self.allows = log_likelihood, allows

    @cached_property
    @np.errstate(all="ignore")
    def surface(self) -> Surface:
        allows = self.allows
        valid = None if allows is None else lambda points: allows(self.natural(points))
        return Surface(self.height, self.top, self.scales, valid)

    def height(self, points: Real) -> Real:
        heights = self.log_likelihood(self.natural(points))
        return np.where(heights < INF, heights, -INF)
