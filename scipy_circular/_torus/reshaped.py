"""The law of one component of a joint law, when the copula's angle for it is not uniform."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from .._circle.law import Law, Seam
from .._circle.numerical import numerical_gen
from .._circle.several import Several
from .._circle.tabulated import DensityLaw
from .._core.elementwise import PI, TAU, Real, log, remainder
from .circular import rotated
from .margin import Margin


class _Tilted:
    """A law on an interval, reweighted by a circular family's law of 2 pi times its cdf.

    The methods take that law's shapes and `loc` last. Levels near 1 are held as small negative
    numbers, so that both tails keep their digits.
    """

    def __init__(self, flat: Any, family: Any) -> None:
        self.flat, self.rising, self.falling = flat, family.on(0.0, TAU), family.on(-TAU, 0.0)

    def logpdf(self, x: Real, *parameters: Real) -> Real:
        weight = self.rising.logpdf(TAU * self.flat.cdf(x), *parameters)
        return weight + log(TAU) + self.flat.logpdf(x)

    def cdf(self, x: Real, *parameters: Real) -> Real:
        return self.rising.cdf(TAU * self.flat.cdf(x), *parameters)

    def sf(self, x: Real, *parameters: Real) -> Real:
        return self.falling.sf(-TAU * self.flat.sf(x), *parameters)

    def ppf(self, q: Real, *parameters: Real) -> Real:
        return self.flat.ppf(self.rising.ppf(q, *parameters) / TAU)

    def isf(self, q: Real, *parameters: Real) -> Real:
        return self.flat.isf(self.falling.isf(q, *parameters) / -TAU)


def _calling(method: str) -> Any:
    return lambda self, x, *parameters: getattr(self.tilted, method)(x, *parameters)


class conditional_gen(rv_continuous):  # type: ignore[misc]
    """The law of a component on the line, given others. Its shapes are those of its angle."""

    _logpdf, _cdf, _sf, _ppf, _isf = map(_calling, ("logpdf", "cdf", "sf", "ppf", "isf"))

    def __init__(self, tilted: _Tilted, **options: Any) -> None:
        self.tilted = tilted
        super().__init__(**options)

    def _updated_ctor_param(self) -> dict[str, Any]:
        return {**super()._updated_ctor_param(), "tilted": self.tilted}

    def _argcheck(self, *parameters: Real) -> Real:
        return np.isfinite(sum(parameters))

    def _pdf(self, x: Real, *parameters: Real) -> Real:
        return np.exp(self._logpdf(x, *parameters))


def _from_table(method: str) -> Any:
    return lambda self, *args: getattr(self.tabulated(), method)(*args)


class _TiltedLaw(Law):
    """The circular case, in radians from the marginal's mean direction."""

    symmetric = False

    def __init__(self, tilted: _Tilted, *parameters: Real) -> None:
        self.tilted = tilted
        self.parameters: Real = parameters
        if any(map(np.ndim, parameters)):
            self.parameters = np.array(np.broadcast_arrays(*parameters))

    def logpdf(self, angle: Real) -> Real:
        return self.tilted.logpdf(remainder(angle), *self.parameters)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        flat = self.tilted.flat
        below = flat.cdf(start)
        level = np.where(below < 0.5, below, -flat.sf(start))
        reach = level + flat.prob(start, start + width)
        return self.tilted.rising.prob(TAU * level, TAU * reach, *self.parameters)

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        tilted, parameters = self.tilted, self.parameters
        below = tilted.cdf(seam.start, *parameters)
        target = np.where(below < 0.5, below, -tilted.sf(seam.start, *parameters))
        target = target - q if upper else target + q
        turns = np.rint(target)
        target = target - turns
        ends = tilted.isf(abs(target), *parameters), tilted.ppf(abs(target), *parameters)
        end = np.where(target < 0.0, *ends)
        edge = seam.window.top if upper else seam.window.bottom
        turns = turns + (below >= 0.5) - (target < 0.0)
        return (seam.mean + TAU * (turns + np.rint((edge - seam.start - seam.mean) / TAU))) + end

    def draw(self, rng: Any, size: int | None) -> Real:
        return self.tilted.ppf(rng.random(size), *self.parameters)

    def landmarks(self) -> Real:
        tails = np.array([1e-9, 1e-6, 1e-3, 0.03, 0.2, 0.45])
        return np.concatenate(
            [f(tails, *self.parameters) for f in (self.tilted.ppf, self.tilted.isf)]
        )

    @cached_property
    def _table(self) -> Law:
        return DensityLaw(self.logpdf, True, self.landmarks())

    def tabulated(self) -> Law:
        if type(self.parameters) is tuple:
            return self._table
        distinct, index = np.unique(self.parameters, axis=1, return_inverse=True)
        laws = [_TiltedLaw(self.tilted, *column)._table for column in distinct.T.tolist()]
        return Several(laws, index.ravel())

    centre, mode, circvar, entropy, trig_moment, centred_moment = map(
        _from_table, ("centre", "mode", "circvar", "entropy", "trig_moment", "centred_moment")
    )

    @property
    def spread(self) -> Real:
        return self.tabulated().spread


class _Factory:
    shape_is_angle = False
    domains = ()

    def __init__(self, tilted: _Tilted) -> None:
        self.tilted = tilted

    def valid(self, *parameters: Real) -> Any:
        return abs(sum(parameters)) < np.inf

    def __call__(self, *parameters: Real) -> Law:
        return _TiltedLaw(self.tilted, *parameters)


def reshaped(margin: Margin, angle_law: Any) -> Any:
    """Return the frozen law of a component, given the law of its angle in radians."""
    levels = rotated(angle_law, margin.sign, margin.sign * margin.shift)
    parameters = levels._parameters()[:-1]
    shapes = ", ".join([*levels.dist._shape_names, "lag"])
    name = f"conditional({margin.law.dist.name})"
    if not margin.circular:
        tilted = _Tilted(margin.flat, levels.dist)
        family = conditional_gen(tilted, a=margin.low, b=margin.high, name=name, shapes=shapes)
        return family(*parameters)
    family = numerical_gen(a=margin.low, b=margin.high, name=name, shapes=shapes)
    family._law = _Factory(_Tilted(margin.flat.on(-PI, PI), levels.dist))
    return family(*parameters, loc=margin.centre)
