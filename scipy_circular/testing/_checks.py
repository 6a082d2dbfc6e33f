"""Laws that every distribution on the circle obeys.

Each check takes any object with the SciPy methods that it names. Allowances grow by what rounding
the angles would change, so that very concentrated laws are judged fairly.
"""

from typing import Any

import numpy as np

from .._circle.algebra.mobius import Mobius
from .._circle.families.cauchy import circcauchy
from .._core.elementwise import EPS, Real
from .._core.hints import Seed, Windows
from ._draws import LEVEL, SIZE, check_arcs, check_exchanges
from ._methods import Methods
from ._subject import LEVELS, Subject, integrals, wobble
from ._torus_checks import (
    check_globe_normalisation,
    check_joint_normalisation,
    check_joint_periodicity,
)
from ._torus_subject import Joint, Space, is_multivariate
from ._verdict import require

type Ends = tuple[float, float] | None


def check_normalisation(dist: object, *, window: Windows = None, tolerance: float = 1e-9) -> None:
    """Check that `pdf` is not negative and integrates to 1 over a turn, the torus or the globe.

    A law of three or more components is reduced to its `marginal` of two, and each step is checked
    at several points. Without that method it is integrated on a grid, and `ValueError` is raised
    if the grid is too coarse to decide.

    Parameters
    ----------
    dist : object
        A frozen law with scalar parameters and a `pdf`, which may take one point at a time.
    window : (float, float), optional
        One turn. The default is ``dist.support()`` if that is finite, and else (-pi, pi).
        For several components, see `check_marginals`.
    tolerance : float, optional
        The error allowed.

    Raises
    ------
    LawViolation
        If the law is broken.

    Examples
    --------
    >>> from scipy import stats
    >>> from scipy_circular.testing import check_normalisation
    >>> check_normalisation(stats.vonmises(3.0, loc=1.0))
    """
    if is_multivariate(dist, window):
        if Space(dist, window).is_globe:
            check_globe_normalisation(Methods(dist), tolerance)
        else:
            with Joint.of(dist, window) as joint:
                check_joint_normalisation(joint, tolerance)
        return
    with Subject(dist, window) as subject:
        allowance, place = tolerance + subject.blur(), f"over {subject.window!r}"
        what = "the density integrates to {}, not {}"
        require("Normalisation", place, subject.masses().sum(), 1.0, allowance, what)


def check_periodicity(dist: object, *, window: Windows = None, tolerance: float = 1e-9) -> None:
    """Check that `pdf` repeats with each turn of each angle, within a relative `tolerance`.

    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_periodicity
    >>> check_periodicity(sc.wrapcauchy(0.5, loc=2.0))
    """
    if is_multivariate(dist, window):
        with Joint.of(dist, window) as joint:
            check_joint_periodicity(joint, tolerance)
        return
    with Subject(dist, window) as subject:
        x = subject.points
        density = subject.pdf(x)
        for turns in (1, -1, 3, -50):
            moved = x + turns * subject.window.period
            allowance = tolerance * density + subject.noise(x) + subject.noise(moved) + 1e-290
            allowance += wobble(subject.pdf, x, abs(turns) * subject.grain)
            # That step may leap a narrow peak, on which rounding the moved angle can land.
            allowance += abs(subject.pdf(moved - turns * subject.window.period) - density)
            what = f"the density is {{}}, but {{}} at {-turns:+} turn(s) from there"
            require("Periodicity", moved, subject.pdf(moved), density, allowance, what)


def check_cdf(dist: object, *, window: Ends = None, tolerance: float = 1e-9) -> None:
    """Check that `cdf` is the integral of `pdf` from the window's start.

    If the law has no finite support and no `window` is given, `cdf` may start anywhere.
    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_cdf
    >>> check_cdf(sc.vonmises.on(0, 360)(80.0, loc=355))
    """
    with Subject(dist, window) as subject:
        found = subject.methods.cdf(subject.breaks)
        expected = np.append(0.0, np.cumsum(subject.masses())) + (
            0.0 if subject.bounded else found[0]
        )
        what = "cdf is {}, but the density integrates to {}"
        require(
            "cdf against pdf", subject.breaks, found, expected, tolerance + subject.blur(), what
        )


