"""SciPy's own circular laws, as ours. A family's file says which of them it stands for."""

from collections.abc import Callable
from typing import Any

_FAMILIES: list[tuple[Any, Any]] = []
_VARIABLES: list[tuple[type, Any, Callable[[Any], tuple[Any, ...]]]] = []


def stand_for_family(theirs: Any, ours: Any) -> None:
    """Pair an `rv_continuous` with our family that has the same parameters."""
    _FAMILIES.append((theirs, ours))


def stand_for_variable(theirs: type, ours: Any, read: Callable[[Any], tuple[Any, ...]]) -> None:
    """Pair a class of random variables with our family, whose shapes and `loc` `read` gives."""
    _VARIABLES.append((theirs, ours, read))


def from_scipy(law: Any) -> Any:
    """Return SciPy's circular family or law as ours, and anything else unchanged.

    The density is the same. The window is SciPy's support at zero `loc`, or its central turn.
    """
    for kind, ours, read in _VARIABLES:
        if law is kind or isinstance(law, kind):
            return ours if law is kind else ours(*read(law))
    family = getattr(law, "dist", law)
    for theirs, ours in _FAMILIES:
        # The name tells `vonmises` from `vonmises_line`, which shares its class.
        if type(family) is type(theirs) and family.name == theirs.name:
            return ours if law is family else ours(*law.args, **law.kwds)
    return law
