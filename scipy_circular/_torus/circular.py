"""What the torus needs of angles and laws on the circle."""

from typing import Any

import numpy as np

from .._circle.cauchy import circcauchy
from .._core.adaptive import integrate_arcs, ladder
from .._core.elementwise import EPS, PI, TAU, Real, tan


def versine_sine(angle: Real) -> tuple[Real, Real]:
    """Return 1 - cos and sin, with all their digits near zero."""
    t = tan(0.5 * angle)
    sine = t * t
    sine += 1.0
    sine = 2.0 / sine
    sine *= t
    t *= sine
    return t, sine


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


def landmarks(law: Any) -> Real:
    """Return angles that resolve the peaks of a law in radians."""
    mode = float(law.mode())
    return np.concatenate([ladder(mode, 1.0 / law.pdf(mode)), law.ppf([0.1, 0.35, 0.65, 0.9])])


def bound_box(binding: Any, marks: Real, q: int, start: Real, width: Real) -> Real:
    """Return the probabilities of boxes for a uniform u, if v - q u has the binding law."""

    def given_first(u: Real, boxes: Real) -> Real:
        lower = start[1, boxes] - q * u
        return np.where(width[1, boxes] < TAU, binding.prob(lower, lower + width[1, boxes]), 1.0)

    edges = np.concatenate([start[1, :, None] - marks, (start + width)[1, :, None] - marks], axis=1)
    return integrate_arcs(given_first, start[0], width[0], q * edges) / TAU


def rotated(law: Any, sign: int, angle: Real) -> Any:
    """Return the law of sign * X + angle."""
    return (law if sign > 0 else -law) + angle
