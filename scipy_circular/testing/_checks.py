"""Laws that every distribution on the circle obeys.

Each check takes any object with the SciPy methods that it names. Allowances grow by what rounding
the angles would change, so that very concentrated laws are judged fairly.
"""

from typing import Any

import numpy as np
from scipy.stats import kstwo

from .._circle.algebra.mobius import Mobius
from .._circle.families.cauchy import circcauchy
from .._core.elementwise import EPS, Real
from ._subject import LEVELS, Subject, integrals, wobble
from ._torus_checks import check_joint_normalisation, check_joint_periodicity
from ._torus_subject import Joint, is_multivariate
from ._verdict import require

Ends = tuple[float, float] | None


def check_normalisation(dist: Any, *, window: Any = None, tolerance: float = 1e-9) -> None:
    """Check that `pdf` is not negative and integrates to 1 over a turn, or over the torus.

    A law of three or more components is reduced to its `marginal` of two, and each step is checked
    at several points. Without that method it is integrated on a grid, and `ValueError` is raised
    if the grid is too coarse to decide.

    Parameters
    ----------
    dist : object
        A frozen law with scalar parameters and a vectorised `pdf`.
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
        check_joint_normalisation(Joint.of(dist, window), tolerance)
        return
    subject = Subject(dist, window)
    allowance, place = tolerance + subject.blur(), f"over {subject.window!r}"
    what = "the density integrates to {}, not {}"
    require("Normalisation", place, subject.masses().sum(), 1.0, allowance, what)


def check_periodicity(dist: Any, *, window: Any = None, tolerance: float = 1e-9) -> None:
    """Check that `pdf` repeats with each turn of each angle, within a relative `tolerance`.

    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_periodicity
    >>> check_periodicity(sc.wrapcauchy(0.5, loc=2.0))
    """
    if is_multivariate(dist, window):
        check_joint_periodicity(Joint.of(dist, window), tolerance)
        return
    subject = Subject(dist, window)
    x = subject.points
    density = subject.pdf(x)
    for turns in (1, -1, 3, -50):
        moved = x + turns * subject.window.period
        allowance = (
            tolerance * density + wobble(subject.pdf, x, abs(turns) * subject.grain) + 1e-290
        )
        what = f"the density is {{}}, but {{}} at {-turns:+} turn(s) from there"
        require("Periodicity", moved, subject.pdf(moved), density, allowance, what)


def check_cdf(dist: Any, *, window: Ends = None, tolerance: float = 1e-9) -> None:
    """Check that `cdf` is the integral of `pdf` from the window's start.

    If the law has no finite support and no `window` is given, `cdf` may start anywhere.
    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_cdf
    >>> check_cdf(sc.vonmises.on(0, 360)(80.0, loc=355))
    """
    subject = Subject(dist, window)
    found = np.asarray(dist.cdf(subject.breaks), dtype=float)
    expected = np.append(0.0, np.cumsum(subject.masses())) + (0.0 if subject.bounded else found[0])
    what = "cdf is {}, but the density integrates to {}"
    require("cdf against pdf", subject.breaks, found, expected, tolerance + subject.blur(), what)


def check_quantiles(dist: Any, *, window: Ends = None, tolerance: float = 1e-9) -> None:
    """Check that `cdf` undoes `ppf`, and `sf` undoes `isf` if there is one, into the far tails.

    The `tolerance` is relative, with an absolute floor 1e-6 times as large.
    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_quantiles
    >>> check_quantiles(sc.wrapnorm(0.1, loc=3.0))
    """
    subject = Subject(dist, window)
    for inverse, forward in [("ppf", "cdf"), ("isf", "sf")][: 1 + hasattr(dist, "isf")]:
        x, function = np.asarray(getattr(dist, inverse)(LEVELS)), getattr(dist, forward)
        allowance = tolerance * (LEVELS + 1e-6) + wobble(function, x, subject.grain)
        what = f"{forward}({inverse}(q)) is {{}}, not q = {{}}"
        require("Quantile round trip", x, function(x), LEVELS, allowance, what)


def check_draws(
    dist: Any, *, window: Ends = None, size: int = 4000, rng: Any = 0, level: float = 1e-7
) -> None:
    """Check that `rvs` lies in the window and follows `cdf`, by Kolmogorov and Smirnov's test.

    Parameters
    ----------
    dist, window
        As for `check_normalisation`.
    size : int, optional
        The number of draws.
    rng : int or numpy.random.Generator, optional
        Their seed.
    level : float, optional
        The chance that a correct law fails: tiny, because property tests make many trials.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_draws
    >>> check_draws(sc.circcauchy(0.8, loc=-3.0))
    """
    subject = Subject(dist, window)
    low, high = subject.window.ends
    x = np.asarray(dist.rvs(size=size, random_state=np.random.default_rng(rng)), dtype=float)
    if subject.bounded:
        what = "a draw is {}, beyond the window's end at {}"
        require("Draws in the window", x, x, x.clip(low, high), 0.0, what)
    x = np.sort(subject.window.wrap(x))
    expected = dist.cdf(x) - dist.cdf(low)
    allowance = kstwo.isf(level, size) + wobble(dist.cdf, x, subject.grain).max()
    what = "a share of {} of the draws lies below, but cdf is {}"
    require("Draws against cdf", x, (np.arange(size) + 0.5) / size, expected, allowance, what)


def check_mobius_closure(
    dist: Any, mobius: Mobius, *, image: Any = None, window: Ends = None, tolerance: float = 1e-8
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
    subject = Subject(dist, window)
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
    found, expected = image.pdf(y), pushed(x)
    # A phi with no digits left can put the image too high by any factor, as it can too low.
    allowance = tolerance * np.maximum(expected, found) + wobble(pushed, x, subject.grain) + 1e-280
    allowance += wobble(image.pdf, y, slip)
    what = "the claimed image has density {}, but the map gives {}"
    require("Möbius closure", y, found, expected, allowance, what)
