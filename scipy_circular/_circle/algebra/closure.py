"""How a family states the operations that have closed forms for it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._core.elementwise import Real
lazy from .operand import Operand


class Member(NamedTuple):
    """A result in a named family, in the operands' unit.

    `turn` is added to the `loc` that the operation itself gives, such as the sum of the two.
    """

    family: Any
    shapes: Sequence[Real]
    turn: Real = 0.0


class Closure:
    """A family's closed forms. Each method returns None where there is none.

    The operand `x` belongs to the family. Shapes are in the window's unit, and broadcast.
    """

    # The shapes of the family's uniform member, which lets `divergence` serve for that law too.
    uniform_shapes: tuple[float, ...] | None = None

    def add(self, x: Operand, y: Operand) -> Member | None:
        """Return the sum with an independent angle. Both operands' families are asked."""
        return None

    def multiply(self, x: Operand, n: int) -> Member | None:
        """Return a whole multiple other than 0 and 1. Declared symmetry already gives -1."""
        return None

    def transform(self, x: Operand, shrink: Real, shear: Real) -> Member | None:
        """Return the image under the map that takes t = tan(angle/2) to t/(shrink + shear t)."""
        return None

    def divergence(self, x: Operand, y: Operand, gap: Real) -> Real | None:
        """Return the divergence of `y` from `x`, whose `loc` is `gap` radians above that of `y`.

        Here either operand may be the one that belongs to the family.
        """
        return None
