"""Laws that every distribution of several components obeys."""

from typing import Any

import numpy as np

from .._core.elementwise import Real
from .._core.numerics.cubature import Product, integrate, node_counts, settle
from ._torus_subject import FLOOR, Joint
from ._verdict import require

_GRID_BUDGET = 2e7


def _integrates_to(
    law: str, whole: Joint, index: int, rest: Joint, name: Any, error: float
) -> None:
    expected, blur = whole.integrate_out(index)
    allowance = (error + blur) * expected + rest.wobble(rest.points) + FLOOR
    what = f"the marginal of {name} has density {{}}, but integrating gives {{}}"
    require(law, rest.points, rest.pdf(rest.points), expected, allowance, what)


def _descend(law: str, subject: Joint, order: list[int], least: int, tolerance: float) -> Joint:
    """Integrate out the components from the last in `order`, checking each marginal on the way."""
    whole, index = subject, order[-1]
    for count in range(subject.dim - 1, least - 1, -1):
        rest = subject.marginal(order[:count])
        _integrates_to(law, whole, index, rest, order[:count], tolerance)
        whole, index = rest, count - 1
    return whole


def _rotations(dim: int) -> list[list[int]]:
    return [np.roll(range(dim), -first).tolist() for first in range(dim)]


def _mass_on_a_grid(subject: Joint, tolerance: float) -> Real:
    starts, periods = np.transpose([(axis.breaks[0], axis.period) for axis in subject.axes])

    def rule(count: int) -> Product:
        weights = np.outer(periods, np.full(count, 1.0 / count))
        return Product(starts[:, None] + weights * (np.arange(count) + 0.5), weights)

    levels = ([rule(count)] for count in node_counts(subject.dim, _GRID_BUDGET))
    found = settle(levels, lambda r: integrate(r, lambda x: subject.pdf(x.T)), tolerance)
    return found.within(tolerance, "the mass", "raise the tolerance, or give the law a `marginal`")


def check_joint_normalisation(subject: Joint, tolerance: float) -> None:
    if subject.dim > 2 and not hasattr(subject.dist, "marginal"):
        mass, blur = _mass_on_a_grid(subject, tolerance), 0.0
    else:
        mass, blur = _descend("Normalisation", subject, [*range(subject.dim)], 2, tolerance).mass()
    what = "the density integrates to {}, not {}"
    require("Normalisation", "over the torus", mass, 1.0, tolerance + blur, what)


def check_joint_periodicity(subject: Joint, tolerance: float) -> None:
    x, periods = subject.points, np.array([axis.period for axis in subject.axes])
    if not periods.any():
        raise ValueError("every marginal is a law on the line; pass a window for each angle")
    density = subject.pdf(x)
    for turns in (1, -1, 3, -50):
        allowance = tolerance * density + subject.wobble(x, abs(turns)) + FLOOR
        for index in np.flatnonzero(periods):
            moved = x + turns * np.diag(periods)[index]
            what = f"the density is {{}}, but {{}} at {-turns:+} turn(s) along axis {index}"
            require("Periodicity", moved, subject.pdf(moved), density, allowance, what)


def check_marginals(dist: Any, *, window: Any = None, tolerance: float = 1e-8) -> None:
    """Check that integrating components out of `pdf` gives the density of `marginal`.

    Components are integrated out one at a time, in as many orders as there are components, so
    every marginal of one component and of all but one is reached.

    Parameters
    ----------
    dist : object
        A frozen law with `dim`, a `pdf` of rows of points, and ``marginal(dimensions)``. If it has
        `rvs`, some of the points tried are its draws.
    window : (float, float) or list of them, optional
        One turn, for all the axes or for each. A list stands in for `dim`. The default for an
        axis is its marginal's support, and a marginal that is a SciPy law on the line is no angle.
    tolerance : float, optional
        The relative error allowed.

    Raises
    ------
    LawViolation
        If the law is broken.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_marginals
    >>> check_marginals(sc.trivariate_copula(0.3, 0.4, 0.12))
    """
    subject = Joint.of(dist, window)
    for order in _rotations(subject.dim):
        _descend("Marginal against pdf", subject, order, 1, tolerance)


def check_conditionals(dist: Any, *, window: Any = None, tolerance: float = 1e-8) -> None:
    """Check that ``conditional({index: value, ...})`` is a slice of `pdf`, scaled to mass 1.

    With one component free, the slice's mass is found by integration. With more, it is the density
    of `marginal`; a law without that method is tried with one free only.
    The parameters are those of `check_marginals`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_conditionals
    >>> check_conditionals(sc.kato_pewsey((0.4, -2), (0.3, 0.6), -0.55))
    """
    subject = Joint.of(dist, window)
    x = subject.points
    joint, slack = subject.pdf(x), subject.wobble(x)
    most = subject.dim - 1 if hasattr(dist, "marginal") else 1
    for order in _rotations(subject.dim):
        for count in range(1, most + 1):
            free, known = sorted(order[:count]), order[count:]
            if count == 1:
                mass, blur = subject.integrate_out(free[0])
            else:
                rest = subject.marginal(known)
                mass = rest.pdf(rest.points)
                blur = rest.wobble(rest.points) / (mass + FLOOR)
            (rows,) = (mass > FLOOR).nonzero()
            laws = (dist.conditional({j: float(x[row, j]) for j in known}) for row in rows)
            found = [
                subject.part(law, free).pdf(x[row : row + 1, free])[0]
                for row, law in zip(rows, laws, strict=True)
            ]
            allowance = ((tolerance + blur) * joint + slack + FLOOR)[rows] / mass[rows]
            what = f"{free} given {known} has density {{}}, but the slice gives {{}}"
            expected = joint[rows] / mass[rows]
            require("Conditional against pdf", x[rows], found, expected, allowance, what)