def check_quantiles(dist: object, *, window: Ends = None, tolerance: float = 1e-9) -> None:
    """Check that `cdf` undoes `ppf`, and `sf` undoes `isf` if there is one, into the far tails.

    The `tolerance` is relative, with an absolute floor 1e-6 times as large.
    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_quantiles
    >>> check_quantiles(sc.wrapnorm(0.1, loc=3.0))
    """
    with Subject(dist, window) as subject:
        for inverse, forward in [("ppf", "cdf"), ("isf", "sf")][
            : 1 + subject.methods.has("isf", "sf")
        ]:
            x, function = (
                getattr(subject.methods, inverse)(LEVELS),
                getattr(subject.methods, forward),
            )
            allowance = tolerance * (LEVELS + 1e-6) + wobble(function, x, subject.grain)
            what = f"{forward}({inverse}(q)) is {{}}, not q = {{}}"
            require("Quantile round trip", x, function(x), LEVELS, allowance, what)


def _check_log(methods: Methods, name: str, x: Real, tolerance: float, slack: Real) -> None:
    plain, logs = getattr(methods, name)(x), getattr(methods, f"log{name}")(x)
    what = f"exp(log{name}) is {{}}, but {name} is {{}}"
    with np.errstate(over="ignore", under="ignore"):
        require("Logs", x, np.exp(logs), plain, tolerance * plain + slack + 1e-290, what)


def check_logs(dist: object, *, window: Windows = None, tolerance: float = 1e-9) -> None:
    """Check that `logpdf`, `logcdf` and `logsf`, where present, are the logs of their namesakes.

    The `tolerance` is relative. The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_logs
    >>> check_logs(sc.vonmises(500.0, loc=1.0))
    """
    if is_multivariate(dist, window):
        space = Space(dist, window)
        x = space.methods.draws(50, 0) if space.spheres else Joint.of(dist, window).points
        _check_log(space.methods, "pdf", x, tolerance, 0.0)
        return
    with Subject(dist, window) as subject:
        methods = subject.methods
        for log in methods.offered("logpdf", "logcdf", "logsf"):
            if methods.has(name := log.removeprefix("log")):
                # Without a finite support, cdf and sf may count on below zero.
                x = subject.points[~(getattr(methods, name)(subject.points) < 0.0)]
                # A probability may have been found as 1 minus another.
                slack = subject.noise(x) if name == "pdf" else 4.0 * EPS
                slack = slack + wobble(getattr(methods, name), x, subject.grain)
                _check_log(methods, name, x, tolerance, slack)


def check_complements(dist: object, *, window: Ends = None, tolerance: float = 1e-9) -> None:
    """Check that `cdf` and `sf` add up to 1.

    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_complements
    >>> check_complements(sc.cardioid(0.3, loc=1.0))
    """
    with Subject(dist, window) as subject:
        methods, x = subject.methods, subject.breaks
        allowance, what = tolerance + wobble(methods.cdf, x, subject.grain), "sf is {}, not {}"
        require("Complements", x, methods.sf(x), 1.0 - methods.cdf(x), allowance, what)


