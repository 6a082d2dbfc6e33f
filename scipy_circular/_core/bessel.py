"""Modified Bessel functions of the first kind, scaled, and their ratios, for any argument."""

from functools import cache

import numpy as np
from scipy.special import i0e, i1e, ive

from .elementwise import EPS, Real, any_true, branch, special, sqrt
from .interpolation import WORTH_A_TABLE, Interpolant

_PIVOT = 4.0


@cache
def _scaled_i0_table() -> Interpolant:
    def flattened(u: Real) -> Real:
        kappa = _PIVOT * (1.0 - u) / u
        return i0e(kappa) / np.sqrt(u)

    return Interpolant(flattened, 0.0, 1.0, 256)


def scaled_i0(kappa: Real) -> Real:
    """Return exp(-kappa) I0(kappa)."""
    if type(kappa) is not np.ndarray or kappa.size < WORTH_A_TABLE:
        return special(i0e, kappa)
    u = _PIVOT / (_PIVOT + kappa)
    return _scaled_i0_table()(u) * np.sqrt(u)


def first_ratio(kappa: Real) -> Real:
    """Return I1/I0."""
    return special(i1e, kappa) / special(i0e, kappa)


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


def first_ratio_complement(kappa: Real) -> Real:
    """Return 1 - I1/I0, without cancellation."""
    return branch(kappa > 25.0, _asymptotic_complement, lambda k: 1.0 - first_ratio(k), kappa)


def _debye_ratio(order: Real, kappa: Real) -> Real:
    z = order / kappa
    root = np.hypot(1.0, z)
    return np.exp(order * (z / (1.0 + root) - np.arcsinh(z))) / np.sqrt(root)


@np.errstate(all="ignore")
def ratio(order: Real, kappa: Real) -> Real:
    """Return I_order/I0, for order >= 0."""
    # `ive` gives NaN from about 1e9. From 1e8, Debye's first term is exact to rounding.
    value = branch(kappa > 1e8, _debye_ratio, lambda p, k: ive(p, k) / ive(0, k), order, kappa)
    return value if type(value) is np.ndarray else float(value)


def invert_first_ratio(value: Real, complement: Real) -> Real:
    """Solve I1/I0 = value for kappa, given also complement = 1 - value > 0."""

    def rough_inverse(r: Real, one_minus_r: Real) -> Real:
        return r * (2.0 - r * r) / (one_minus_r * (1.0 + r))

    def refine(target: Real) -> Real:
        # The rough inverse errs by a slowly varying factor, so each pass gains over a digit.
        kappa = target
        for _ in range(20):
            factor = target / rough_inverse(first_ratio(kappa), first_ratio_complement(kappa))
            kappa = kappa * factor
            if not any_true(abs(factor - 1.0) > 100.0 * EPS):
                break
        return kappa

    target = rough_inverse(value, complement)
    # Outside this range the rough inverse is already exact.
    return branch((target > sqrt(EPS)) & (target < 1.0 / EPS), refine, lambda k: k, target)
