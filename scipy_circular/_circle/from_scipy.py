"""SciPy's own circular laws, as ours."""

from typing import Any

from scipy import stats

from .._core.window import FROM_ZERO
from .families.cauchy import wrapcauchy
from .families.vonmises import vonmises

# SciPy's random variable, from release 2.0 on. No object is an instance of an empty tuple.
_VON_MISES = getattr(stats, "VonMises", ())


def from_scipy(law: Any) -> Any:
    """Return SciPy's circular family or law as ours, and anything else unchanged.

    The window is the one that SciPy's draws lie in, stretched by any `scale`.
    """
    if law is _VON_MISES:
        return vonmises.on(*FROM_ZERO.ends)
    if isinstance(law, _VON_MISES):
        return vonmises.on(*FROM_ZERO.ends)(law.kappa, loc=law.mu)
    family = getattr(law, "dist", law)
    for theirs, ours in (stats.vonmises, vonmises), (stats.wrapcauchy, wrapcauchy):
        # The name tells `vonmises` from `vonmises_line`, which shares its class.
        if type(family) is type(theirs) and family.name == theirs.name:
            return ours if law is family else ours(*law.args, **law.kwds)
    return law
