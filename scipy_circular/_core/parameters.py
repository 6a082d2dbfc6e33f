"""Parameters, as families declare them. Each function here makes one kind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from . import scales
from .elementwise import INF, TAU, Real
from .scales import Scale


@dataclass(frozen=True)
class Tie:
    """Makes any one of a group of parameters a function of the rest, which lie on the last axis."""

    group: str
    solve: Callable[[Real], Real]


@dataclass(frozen=True)
class Ball:
    """Joins the coordinates of a unit vector and, after them, the concentration about it.

    Searches work on one point of the unit ball, in that direction, and so no axis is special.
    `radius` maps the concentration to the point's length.
    """

    group: str
    radius: Scale


@dataclass(frozen=True)
class Parameter:
    """One number of a law.

    Attributes
    ----------
    name
        With its place, if it is part of an array or of a nested law: ``marginals[0].kappa``.
    low, high, closed
        The bounds, and whether each is allowed.
    scale
        Where searches and intervals work. None marks a choice, such as a sign, which a fit makes
        but which has no uncertainty and does not count as a free parameter.
    is_angle
        Whether it is in the window's unit. It is declared in radians; see `in_unit`.
    loses
        The names of those that mean nothing where this one is 0 on its scale.
    copies
        The names of other numbers of the law that are kept equal to it.
    turn
        One turn in the unit of an angle.
    """

    name: str
    low: float = -INF
    high: float = INF
    closed: tuple[bool, bool] = (False, False)
    scale: Scale | None = Scale()
    is_angle: bool = False
    loses: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()
    tie: Tie | None = None
    ball: Ball | None = None
    turn: float = TAU

    def allows(self, value: Real) -> Any:
        above = value >= self.low if self.closed[0] else value > self.low
        return above & (value <= self.high if self.closed[1] else value < self.high)

    @property
    def is_bounded(self) -> bool:
        return self.low > -INF or self.high < INF

    @property
    def domain(self) -> str:
        return f"{'(['[self.closed[0]]}{self.low:g}, {self.high:g}{')]'[self.closed[1]]}"

    def in_unit(self, units_per_radian: float) -> Parameter:
        if not self.is_angle or self.scale is None or units_per_radian == 1.0:
            return self
        low, high = self.low * units_per_radian, self.high * units_per_radian
        scale, turn = self.scale.stretched(units_per_radian), self.turn * units_per_radian
        return replace(self, low=low, high=high, scale=scale, turn=turn)

    def within(self, path: str) -> Parameter:
        """Return it as a parameter of a larger law, in which its own law is called `path`."""
        loses, copies = (
            tuple(f"{path}.{name}" for name in names) for names in (self.loses, self.copies)
        )
        tie = self.tie and Tie(f"{path}.{self.tie.group}", self.tie.solve)
        ball = self.ball and Ball(f"{path}.{self.ball.group}", self.ball.radius)
        name = f"{path}.{self.name}"
        return replace(self, name=name, loses=loses, copies=copies, tie=tie, ball=ball)


def direction(name: str, period: float = TAU) -> Parameter:
    return Parameter(
        name, scale=Scale(reach=period / TAU, period=period), is_angle=True, turn=period
    )


def resultant_length(name: str, loses: tuple[str, ...] = ("loc",)) -> Parameter:
    """The radius of a point of the unit disc, whose direction it `loses` at the centre."""
    return Parameter(name, 0.0, 1.0, (True, False), scales.LENGTH, loses=loses)


def concentration(name: str, loses: tuple[str, ...] = ("loc",)) -> Parameter:
    return Parameter(name, 0.0, INF, (True, False), scales.KAPPA, loses=loses)


def pole_and_concentration(
    name: str, dim: int, shape: Parameter, radius: Scale, depth: float
) -> list[Parameter]:
    """`depth` is how far the law's point lies inside the ball, and so how far a step may go."""
    ball, scale = Ball(name, radius), Scale(low=-1.0, high=1.0, reach=depth)
    pole = [Parameter(f"{name}[{i}]", -1.0, 1.0, (True, True), scale) for i in range(dim)]
    return [replace(parameter, ball=ball) for parameter in (*pole, shape)]


def angular_spread(name: str) -> Parameter:
    return Parameter(name, 0.0, INF, (False, True), scales.SIGMA, True, ("loc",))


def correlation(name: str) -> Parameter:
    return Parameter(name, -1.0, 1.0, scale=scales.CORRELATION)


def positive(name: str) -> Parameter:
    return Parameter(name, 0.0, INF, scale=scales.POSITIVE)


def unbounded(name: str, reach: float = 1.0) -> Parameter:
    return Parameter(name, scale=Scale(reach=reach))


def between(name: str, low: float, high: float, loses: tuple[str, ...] = ()) -> Parameter:
    """A number of a closed interval, on whose ends an estimate may lie."""
    scale = Scale(low=low, high=high, reach=min(1.0, 0.5 * (high - low)))
    return Parameter(name, low, high, (True, True), scale, loses=loses)


def of_any_size(
    name: str, low: float = -INF, high: float = INF, closed: tuple[bool, ...] = (False, False)
) -> Parameter:
    """A number of which no more is known than any bounds."""
    if (low, high, closed[0]) == (0.0, INF, False):
        return positive(name)
    scale = scales.ANY_SIZE
    bottom, top = (min(max(float(scale.working(x)), scale.low), scale.high) for x in (low, high))
    scale = replace(scale, low=bottom, high=top, reach=min(1.0, 0.5 * (top - bottom)))
    return Parameter(name, low, high, (closed[0], closed[1]), scale)


def choice(name: str) -> Parameter:
    return Parameter(name, scale=None)
