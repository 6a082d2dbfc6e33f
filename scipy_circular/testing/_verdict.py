"""How a broken law is reported."""

from typing import Any, Self

import numpy as np

from .._core.elementwise import Real


class LawViolation(AssertionError):
    """A distribution broke a law. The message says which, where, and by how much.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import testing
    >>> try:
    ...     testing.check_mobius_closure(sc.vonmises(2.0), sc.Mobius(beta=0.5))
    ... except testing.LawViolation as error:
    ...     print(str(error).split(" at ")[0])
    Möbius closure fails
    """


class Examined:
    """A law under test. As a context, it adds to a violation which window it `assumed`, if any."""

    assumed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        if self.assumed and isinstance(error, LawViolation):
            error.args = (f"{error}. The window (-pi, pi) was assumed; pass `window` for another",)


@np.errstate(all="ignore")
def require(law: str, places: Any, found: Real, expected: Real, allowance: Real, what: str) -> None:
    """Raise for the worst place where `found` is not within `allowance` of `expected`.

    `places` is a description, or one point for each value. `what` has a ``{}`` for each of the
    two values.
    """
    found, expected, allowance = map(np.ravel, np.broadcast_arrays(found, expected, allowance))
    errors = np.where(found == expected, 0.0, abs(found - expected))
    broken = ~(errors <= allowance)
    if broken.any():
        worst = np.argmax(np.where(broken, np.nan_to_num(errors / allowance, nan=np.inf), 0.0))
        where = places if isinstance(places, str) else f"at {np.asarray(places)[worst].tolist()}"
        values = what.format(f"{found[worst]:.12g}", f"{expected[worst]:.12g}")
        raise LawViolation(
            f"{law} fails {where}: {values}; "
            f"off by {errors[worst]:.3g}, where {allowance[worst]:.3g} is allowed"
        )
