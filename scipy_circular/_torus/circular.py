"""What the torus needs of angles and laws on the circle."""

from typing import Any

import numpy as np

from .._circle.families.cauchy import circcauchy
from .._circle.law import Law
from .._core.elementwise import EPS, PI, TAU, Real, remainder, where
from .._core.numerics.adaptive import ladder
from .._core.numerics.tangent import versine_sine


def on_circle(angles: Real) -> Real:
    """Return exp(i angles), several times faster than NumPy's complex exponential."""
    versine, sine = versine_sine(angles)
    z = np.empty(angles.shape, dtype=complex)
    z.real, z.imag = 1.0 - versine, sine
    return z


def length_and_excess(x: Real, y: Real) -> tuple[Real, Real]:
    """Return the length of (x, y), and by how much it exceeds x, without cancellation."""
    square, size = y * y, abs(x)
    length = np.sqrt(x * x + square)
    square /= length + (size + 1e-300)
    size -= x
    size += square
    return length, size


def cauchy_at(direction: Real, length: Real, deficit: Real) -> Any:
    """Return the circular Cauchy law with xi = `length`, given also deficit = 1 - length**2."""
    # A law narrower than a float's step below 1 gets the narrowest xi that there is.
    near_one = 1.0 - np.maximum(deficit / (1.0 + length), 0.5 * EPS)
    return circcauchy(np.where(length > 0.5, near_one, length)[()], loc=circcauchy.wrap(direction))


def in_radians(law: Any) -> Any:
    low, high = law.support()
    return law if high - low == TAU else law.on(-PI, PI)


def landmarks(frozen: Any) -> Real:
    """Return angles from `loc` that resolve the peaks and the jumps of a law in radians."""
    rotated = frozen._bound
    if rotated.law.symmetric:
        return rotated.law.landmarks()
    mode = float(frozen.mode())
    peak = ladder(mode, max(1.0 / frozen.pdf(mode), EPS))  # The density may be infinite there.
    found = np.append(peak, frozen.ppf([0.1, 0.35, 0.65, 0.9]))
    return np.append(rotated.law.landmarks(), found - rotated.loc)


def arc_from(law: Law, start: Real, width: Real) -> Real:
    """Return the probability of an arc in any turn. Its width keeps digits that its end cannot."""
    start = remainder(start)
    return where(width < TAU, law.arc(start, remainder(start + width), width), 1.0)


def rotated(law: Any, sign: int, angle: Real) -> Any:
    """Return the law of sign * X + angle."""
    return (law if sign > 0 else -law) + angle
