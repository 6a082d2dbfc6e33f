"""Fixed rules of quadrature, for many integrals at once."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit, roots_legendre

from ..blocks import BLOCK
from ..elementwise import Real, select


@cache
def unit_rule(order: int) -> tuple[Real, Real]:
    """Return the nodes and weights on [0, 1]."""
    nodes = roots_legendre(order)[0].astype(np.longdouble)
    # SciPy's weights are off by up to 1e-13 at the ends, where a decaying integrand has its mass.
    legendre = np.polynomial.Legendre.basis(order)
    slope = legendre.deriv()
    nodes -= legendre(nodes) / slope(nodes)
    weights = 1.0 / ((1.0 - nodes) * (1.0 + nodes) * slope(nodes) ** 2)
    return (0.5 + 0.5 * nodes).astype(float), (weights / weights.sum()).astype(float)


@cache
def half_rule(order: int) -> tuple[Real, Real]:
    """Do as `unit_rule` does for a function that is even about 1, which needs fewer nodes."""
    nodes, weights = unit_rule(2 * order)
    return 2.0 * nodes[:order], 2.0 * weights[:order]


def tanh_sinh_rule(count: int, reach: float) -> tuple[Real, Real]:
    """Return nodes and weights on (0, 1/2), which crowd towards a singularity or a tail at 0.

    Their mirror images complete a rule on (0, 1). The last is about exp(-pi sinh(reach)).
    """
    t = (np.arange(count) + 0.5) * (reach / count)
    nodes = expit(-np.pi * np.sinh(t))
    weights = np.cosh(t) * nodes * (1.0 - nodes)
    return nodes, 0.5 * weights / weights.sum()


@np.errstate(all="ignore")
def gauss(
    integrand: Callable[..., Real],
    width: Real,
    order: int,
    *args: Any,
    rule: Callable[[int], tuple[Real, Real]] = unit_rule,
) -> Real:
    """Integrate ``integrand(t, *args)`` from 0 to `width`, for each element of `width`.

    If any argument has elements, `width` must have them too. The nodes lie along the first
    axis of `t`.
    """
    nodes, weights = rule(order)
    if type(width) is not np.ndarray:
        return width and width * float(weights.dot(integrand(nodes * width, *args)))
    step = BLOCK // order
    if width.size <= step:
        return width * weights.dot(integrand(nodes[:, None] * width, *args))
    parts = (slice(start, start + step) for start in range(0, width.size, step))
    return np.concatenate(
        [
            gauss(integrand, width[part], order, *[select(a, part) for a in args], rule=rule)
            for part in parts
        ]
    )
