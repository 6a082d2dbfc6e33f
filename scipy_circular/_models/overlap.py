"""The overlap of two densities."""

import math
from typing import Any

import numpy as np

from .._circle.algebra.operand import Operand, each
from .._circle.law import Law
from .._circle.numerical.levels import fine_angles
from .._core.elementwise import PI, Real, remainder
from .._core.hints import LawLike
from .._core.numerics.roots import close_in
from .._torus.base import rv_torus_frozen
from .._torus.circular import arc_from
from .._torus.numerical.levels import weighted_points


@np.errstate(all="ignore")
def overlap(a: LawLike, b: LawLike) -> np.float64:
    """Return the integral of the smaller of two densities: 1 if they are equal, 0 if disjoint.

    On the circle it is exact but for rounding. On the torus it has the accuracy of `enclosed`.

    Parameters
    ----------
    a, b : rv_circular_frozen or rv_torus_frozen
        Laws of the same components, in the same units. On the circle their parameters broadcast.
        For two samples, pass the `kde` of each.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> clock = sc.wrapnorm.on(0, 24)
    >>> print(sc.overlap(clock(1, loc=23), clock(1, loc=1)).round(4))
    0.3173
    """
    if not (hasattr(a, "logpdf") and hasattr(b, "logpdf")):
        raise TypeError(
            f"overlap takes two frozen laws, not {type(a).__name__} and {type(b).__name__}; for "
            "samples, pass the kde of each"
        )
    if isinstance(a, rv_torus_frozen) or isinstance(b, rv_torus_frozen):
        return _on_torus(a, b)
    x, y = Operand(a), Operand(b)
    x.require_same_unit(y)
    gap = x.window.centred(x.loc - y.loc)
    overlaps: Real = np.asarray(each(_on_circle, x.laws(), y.laws(), gap), dtype=float)
    return overlaps[()]


def _on_circle(first: Law, second: Law, gap: float) -> float:
    """Between two crossings of the densities, the smaller one has the smaller probability."""

    def excess(angles: Real) -> Real:
        return first.pdf(angles) - second.pdf(angles + gap)

    angles = np.append(np.union1d(fine_angles(first), remainder(fine_angles(second) - gap)), PI)
    values = excess(angles)
    pairs = np.flatnonzero(np.diff(values > 0.0)) + np.array([[0], [1]])
    crossings = close_in(excess, np.zeros(pairs.shape[1]), angles[pairs], values[pairs])
    edges = np.unique(np.concatenate([[-PI, 0.0, PI], crossings]))
    starts, widths = edges[:-1], np.diff(edges)
    masses = np.minimum(arc_from(first, starts, widths), arc_from(second, starts + gap, widths))
    return min(float(masses.sum()), 1.0)  # The arcs add up to 1 only to rounding.


def _on_torus(a: Any, b: Any) -> Real:
    units = [
        [window.period if window else 0.0 for window in law._windows()]
        for law in (a, b)
        if isinstance(law, rv_torus_frozen)
    ]
    if len(units) < 2 or a.dim != b.dim or not all(map(math.isclose, *units, strict=True)):
        raise ValueError(
            f"the laws must have the same components in the same units, but are {a!r} and {b!r}; "
            "take a marginal, or convert one with .on(low, high)"
        )
    total = 0.0
    for own, other in (a, b), (b, a):
        points, logs, masses = weighted_points(own)
        # min(f, g) is (f + g) / (1 + max/min), and each law integrates its own term of that.
        total += np.nansum(masses / (1.0 + np.exp(abs(other.logpdf(points) - logs))))
    return np.float64(min(total, 1.0))
