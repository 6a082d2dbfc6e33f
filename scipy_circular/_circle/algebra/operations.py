"""Sums, multiples and Möbius images of frozen laws: closed families where they exist."""

from typing import Any

import numpy as np

from ..._core.checks import real
from .laws import MobiusImage, Multiple, Sum
from .mobius import Mobius
from .operand import Operand, each
lazy from ..frozen import rv_circular_frozen


def _rotate(frozen: rv_circular_frozen, angle: Any) -> rv_circular_frozen:
    x, angle = Operand(frozen), real(angle, "the angle to add")
    if not np.isfinite(angle).all():
        raise ValueError(f"the angle to add must be finite, not {angle}")
    return x.moved_to(x.loc + angle)


def subtract(first: rv_circular_frozen, second: Any) -> rv_circular_frozen:
    is_law = hasattr(second, "pdf")
    return add(first, multiply(second, -1) if is_law else -1.0 * real(second, "the angle"))


def add(first: rv_circular_frozen, second: Any) -> rv_circular_frozen:
    if not hasattr(second, "pdf"):
        return _rotate(first, second)
    x, y = Operand(first), Operand(second)
    x.require_same_unit(y)
    loc = x.loc + y.loc
    if member := x.closure.add(x, y) or y.closure.add(y, x):
        return x.closed(member, loc)
    return x.numerical(each(Sum, x.laws(), y.laws()), f"({x.family.name} + {y.family.name})", loc)


def multiply(frozen: rv_circular_frozen, factor: Any) -> rv_circular_frozen:
    x, value = Operand(frozen), factor if hasattr(factor, "pdf") else real(factor, "the multiple")
    if type(value) is not float or not value.is_integer() or value == 0.0:
        raise ValueError(
            f"an angle can be multiplied only by one whole number other than 0, not {value}; "
            "to change the unit, use .on(low, high)"
        )
    n, loc = int(value), value * x.loc
    if n == 1 or (n == -1 and x.symmetric):
        return x.moved_to(loc)
    if member := x.closure.multiply(x, n):
        return x.closed(member, loc)
    return x.numerical(each(Multiple, x.laws(), n), f"({n} * {x.family.name})", loc)


def transform(frozen: rv_circular_frozen, mobius: Mobius) -> rv_circular_frozen:
    if not isinstance(mobius, Mobius):
        raise TypeError(f"transform takes a Mobius(rotation, beta), not {mobius!r}")
    x = Operand(frozen)
    loc = mobius.on(*x.window.ends)(x.loc)
    if mobius.beta == 0.0:
        return x.moved_to(loc)
    shrink, shear = mobius._about(x.window.centred(real(x.loc)))
    if member := x.closure.transform(x, shrink, shear):
        return x.closed(member, loc)
    laws = each(lambda law, a, b: MobiusImage(law, float(a), float(b)), x.laws(), shrink, shear)
    return x.numerical(laws, f"transformed({x.family.name})", loc)
