"""Every check that a law's methods allow, in one call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from .._circle.base import rv_circular
from .._core.hints import FamilyLike, Windows
from .._torus.family import rv_torus
from ._checks import (
    check_cdf,
    check_complements,
    check_draws,
    check_logs,
    check_normalisation,
    check_periodicity,
    check_quantiles,
)
from ._methods import Methods
from ._summaries import MOMENTS, check_entropy, check_fit, check_moments, family_of
from ._torus_checks import check_boxes, check_conditionals, check_marginals
from ._torus_subject import Space, is_multivariate
from ._verdict import LawViolation

type Plan = dict[Callable[..., None], bool]


def _ends_with_its_support(dist: Any) -> bool:
    """SciPy makes a density zero beyond a finite support, whatever its author wrote."""
    family = getattr(dist, "dist", None)
    classic = isinstance(family, rv_continuous) and not isinstance(family, rv_circular)
    scipys = classic or hasattr(dist, "iccdf")
    return scipys and bool(np.isfinite(dist.support()).all())


def _circle_plan(dist: Any) -> Plan:
    has = Methods(dist).has
    return {
        check_normalisation: has("pdf"),
        check_periodicity: has("pdf") and not _ends_with_its_support(dist),
        check_logs: any(has(name, f"log{name}") for name in ("pdf", "cdf", "sf")),
        check_cdf: has("pdf", "cdf"),
        check_complements: has("cdf", "sf"),
        check_quantiles: has("cdf", "ppf"),
        check_boxes: has("pdf", "prob"),
        check_moments: has("pdf") and any(map(has, MOMENTS)),
        check_entropy: has("pdf", "entropy"),
        check_draws: has("rvs", "cdf") or has("rvs", "pdf"),
    }


def _joint_plan(space: Space) -> Plan:
    has = space.methods.has
    flat, angular = has("pdf") and not space.spheres, bool(space.periods.any())
    one_vector = bool(space.spheres) and len(space.parts) == 1
    return {
        check_normalisation: flat or (has("pdf") and space.is_globe),
        check_periodicity: flat and angular,
        check_logs: has("pdf", "logpdf"),
        check_marginals: flat and has("marginal"),
        check_conditionals: flat and has("conditional"),
        check_boxes: flat and (has("prob") or has("cdf")) and (space.dim == 2 or has("rvs")),
        check_moments: (angular and has("rvs", "trig_moment"))
        or (one_vector and has("rvs", "mean")),
        check_entropy: has("pdf", "rvs", "entropy"),
        check_draws: has("pdf", "rvs"),
    }


def check_all(
    dist: object, *, window: Windows = None, family: FamilyLike | None = None
) -> list[str]:
    """Run every check that the law's methods allow, and report all the failures together.

    Parameters
    ----------
    dist, window
        As for `check_normalisation`.
    family : object, optional
        As for `check_fit`, which is left out if there is none.

    Returns
    -------
    list of str
        The names of the checks that ran.

    Raises
    ------
    LawViolation
        With a line for each check that failed or could not finish.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular.testing import check_all
    >>> check_all(sc.vonmises.on(0, 360)(2.0, loc=350))[-3:]
    ['check_entropy', 'check_draws', 'check_fit']
    """
    if isinstance(dist, rv_continuous | rv_torus):
        raise TypeError(f"{dist.name} is a family; call it with its parameters to get a law")
    several = is_multivariate(dist, window)
    plan = _joint_plan(Space(dist, window)) if several else _circle_plan(dist)
    checks = {c.__name__: partial(c, dist, window=window) for c, able in plan.items() if able}
    if not checks:
        raise TypeError(f"{dist!r} has no methods to check; pass a frozen law with a `pdf`")
    if family or (family_of(dist) and Methods(dist).has("rvs", "pdf")):
        checks["check_fit"] = partial(check_fit, dist, family)
    failures: dict[str, Exception] = {}
    for name, check in checks.items():
        try:
            check()
        except Exception as error:  # A method that crashes must not hide the other faults.
            failures[name] = error
    if failures:
        crashes = {n: e for n, e in failures.items() if not isinstance(e, LawViolation)}
        lines = [f"{n}: {f'raised {e!r}' if n in crashes else e}" for n, e in failures.items()]
        report = "\n".join([f"{len(failures)} of {len(checks)} checks fail:", *lines])
        raise LawViolation(report) from next(iter(crashes.values()), None)
    return list(checks)
