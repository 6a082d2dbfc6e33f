"""The Kullback-Leibler divergence between two circular laws."""

import numpy as np

from ..._core.elementwise import INF, Real, remainder
from ..._core.numerics import bessel
from ..._core.numerics.tangent import cos_sin
from ..families.cauchy import Cauchy
from ..families.uniform import Uniform
from ..families.vonmises import VonMises
from ..frozen import rv_circular_frozen
from ..law import Law
from ..numerical.tabulated import DensityLaw, TabulatedLaw
from .operations import Operand, each


@np.errstate(all="ignore")
def kl_divergence(X: rv_circular_frozen, Y: rv_circular_frozen) -> Real:
    """Return the Kullback-Leibler divergence of `Y` from `X`: the mean under X of log(f_X/f_Y).

    It is in closed form for two Cauchy or two von Mises laws, and found by quadrature otherwise.

    Parameters
    ----------
    X, Y : rv_circular_frozen
        Laws in the same unit. Their parameters broadcast.

    Returns
    -------
    float or ndarray
        In nats; infinite if `Y` rules out an arc that `X` does not.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.kl_divergence(sc.circcauchy(0.6), sc.circuniform()).round(4))
    0.4463
    """
    x, y = Operand(X), Operand(Y)
    x.require_same_unit(y)
    gap = x.window.centred(x.loc - y.loc)
    haversine = cos_sin(0.5 * gap)[1] ** 2
    # The uniform law is a member of both families, with shape zero.
    kinds = {x.kind, y.kind} - {Uniform}
    a, b = (operand.shapes[0] if operand.shapes else np.float64(0.0) for operand in (x, y))
    if kinds <= {Cauchy}:
        distance = (a - b) ** 2 + 4.0 * a * b * haversine
        return np.log1p(distance / ((1.0 - a) * (1.0 + a) * (1.0 - b) * (1.0 + b)))
    if kinds == {VonMises}:
        a, b, haversine = (np.ravel(v) for v in np.broadcast_arrays(a, b, haversine))
        total = np.log(bessel.scaled_i0(b) / bessel.scaled_i0(a))
        variance = bessel.first_ratio_complement(a)
        total += (b - a) * variance + 2.0 * b * (1.0 - variance) * haversine
        shape = np.broadcast(*x.shapes, *y.shapes, gap).shape
        return np.maximum(total, 0.0).reshape(shape)[()]  # Equal laws can round to below zero.
    return np.asarray(each(_by_quadrature, x.laws(), y.laws(), gap), dtype=float)[()]


def _tabulated(law: Law) -> TabulatedLaw:
    return law if isinstance(law, TabulatedLaw) else DensityLaw(law.logpdf, True, law.landmarks())


def _by_quadrature(first: Law, second: Law, gap: float) -> float:
    nodes, weights = _tabulated(first).table.rule(remainder(_tabulated(second).table.edges - gap))
    differences = first.logpdf(nodes) - second.logpdf(nodes + gap)
    # A slip of an ulp at a shared edge of the supports must not make the divergence infinite.
    if weights[differences == INF].sum() > 1e-14:
        return INF
    finite = np.isfinite(differences)
    return max(float(np.sum(weights[finite] * differences[finite])), 0.0)
