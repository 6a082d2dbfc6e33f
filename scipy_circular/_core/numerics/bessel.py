"""Modified Bessel functions of the first kind, scaled, and their ratios, for any argument."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import i0e, i1e, ive

from ..elementwise import EPS, Real, branch, maximum, special, sqrt, where
from .interpolation import on_half_line
from .roots import converge


def _complement_series(terms: int) -> list[float]:
    """Expand B = 1 - I1/I0 in powers of 1/kappa, from B' = B**2 - 2B + (1 - B)/kappa."""
    series = [0.0, 0.5]
    for n in range(2, terms + 1):
        square = sum(series[j] * series[n - j] for j in range(1, n))
        series.append(0.5 * (square + (n - 2) * series[n - 1]))
    return series[:0:-1]


_COMPLEMENT_SERIES = _complement_series(20)


def _asymptotic_complement(kappa: Real) -> Real:
    total = 0.0
    for coefficient in _COMPLEMENT_SERIES:
        total = (total + coefficient) / kappa
    return total


def _first_ratio(kappa: Real) -> Real:
    return special(i1e, kappa) / special(i0e, kappa)


def _first_ratio_complement(kappa: Real) -> Real:
    return branch(kappa > 25.0, _asymptotic_complement, lambda k: 1.0 - _first_ratio(k), kappa)


# exp(-kappa) I0(kappa), I1/I0, and 1 - I1/I0 without cancellation.
scaled_i0 = on_half_line(i0e, lambda kappa: 1.0 / np.sqrt(4.0 + kappa))
first_ratio = on_half_line(_first_ratio, lambda kappa: kappa / (2.0 + kappa))
first_ratio_complement = on_half_line(_first_ratio_complement, lambda kappa: 1.0 / (1.0 + kappa))


def _debye_ratio(order: Real, kappa: Real) -> Real:
    z = order / kappa
    root = np.hypot(1.0, z)
    return np.exp(order * (z / (1.0 + root) - np.arcsinh(z))) / np.sqrt(root)


@np.errstate(all="ignore")
def _any_ratio(order: Real, kappa: Real) -> Real:
    def scaled(order: Real, kappa: Real) -> Real:
        return where(order == 0.0, 1.0, ive(np.minimum(order, 1e8), kappa) / scaled_i0(kappa))

    # `ive` gives NaN once either argument is about 1e9. By an order of 1e8 it has underflowed, and
    # from a kappa of 1e8, Debye's first term is exact to rounding.
    value = branch(kappa > 1e8, _debye_ratio, scaled, order, kappa)
    return value if type(value) is np.ndarray else float(value)


def _low_ratio(order: float) -> Callable[[Real], Real]:
    return on_half_line(partial(_any_ratio, order), lambda k: (k / (2.0 * order + k)) ** order)


_LOW_RATIOS = {1.0: first_ratio} | {order: _low_ratio(order) for order in (2.0, 3.0, 4.0)}


def ratio(order: Real, kappa: Real) -> Real:
    """Return I_order/I0, for order >= 0."""
    if type(order) is float and order in _LOW_RATIOS:
        return _LOW_RATIOS[order](kappa)
    return _any_ratio(order, kappa)


def invert_first_ratio(value: Real, complement: Real) -> Real:
    """Solve I1/I0 = value for kappa, given also complement = 1 - value > 0."""

    def rough_inverse(r: Real, one_minus_r: Real) -> Real:
        return r * (2.0 - r * r) / (one_minus_r * (1.0 + r))

    def refine(target: Real) -> Real:
        """Apply Newton's method to the rough inverse, which is nearly kappa, in logarithms."""

        def step(kappa: Real) -> tuple[Real, Real]:
            r, rest = first_ratio(kappa), first_ratio_complement(kappa)
            factor, gap = target / rough_inverse(r, rest), rest * (1.0 + r)
            slope = (kappa * gap - r) * (1.0 / r + 2.0 * r / gap - 2.0 * r / (2.0 - r * r))
            # The true slope is close to 1. It cancels only where `factor` is 1 to rounding.
            return kappa * factor ** (1.0 / maximum(slope, 0.5)), factor - 1.0

        return converge(step, target, 1e-8)

    target = rough_inverse(value, complement)
    # Outside this range the rough inverse is already exact.
    return branch((target > sqrt(EPS)) & (target < 1.0 / EPS), refine, lambda k: k, target)
