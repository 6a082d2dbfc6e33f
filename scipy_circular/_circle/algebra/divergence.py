"""The Kullback-Leibler divergence between two circular laws."""

import numpy as np

from ..._core.elementwise import INF, Real, remainder
from ..frozen import rv_circular_frozen
from ..law import Law
from .operand import Operand, each


@np.errstate(all="ignore")
def kl_divergence(X: rv_circular_frozen, Y: rv_circular_frozen) -> np.float64:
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
    for closure in (x.closure, y.closure):
        if (closed := closure.divergence(x, y, gap)) is not None:
            return closed
    divergences: Real = np.asarray(each(_by_quadrature, x.laws(), y.laws(), gap), dtype=float)
    return divergences[()]


def _by_quadrature(first: Law, second: Law, gap: float) -> float:
    nodes, weights = first.table.rule(remainder(second.table.edges - gap))
    differences = first.logpdf(nodes) - second.logpdf(nodes + gap)
    # A slip of an ulp at a shared edge of the supports must not make the divergence infinite.
    if weights[differences == INF].sum() > 1e-14:
        return INF
    finite = np.isfinite(differences)
    return max(float(np.sum(weights[finite] * differences[finite])), 0.0)
