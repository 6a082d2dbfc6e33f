"""Sums, multiples and Möbius images of frozen laws: closed families where they exist."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.checks import real
from ..._core.elementwise import Real
from ..._core.window import Window
from ..families.cauchy import Cauchy, circcauchy, from_half_plane
from ..families.uniform import Uniform, circuniform
from ..families.wrapnorm import WrappedNormal
from ..from_scipy import from_scipy
from ..frozen import rv_circular_frozen
from ..law import Law, in_radians
from ..unnamed import frozen_from_laws
from .laws import MobiusImage, Multiple, Sum
from .mobius import Mobius

MAX_LAWS = 10_000


class Operand:
    """A frozen law taken apart: valid shapes and `loc`, in a window with no `scale` left."""

    def __init__(self, frozen: Any) -> None:
        frozen = from_scipy(frozen)
        if not isinstance(frozen, rv_circular_frozen):
            raise TypeError(
                f"expected a frozen circular law such as vonmises(2.0), not {frozen!r}; "
                "a law on the line must go through wrapped() first"
            )
        parameters = frozen._parameters()
        frozen.dist._require_valid(parameters)
        if np.ndim(scale := parameters[-1]):
            raise ValueError(f"the algebra needs one unit, but scale is the array {scale}")
        if scale != 1.0:
            frozen = frozen.on(*frozen.dist._window.scaled(scale).ends)
        *self.shapes, self.loc, _ = (x * np.float64(1.0) for x in frozen._parameters())
        self.family = frozen.dist
        self.kind = frozen.dist._law
        self.window: Window = frozen.dist._window

    def laws(self) -> Any:
        """Return the law, or an object array with the law of each element."""

        def one(*shapes: float) -> Law:
            return self.kind(*in_radians(self.kind, self.window, [*map(float, shapes)]))  # type: ignore[no-any-return]

        return each(one, *self.shapes) if self.shapes else one()

    def like(self, family: Any, shapes: list[Real], loc: Real) -> rv_circular_frozen:
        """Freeze a family in this operand's window."""
        return family.on(*self.window.ends)(*shapes, loc=self.family.wrap(loc))  # type: ignore[no-any-return]

    def numerical(self, laws: Any, name: str, loc: Real) -> rv_circular_frozen:
        return frozen_from_laws(laws, name, self.window, self.family.wrap(loc))

    def require_same_unit(self, other: "Operand") -> None:
        if not math.isclose(self.window.period, other.window.period, rel_tol=1e-14):
            raise ValueError(
                f"the laws have different units, with windows {self.window!r} and "
                f"{other.window!r}; convert one of them with .on{self.window!r}"
            )


def each(function: Callable[..., Any], *arguments: Any) -> Any:
    """Broadcast a function of single laws and numbers, giving an object array or one object."""
    if (count := math.prod(np.broadcast_shapes(*map(np.shape, arguments)))) > MAX_LAWS:
        raise ValueError(
            f"with no closed form, at most {MAX_LAWS} laws go in one array, not {count}"
        )
    return np.frompyfunc(function, len(arguments), 1)(*arguments)


def _rotate(frozen: rv_circular_frozen, angle: Any) -> rv_circular_frozen:
    x, angle = Operand(frozen), real(angle, "the angle to add")
    if not np.isfinite(angle).all():
        raise ValueError(f"the angle to add must be finite, not {angle}")
    return x.like(x.family, x.shapes, x.loc + angle)


def subtract(first: rv_circular_frozen, second: Any) -> rv_circular_frozen:
    is_law = hasattr(second, "pdf")
    return add(first, multiply(second, -1) if is_law else -1.0 * real(second, "the angle"))


def add(first: rv_circular_frozen, second: Any) -> rv_circular_frozen:
    if not hasattr(second, "pdf"):
        return _rotate(first, second)
    x, y = Operand(first), Operand(second)
    x.require_same_unit(y)
    loc = x.loc + y.loc
    if Uniform in (x.kind, y.kind):
        return x.like(circuniform, [], np.broadcast_arrays(loc, *x.shapes, *y.shapes)[0])
    if x.kind is y.kind is Cauchy:
        return x.like(x.family, [x.shapes[0] * y.shapes[0]], loc)
    if x.kind is y.kind is WrappedNormal:
        return x.like(x.family, [np.hypot(x.shapes[0], y.shapes[0])], loc)
    return x.numerical(each(Sum, x.laws(), y.laws()), f"({x.family.name} + {y.family.name})", loc)


def multiply(frozen: rv_circular_frozen, factor: Any) -> rv_circular_frozen:
    x, value = Operand(frozen), factor if hasattr(factor, "pdf") else real(factor, "the multiple")
    if type(value) is not float or not value.is_integer() or value == 0.0:
        raise ValueError(
            f"an angle can be multiplied only by one whole number other than 0, not {value}; "
            "to change the unit, use .on(low, high)"
        )
    n, loc = int(value), value * x.loc
    if x.kind is Cauchy:
        return x.like(x.family, [x.shapes[0] ** abs(value)], loc)
    if x.kind is WrappedNormal:
        return x.like(x.family, [x.shapes[0] * abs(value)], loc)
    if x.kind is Uniform or n == 1 or (n == -1 and isinstance(x.kind, type)):
        return x.like(x.family, x.shapes, loc)
    return x.numerical(each(Multiple, x.laws(), n), f"({n} * {x.family.name})", loc)


def transform(frozen: rv_circular_frozen, mobius: Mobius) -> rv_circular_frozen:
    if not isinstance(mobius, Mobius):
        raise TypeError(f"transform takes a Mobius(rotation, beta), not {mobius!r}")
    x = Operand(frozen)
    loc = mobius.on(*x.window.ends)(x.loc)
    if mobius.beta == 0.0:
        return x.like(x.family, x.shapes, loc)
    shrink, shear = mobius._about(x.window.centred(real(x.loc)))
    if x.kind not in (Cauchy, Uniform):
        laws = each(lambda law, a, b: MobiusImage(law, float(a), float(b)), x.laws(), shrink, shear)
        return x.numerical(laws, f"transformed({x.family.name})", loc)
    # The half angle's cotangent is Cauchy on the line, and the map is linear in it.
    scale = shrink * Cauchy(x.shapes[0] if x.shapes else 0.0).k
    size = shear * shear + scale * scale
    xi, turn = from_half_plane(shear / size, scale / size)
    return x.like(x.family if x.shapes else circcauchy, [xi], loc + x.window.from_radians(turn))
