"""Any symmetric law, skewed by the factor 1 + skew sin(angle)."""

from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, overload

from numpy.typing import ArrayLike

from ..._core.data.sample import Sample
from ..._core.elementwise import Real, copysign, log, where
from ..._core.hints import OptionalArray
from ..._core.numerics.tangent import half_tan
from ..._core.parameters import between
from ..._core.storage import remembered
from ..algebra.closure import Closure, Member
from ..algebra.operand import Operand
from ..base import rv_circular
from ..from_scipy import from_scipy
from ..frozen import rv_circular_frozen
from ..law import Law
from ..numerical.short_arcs import arc_by_quadrature


class SineSkewedClosure(Closure):
    def multiply(self, x: Operand, n: int) -> Member | None:
        return Member(x.family, [*x.shapes[:-1], 0.0 - x.shapes[-1]]) if n == -1 else None


class SineSkewed(Law):
    """Each symmetric family has a subclass, which names it and declares the parameters."""

    unskewed: ClassVar[Any]
    closure = SineSkewedClosure()

    def __init__(self, *shapes: Real) -> None:
        self._base, self.skew = self.unskewed(*shapes[:-1]), shapes[-1]
        # By number, since a user's shapes may bear any name.
        vars(self).update({f"_shape_{i}": shape for i, shape in enumerate(shapes)})

    @property
    def arguments(self) -> tuple[Real, ...]:
        return tuple(vars(self)[f"_shape_{i}"] for i in range(len(self.parameters)))

    @classmethod
    def valid(cls, *shapes: Real) -> Any:
        return cls.unskewed.valid(*shapes[:-1]) & cls.parameters[-1].allows(shapes[-1])

    def _factor(self, angle: Real) -> Real:
        # 1 + sin is (1 + t)**2/(1 + t**2), which keeps its digits where it vanishes.
        t, size = half_tan(angle), abs(self.skew)
        return (1.0 - size) + size * (copysign(1.0, self.skew) + t) ** 2 / (1.0 + t * t)

    def pdf(self, angle: Real) -> Real:
        return self._base.pdf(angle) * self._factor(angle)

    def logpdf(self, angle: Real) -> Real:
        return self._base.logpdf(angle) + log(self._factor(angle))

    arc = arc_by_quadrature

    def landmarks(self) -> Real:
        return self._base.landmarks()

    def draw(self, rng: Any, size: int | None) -> Real:
        angle = self._base.draw(rng, size)
        return where(2.0 * rng.random(size) < self._factor(angle), angle, -angle)

    def trig_moment(self, order: Real) -> Real:
        below, at, above = (self._base.trig_moment(abs(order + k)).real for k in (-1.0, 0.0, 1.0))
        return at + 0.5j * self.skew * (below - above)

    @classmethod
    def starts(cls, sample: Sample) -> list[tuple[Real, ...]]:
        own = cls.unskewed.starts(sample) if hasattr(cls.unskewed, "starts") else []
        return [(*shapes, 0.0, direction) for *shapes, direction in own]


@cache
def _skewed_law(unskewed: Any) -> type[SineSkewed]:
    # Skew gives even the uniform law a direction.
    shapes = [
        replace(p, loses=tuple(name for name in p.loses if name != "loc"))
        for p in unskewed.parameters
    ]
    members = {
        "unskewed": unskewed,
        "parameters": (*shapes, between("skew", -1.0, 1.0)),
        "constraint": unskewed.constraint,
        "heavy_tailed": getattr(unskewed, "heavy_tailed", False),
    }
    return type(SineSkewed.__name__, (SineSkewed,), members)


class sine_skewed_gen(rv_circular):
    """A symmetric family with one more shape, `skew`; see `sine_skewed`."""


@overload
def sine_skewed(family: rv_circular, skew: None = None) -> rv_circular: ...
@overload
def sine_skewed(family: rv_circular_frozen, skew: ArrayLike) -> rv_circular_frozen: ...
@remembered
def sine_skewed(
    family: rv_circular | rv_circular_frozen, skew: OptionalArray = None
) -> rv_circular | rv_circular_frozen:
    """Skew a symmetric family, by multiplying its density by ``1 + skew sin(x - loc)``.

    `loc` stays the centre of the symmetric law, and is no longer the mean direction.

    Parameters
    ----------
    family : rv_circular or rv_circular_frozen
        A symmetric family, or one of its laws.
    skew : array_like, optional
        For a frozen law only: its skew, in [-1, 1]. A positive one moves mass above `loc`.

    Returns
    -------
    rv_circular or rv_circular_frozen
        A family in the same window, whose last shape is `skew`; or a frozen law, if given one.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> skewed = sc.sine_skewed(sc.vonmises).on(0, 360)
    >>> print(skewed.prob(90, 270, 2.0, 0.5, loc=90).round(4))
    0.6266
    >>> sc.sine_skewed(sc.circcauchy(0.6, loc=1), skew=-0.3)
    sine_skewed(circcauchy)(xi=0.6, skew=-0.3, loc=1)
    """
    family = from_scipy(family)
    if isinstance(family, rv_circular_frozen) != (skew is not None):
        raise TypeError(
            f"sine_skewed takes a family alone, or a frozen law and its skew, not {family!r} "
            f"with skew={skew!s}"
        )
    if skew is not None:
        shapes, loc, scale = family.dist._parse_args(*family.args, **family.kwds)
        return sine_skewed(family.dist)(*shapes, skew, loc=loc, scale=scale)
    if not (isinstance(family, rv_circular) and getattr(family._law, "symmetric", False)):
        raise ValueError(
            f"sine_skewed needs a symmetric circular family such as vonmises, not {family!r}; "
            "a family of your own says that it is one with the class attribute symmetric = True"
        )
    low, high = family._home_window.ends
    shapes = ", ".join([*family._shape_names, "skew"])
    skewed = sine_skewed_gen(a=low, b=high, name=f"sine_skewed({family.name})", shapes=shapes)
    skewed._law = _skewed_law(family._law)
    skewed = skewed.on(*family._window.ends)
    return skewed.centred() if family._window.follows_loc else skewed
