"""Checks of what a law says of itself as a whole: its moments, its entropy and its fit."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from .._core.elementwise import Real
from .._core.hints import FamilyLike, Seed, Windows
from ._draws import LEVEL, SIZE
from ._methods import Methods
from ._subject import Subject
from ._torus_subject import Space, is_multivariate
from ._verdict import require

MOMENTS = ("trig_moment", "mean_resultant_length", "circvar", "mean", "var")


def _require_average(law: str, place: str, claimed: Real, terms: Real) -> None:
    """Compare with the mean of each column of `terms`, which has a row for each draw."""
    errors = -ndtri(0.5 * LEVEL / np.size(claimed)) * terms.std(axis=0) / np.sqrt(len(terms))
    what = "it is {}, but the draws average {}"
    require(law, place, claimed, terms.mean(axis=0), errors + 1e-9, what)


def _joint_moments(space: Space) -> None:
    methods = space.methods
    x, units = methods.draws(SIZE, 0), np.eye(space.dim, dtype=int)[space.periods > 0.0]
    if not len(units):
        _require_average("Moments", "for mean()", methods.needed("mean")(), x)
        return
    radians = 2.0 * np.pi * x / np.where(space.periods > 0.0, space.periods, np.inf)
    pairs = [p + sign * q for j, p in enumerate(units) for q in units[:j] for sign in (1, -1)]
    orders = np.array([*units, *pairs])
    for order, claimed in zip(orders.tolist(), methods.trig_moment(orders), strict=True):
        place = f"for trig_moment({order})"
        _require_average("Moments", place, claimed, np.exp(1j * (radians @ order)))


def _variance(subject: Subject, centre: float, start: float) -> Real:
    """Integrate the variance on the turn from `start`, which holds `centre`."""
    period = subject.window.period

    def offsets(x: Real) -> Real:
        return x - centre - period * np.floor((x - start) / period)

    cuts = subject.window.wrap(np.array([start, centre]))
    above = subject.average(lambda x: np.maximum(offsets(x), 0.0), cuts)
    below = subject.average(lambda x: np.maximum(-offsets(x), 0.0), cuts)
    return subject.average(lambda x: offsets(x) ** 2, cuts) - (above - below) ** 2


def _circle_moments(subject: Subject, tolerance: float) -> None:
    methods, window, radians = subject.methods, subject.window, subject.window.radians_per_unit
    offered, allowance = methods.offered(*MOMENTS), tolerance + 8.0 * subject.blur()

    def compare(name: str, claimed: Real, expected: Real, unit: float = 1.0) -> None:
        what = "it is {}, but the density gives {}"
        require("Moments", f"for {name}", claimed, expected, allowance * unit, what)

    first = subject.trig_moment(1)
    if "trig_moment" in offered:
        for p in (1, 2, -3):
            compare(f"trig_moment({p})", methods.law.trig_moment(p), subject.trig_moment(p))
    for name, expected in [("mean_resultant_length", abs(first)), ("circvar", 1.0 - abs(first))]:
        if name in offered:
            compare(f"{name}()", methods.find(name)(), expected)
    linear = window.low + subject.average(lambda x: abs(x - window.low))
    mean = float(methods.law.mean()) if "mean" in offered else np.angle(first) / radians
    if "mean" in offered and not abs(mean - linear) <= allowance * window.period:
        compare("the mean vector along mean()", abs(first) * np.exp(1j * radians * mean), first)
    if "var" in offered:
        claimed, centred = methods.find("var")(), mean - 0.5 * window.period
        readings = [_variance(subject, linear, window.low), _variance(subject, mean, centred)]
        nearest = min(readings, key=lambda variance: abs(variance - claimed))
        compare("var()", claimed, nearest, window.period * np.sqrt(abs(nearest)))


def check_moments(dist: object, *, window: Windows = None, tolerance: float = 1e-7) -> None:
    """Check `trig_moment`, `mean_resultant_length`, `circvar`, `mean` and `var`, where present.

    On the circle they are compared with integrals of `pdf`. `mean` and `var` may be those of the
    window as an interval, or the mean direction and the variance on the turn centred there.
    With several components, `trig_moment`, or a unit vector's `mean`, is compared with the average
    of 100,000 draws. The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_moments
    >>> check_moments(sc.kato_jones(0.4, 0.5, 0.6, loc=3.0))
    """
    if is_multivariate(dist, window):
        with Space(dist, window) as space:
            _joint_moments(space)
    else:
        with Subject(dist, window) as subject:
            _circle_moments(subject, tolerance)


def check_entropy(dist: object, *, window: Windows = None, tolerance: float = 1e-7) -> None:
    """Check that `entropy` is the mean of minus the log density.

    The mean is an integral on the circle, and with several components that of 100,000 draws.
    The parameters are those of `check_normalisation`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_entropy
    >>> check_entropy(sc.wrapnorm.on(0, 360)(20.0))
    """
    methods = Methods(dist)
    claimed = methods.needed("entropy")()
    if is_multivariate(dist, window):
        logs = methods.log_density(methods.draws(SIZE, 0))
        _require_average("Entropy", "for entropy()", claimed, -logs)
        return
    with Subject(dist, window) as subject:
        # The integrator takes no negative values, so the log is measured down from a ceiling.
        ceiling = np.log(subject.peak) + 50.0
        depth = subject.average(lambda x: abs(ceiling - np.log(subject.pdf(x) + 1e-300)))
        expected, allowance = depth - ceiling, tolerance + 50.0 * subject.blur()
        what = "it is {}, but the density gives {}"
        require("Entropy", "for entropy()", claimed, expected, allowance, what)


def family_of(dist: Any) -> Any:
    """Return the family that a frozen law names as its own, if it can be fitted."""
    family = getattr(dist, "dist", dist)
    return family if hasattr(family, "fit") else None


def check_fit(
    dist: object,
    family: FamilyLike | None = None,
    *,
    size: int = 2000,
    rng: Seed = 0,
    tolerance: float = 1e-6,
) -> None:
    """Check that a fit to the law's draws is at least as likely as the law itself.

    A maximum of the likelihood always is. An estimate that is several standard errors off is not.

    Parameters
    ----------
    dist : object
        A frozen law with `rvs`, and `logpdf` or `pdf`.
    family : object, optional
        Its ``fit(x)`` returns a frozen law, or the arguments with which to call it for one.
        The default is ``dist.dist``, or else `dist` itself.
    size : int, optional
        The number of draws.
    rng : int or numpy.random.Generator, optional
        Their seed.
    tolerance : float, optional
        The shortfall allowed in the mean log density.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_fit
    >>> check_fit(sc.vonmises.on(0, 360)(2.0, loc=350))
    >>> check_fit(sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55), sc.kato_pewsey)
    """
    if (family := family or family_of(dist)) is None:
        raise TypeError(f"{dist!r} names no family with a `fit`; pass one as `family`")
    methods, given = Methods(dist), getattr(dist, "kwds", {})
    x = methods.draws(size, rng)
    # On the circle, `scale` is the unit and is not estimated.
    fitted = family.fit(x, **({"fscale": given["scale"]} if "scale" in given else {}))
    if not hasattr(fitted, "pdf"):
        build: Any = type(dist) if family is dist else family
        fitted = build(*fitted) if np.iterable(fitted) else build(fitted)
    found, truth = Methods(fitted).log_density(x).mean(), methods.log_density(x).mean()
    what = "the fit has a mean log density of {}, below the true law's {}"
    require("Fit", f"on {size} draws", np.minimum(found, truth), truth, tolerance, what)
