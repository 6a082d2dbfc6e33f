"""Laws that every distribution of several components obeys."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from .._core.elementwise import PI, TAU, Real
from .._core.hints import Windows
from .._core.numerics.cubature import Product, integrate, node_counts, settle
from ._draws import LEVEL, SIZE, require_shares
from ._methods import Methods
from ._subject import Subject
from ._torus_subject import FLOOR, Axis, Joint, Space, is_multivariate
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


def check_globe_normalisation(methods: Methods, tolerance: float) -> None:
    """Integrate over colatitude and longitude, about a pole that lies where the mass is."""
    centre = methods.draws(50, 0).mean(axis=0) if methods.has("rvs") else np.ones(3)
    pole = methods.law.mode() if methods.has("mode") else centre
    frame = np.linalg.qr(np.column_stack([pole, np.eye(3)]))[0]
    frame *= np.sign(frame[:, 0] @ pole)

    def density(x: Real) -> Real:
        down, round_ = x.T
        local = [np.cos(down), np.sin(down) * np.cos(round_), np.sin(down) * np.sin(round_)]
        return methods.pdf((frame @ local).T) * abs(np.sin(down))

    rings = np.append(0.0, np.geomspace(1e-10, PI, 22))
    axes = [Axis(rings, 0.0), Axis(np.linspace(0.0, TAU, 8), TAU)]
    mass, blur = Joint(SimpleNamespace(pdf=density), axes, np.ones((1, 2))).mass()
    # A unit vector's rounding moves it by about 1e-16, which tells beside a narrow peak.
    blur += 1e-14 * float(np.sqrt(methods.pdf(frame.T[:1])[0]))
    what = "the density integrates to {}, not {}"
    require("Normalisation", "over the sphere", mass, 1.0, tolerance + blur, what)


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


def check_marginals(dist: object, *, window: Windows = None, tolerance: float = 1e-8) -> None:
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
    with Joint.of(dist, window) as subject:
        for order in _rotations(subject.dim):
            _descend("Marginal against pdf", subject, order, 1, tolerance)


def check_conditionals(dist: Any, *, window: Windows = None, tolerance: float = 1e-8) -> None:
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
    with Joint.of(dist, window) as subject:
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


def _check_arcs(subject: Subject, tolerance: float) -> None:
    """Arcs run from each break to the tenth after it, so the last few cross the seam."""
    starts, masses = subject.breaks[:-1], subject.masses()
    ends, expected = np.roll(starts, -10), sum(np.roll(masses, -k) for k in range(10))
    found, what = subject.methods.prob(starts, ends), "prob is {}, but the density integrates to {}"
    arcs = np.column_stack([starts, ends])
    require("Boxes against pdf", arcs, found, expected, tolerance + subject.blur(), what)


def _check_boxes(subject: Joint, space: Space, name: str, tolerance: float) -> None:
    methods, angular = subject.methods, space.periods > 0.0
    bottom, top = np.transpose([w.ends if w else (-np.inf, np.inf) for w in space.windows])
    # Corners at draws, which come first, cut through the mass.
    a, b = space.wrap(subject.points[:2]), space.wrap(subject.points[2:4])
    lower, upper = np.minimum(a, b), np.maximum(a, b)
    if name == "cdf":
        lower[:] = bottom
    else:
        lower[1, angular], upper[1, angular] = upper[1, angular], lower[1, angular]

    def claimed(lower: Real, upper: Real) -> Real:
        return methods.cdf(upper) if name == "cdf" else methods.prob(lower, upper)

    if subject.dim > 2:
        x = space.wrap(methods.draws(SIZE, 1))[:, None]
        inside = np.where(lower <= upper, (lower <= x) & (x < upper), (lower <= x) | (x < upper))
        boxes, counts = np.stack([lower, upper], axis=1), inside.all(axis=2).sum(axis=0)
        law = f"Boxes of {name} against draws"
        require_shares(law, boxes, counts, SIZE, claimed(lower, upper), tolerance, 0.5 * LEVEL)
        if not methods.has("marginal"):
            return
    for pair in ([j, j + 1] for j in range(subject.dim - 1)):
        part, kept = subject.marginal(pair) if subject.dim > 2 else subject, np.zeros_like(angular)
        kept[pair] = True
        starts, ends = np.where(kept, lower, bottom), np.where(kept, upper, top)
        for start, end, found in zip(starts, ends, claimed(starts, ends), strict=True):
            sides = [subject.axes[j].between(start[j], end[j]) for j in pair]
            mass, blur = Joint(part.dist, sides, part.points).mass()
            place = f"from {start.tolist()} to {end.tolist()}"
            what = f"{name} is {{}}, but the density integrates to {{}}"
            require("Boxes against pdf", place, found, mass, tolerance + blur * mass, what)


def check_boxes(dist: object, *, window: Windows = None, tolerance: float = 1e-7) -> None:
    """Check that `prob` and `cdf` give the mass of boxes, some of which cross the seam.

    Boxes on two axes are integrated. Those on more are compared with 100,000 draws. On the circle,
    ``prob(a, b)`` is checked for arcs. The parameters are those of `check_marginals`, but the
    `tolerance` is absolute.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_boxes
    >>> check_boxes(sc.kato_pewsey((0.4, -2), (0.3, 0.6), -0.55))
    """
    if not is_multivariate(dist, window):
        with Subject(dist, window) as circle:
            _check_arcs(circle, tolerance)
        return
    with Joint.of(dist, window) as subject:
        for name in subject.methods.offered("prob", "cdf"):
            _check_boxes(subject, Space(dist, window), name, tolerance)
