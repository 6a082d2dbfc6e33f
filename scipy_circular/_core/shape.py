"""Mardia's skewness and kurtosis, for samples and for laws alike.

With v = 1 - cos and s = sin of the angle from the mean direction, both follow from the means of
v, v s and v². Unlike the second trigonometric moment, these keep their digits when v is tiny.
"""

from .elementwise import Real
from .numerics.tangent import versine_sine


def shape_terms(angle: Real) -> tuple[Real, Real, Real]:
    versine, sine = versine_sine(angle)
    return versine, versine * sine, versine * versine


def skewness(variance: Real, mixed: Real, square: Real) -> Real:
    return -2.0 * mixed / variance**1.5 + 0.0


def kurtosis(variance: Real, mixed: Real, square: Real) -> Real:
    return 2.0 * square / variance / variance - 6.0 + variance * (4.0 - variance)