def check_draws(
    dist: object, *, window: Windows = None, size: int = SIZE, rng: Seed = 0, level: float = LEVEL
) -> None:
    """Check that `rvs` lies in the window and follows the law, dependence included.

    On the circle, the draws in each of some 2,500 arcs are counted against `cdf`, or else `pdf`.
    With several components, or on a sphere, they are tested against the density.

    Parameters
    ----------
    dist, window
        As for `check_normalisation`.
    size : int, optional
        The number of draws.
    rng : int or numpy.random.Generator, optional
        Their seed.
    level : float, optional
        A bound on the chance that a right law fails: tiny, as property tests make many trials.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_draws
    >>> check_draws(sc.circcauchy(0.8, loc=-3.0))
    """
    if size < 2 or not 0.0 < level < 1.0:
        raise ValueError(f"size must be at least 2 and level in (0, 1), not {size} and {level}")
    if is_multivariate(dist, window):
        with Space(dist, window) as space:
            check_exchanges(space.methods, space, size, np.random.default_rng(rng), level)
    else:
        with Subject(dist, window) as subject:
            check_arcs(subject, size, np.random.default_rng(rng), level)


def check_mobius_closure(
    dist: object,
    mobius: Mobius,
    *,
    image: object = None,
    window: Ends = None,
    tolerance: float = 1e-8,
) -> None:
    """Check that the density, pushed through a Möbius map, is the density of its claimed image.

    Parameters
    ----------
    dist, window
        As for `check_normalisation`.
    mobius : Mobius
        The map. Only its `rotation` and `beta` are used, in the textbook complex formula.
    image : object, optional
        The claimed law of the image. The default is the circular Cauchy whose parameter is the
        image of the first moment of `dist`, which is right only if `dist` is circular Cauchy.
    tolerance : float, optional
        The relative error allowed.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_mobius_closure
    >>> m = sc.Mobius(1.0, 0.3 + 0.4j)
    >>> check_mobius_closure(sc.circcauchy(0.6, loc=2.0), m)
    >>> check_mobius_closure(sc.vonmises(2.0), m, image=sc.vonmises(2.0).transform(m))
    """
    with Subject(dist, window) as subject:
        _check_image(subject, mobius, image, tolerance)


def _check_image(subject: Subject, mobius: Mobius, image: Any, tolerance: float) -> None:
    radians, beta = subject.window.radians_per_unit, mobius.beta

    def mapped(z: Real) -> Real:
        return np.exp(1j * mobius.rotation) * (z + beta) / (np.conj(beta) * z + 1.0)

    # The complex formula cancels by this factor as |beta| nears 1.
    cancellation = 1.0 / (1.0 - abs(beta))
    tolerance += 16.0 * EPS * cancellation
    if image is None:

        def raised_waves(rows: Real, x: Real) -> Real:
            return subject.pdf(x) * (2.0 + np.cos(radians * x - 0.5 * np.pi * rows))

        east, north, west, south = integrals(raised_waves, np.tile(subject.breaks, (4, 1)))
        phi = 4.0 * complex(east - west, north - south) / (east + north + west + south)
        phi *= min(1.0, (1.0 - 8.0 * EPS * cancellation) / max(abs(phi), EPS))
        tolerance += (subject.blur() + 1e-14 * cancellation) / (1.0 - abs(phi))
        image = circcauchy.on(*subject.window.ends).from_phi(mapped(phi))

    def pushed(x: Real) -> Real:
        stretch = abs(np.conj(beta) * np.exp(1j * radians * x) + 1.0) ** 2
        return subject.pdf(x) * stretch / (1.0 - abs(beta) ** 2)

    x = subject.points
    y = subject.window.wrap(np.angle(mapped(np.exp(1j * radians * x))) / radians)
    slip = subject.grain * (1.0 + 1.0 / abs(np.conj(beta) * np.exp(1j * radians * x) + 1.0))
    image = Methods(image)
    found, expected = image.pdf(y), pushed(x)
    # A phi with no digits left can put the image too high by any factor, as it can too low.
    allowance = tolerance * np.maximum(expected, found) + wobble(pushed, x, subject.grain) + 1e-280
    allowance += wobble(image.pdf, y, slip)
    what = "the claimed image has density {}, but the map gives {}"
    require("Möbius closure", y, found, expected, allowance, what)
