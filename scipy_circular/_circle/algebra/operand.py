"""A frozen law, taken apart for the algebra."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.elementwise import Real
from ..._core.window import Window
from ..broadcasting import Bound
from ..from_scipy import from_scipy
from ..law import Law, in_radians
from ..numerical.elements import require_few_laws
from .closure import Closure, Member
lazy from ..frozen import rv_circular_frozen


class Operand:
    """A frozen law taken apart: valid shapes and `loc`, in a window with no `scale` left."""

    def __init__(self, frozen: Any) -> None:
        frozen = from_scipy(frozen)
        if not isinstance(getattr(frozen, "_bound", None), Bound):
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
        self.symmetric: bool = getattr(self.kind, "symmetric", False)
        self.closure: Closure = getattr(self.kind, "closure", Law.closure)
        self.window: Window = frozen.dist._window

    def laws(self) -> Any:
        """Return the law, or an object array with the law of each element."""

        def one(*shapes: float) -> Law:
            return self.kind(*in_radians(self.kind, self.window, [*map(float, shapes)]))

        return each(one, *self.shapes) if self.shapes else one()

    def closed(self, member: Member, loc: Real) -> rv_circular_frozen:
        """Freeze a result of a named family in this operand's window."""
        family = member.family.on(*self.window.ends)
        return family(*member.shapes, loc=family.wrap(loc + member.turn))

    def moved_to(self, loc: Real) -> rv_circular_frozen:
        return self.closed(Member(self.family, self.shapes), loc)

    def numerical(self, laws: Any, name: str, loc: Real) -> rv_circular_frozen:
        return self.family._freeze_laws(laws, name, self.window, self.family.wrap(loc))

    def require_same_unit(self, other: Operand) -> None:
        if not math.isclose(self.window.period, other.window.period, rel_tol=1e-14):
            raise ValueError(
                f"the laws have different units, with windows {self.window!r} and "
                f"{other.window!r}; convert one of them with .on{self.window!r}"
            )


def each(function: Callable[..., Any], *arguments: Any) -> Any:
    """Broadcast a function of single laws and numbers, giving an object array or one object."""
    require_few_laws(math.prod(np.broadcast_shapes(*map(np.shape, arguments))))
    return np.frompyfunc(function, len(arguments), 1)(*arguments)
