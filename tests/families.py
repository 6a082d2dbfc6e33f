"""The table of circular families. A new family needs one row here."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

import scipy_circular as sc

from .oracle import mp

cos, cosh, sin, sinh = mp.cos, mp.cosh, mp.sin, mp.sinh


class Row(NamedTuple):
    """A family and the shapes of a moderate member.

    With `density`, a textbook formula up to a constant, the family is compared with mpmath at the
    `hard` shapes too. Its densities are held to 1e-13, and the rest to `tolerance`. The families
    without one have closed integrals in `oracle`.
    """

    family: Any
    shapes: tuple[float, ...]
    density: Callable[..., Any] | None = None
    hard: tuple[tuple[float, ...], ...] = ()
    tolerance: float = 1e-13


FAMILIES = [
    Row(sc.circcauchy, (0.6,)),
    Row(sc.wrapcauchy, (0.3,)),
    Row(sc.wrapnorm, (0.9,)),
    Row(sc.vonmises, (2.5,)),
    Row(sc.circuniform, ()),
    Row(sc.cardioid, (0.3,), lambda d, rho: 1 + 2 * rho * cos(d), ((0.0,), (0.5,))),
    Row(
        sc.kato_jones,
        (0.4, 0.5, 0.6),
        lambda d, gamma, rho, lam: (
            1 + 2 * gamma * (cos(d) - rho * cos(lam)) / (1 + rho**2 - 2 * rho * cos(d - lam))
        ),
        (
            (0.5, 0.0, 0.0),
            (0.45, 1e-6, 3.0),
            (0.4, 0.07, -2.0),
            (0.75, 0.5, 0.0),
            (0.3, 0.999, 0.01),
            (1 - 1e-9, 1 - 8e-10, -9e-10),
        ),
    ),
    Row(
        sc.jones_pewsey,
        (2.0, -0.5),
        lambda d, kappa, psi: (cosh(kappa * psi) + sinh(kappa * psi) * cos(d)) ** (1 / psi),
        ((1e-9, 1.0), (30.0, 1e-9), (60.0, -0.02), (5.0, -3.0), (3.0, 4.0), (40.0, 0.1)),
        1e-11,
    ),
    Row(
        sc.sine_skewed(sc.circcauchy),
        (0.6, 0.5),
        lambda d, xi, skew: (1 + skew * sin(d)) / (1 + xi**2 - 2 * xi * cos(d)),
        ((0.0, 1.0), (0.3, -1.0), (1 - 1e-9, 0.9)),
        1e-11,
    ),
]
# These run from the uniform law to a point, with one shape.
_ONE_SHAPE = [row[:2] for row in FAMILIES if row.shapes and not row.density]


def _name(value):
    return getattr(value, "name", "")


each_member = pytest.mark.parametrize(("family", "shapes"), [r[:2] for r in FAMILIES], ids=_name)
each_symmetric_member = pytest.mark.parametrize(
    ("family", "shapes"), [row[:2] for row in FAMILIES if row.family._law.symmetric], ids=_name
)
each_family = pytest.mark.parametrize("family", [row.family for row in FAMILIES], ids=_name)
each_shaped_member = pytest.mark.parametrize(("family", "shapes"), _ONE_SHAPE, ids=_name)
each_shaped_family = pytest.mark.parametrize("family", [row[0] for row in _ONE_SHAPE], ids=_name)


def gap(a, b, period=None):
    """Return the distance round the circle between two angles."""
    return abs(sc.wrap(a - b) if period is None else sc.wrap(a - b, -period / 2, period / 2))
