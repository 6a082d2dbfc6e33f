"""One component of a joint law: its marginal, and the copula's angle that stands for it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from ..._circle.from_scipy import from_scipy
from ..._circle.frozen import rv_circular_frozen
from ..._circle.rotated import Rotated
from ..._core.checks import real
from ..._core.elementwise import TAU, Real, remainder
from ..._core.numerics.quadrature import tanh_sinh_rule
from ..._core.window import Window
from .random_variable import as_frozen, variable_gen


class Margin:
    """A marginal law, with the copula's angle ``sign * 2 pi F(x) - offset``.

    On the circle F counts from the mean direction. A *level* is the cdf of `flat` instead, which
    counts from the opposite direction, and `shift` makes up the difference.
    """

    def __init__(self, law: Any, sign: int, offset: float) -> None:
        law = as_frozen(from_scipy(law))
        self.circular = isinstance(law, rv_circular_frozen)
        if not (self.circular or isinstance(getattr(law, "dist", None), rv_continuous)):
            raise ValueError(
                "each marginal must be a frozen continuous law, such as vonmises(2.0), "
                f"scipy.stats.weibull_min(2.0) or scipy.stats.Normal(), not {law!r}"
            )
        low, high = law.support()
        if np.ndim(low) or not low < high:
            raise ValueError(
                f"each marginal needs valid scalar parameters, not {law.args}, {law.kwds}"
            )
        self.low, self.high = float(low), float(high)
        self.law, self.sign, self.offset, self.centre = law, sign, offset, 0.0
        if self.circular:
            self.centre, self.period = float(law.mean()), self.high - self.low

    @cached_property
    def flat(self) -> Any:
        """The marginal on an interval: itself, or the turn centred on its mean direction."""
        if not self.circular:
            return self.law
        return (self.law - self.centre).on(-0.5 * self.period, 0.5 * self.period)

    @cached_property
    def _level(self) -> Callable[[Real], Real]:
        """The cdf of `flat`, without freezing it: a fit makes hundreds of margins."""
        if not self.circular:
            return self.law.cdf
        bound, half = self.law._bound, 0.5 * self.period
        flat = Rotated(bound.law, bound.loc - self.centre, Window(-half, half))
        return partial(flat.evaluate, Rotated.cdf)

    @cached_property
    def shift(self) -> float:
        return self.offset + (self.sign * TAU * float(self._level(0.0)) if self.circular else 0.0)

    def __repr__(self) -> str:
        if self.circular:
            return repr(self.law)
        if isinstance(self.law.dist, variable_gen):
            return str(self.law.dist.line.law)
        values = [
            *map(str, self.law.args),
            *map("{}={}".format, self.law.kwds, self.law.kwds.values(), strict=True),
        ]
        return f"{self.law.dist.name}({', '.join(values)})"

    def on(self, low: float, high: float) -> Margin:
        return Margin(self.law.on(low, high), self.sign, self.offset) if self.circular else self

    def transformed(self, mobius: Any) -> Margin:
        """Return the margin of the image under a map, with the same angle for each point."""
        if mobius is None:
            return self
        law = self.law.transform(mobius)
        image = mobius.on(self.low, self.high)(self.centre)
        offset = Margin(law, self.sign, 0.0).angle(image) - self.angle(self.centre)
        return Margin(law, self.sign, float(remainder(offset)))

    def flatten(self, x: Real) -> Real:
        return remainder(x - self.centre, self.period) if self.circular else x

    def unflatten(self, value: Real) -> Real:
        return self.law.wrap(value + self.centre) if self.circular else value

    def angle(self, x: Real) -> Real:
        return self.angle_at(self._level(self.flatten(x)))

    def angle_at(self, level: Real) -> Real:
        return (self.sign * TAU) * level - self.shift

    def value(self, angle: Real) -> Real:
        """Undo `angle`, on the flat interval."""
        turns = (angle + self.shift) * (self.sign / TAU)
        # Level 0 would be an infinite value on the line.
        return self.flat.ppf(np.clip(turns - np.floor(turns), 2.0**-54, 1.0 - 2.0**-53))

    def side(self, lower: Real, mass: Real) -> tuple[Real, Real]:
        """Return the start and span of the copula's arc for a side with this probability."""
        span = TAU * real(mass)
        return real(self.angle(lower)) - span * (self.sign < 0), span

    def cumulative(self, x: Real) -> Real:
        """Return the cdf, with no warning of whole turns, which the joint law has given."""
        return self.law._bound.evaluate(Rotated.cdf, x) if self.circular else self.law.cdf(x)

    def mass(self, lower: Real, upper: Real) -> Real:
        law = self.law
        if self.circular:
            return law.prob(lower, upper)
        below = law.cdf(lower)
        mass = np.where(below < 0.5, law.cdf(upper) - below, law.sf(lower) - law.sf(upper))
        return np.maximum(mass, 0.0)

    @cached_property
    def scale(self) -> float:
        return float(self.flat.ppf(0.75) - self.flat.ppf(0.25))

    def nodes(self, count: int) -> tuple[Real, Real, Real]:
        """Return the angles, flat values and weights of a tanh-sinh rule over the levels."""
        tails, weights = tanh_sinh_rule(count // 2, 3.6)
        values = np.concatenate([self.flat.ppf(tails), self.flat.isf(tails)])
        return self.angle_at(np.concatenate([tails, -tails])), values, np.tile(weights, 2)
