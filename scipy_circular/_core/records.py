"""The small tuples in which results come."""

from collections import namedtuple
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .hints import Booleans


class Record[Field](tuple[Field, ...]):
    """The type of a named tuple with a field for each parameter, whatever their names."""

    _fields: tuple[str, ...]
    _asdict: Callable[[], dict[str, Field]]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Field: ...


def plain_repr(result: Any) -> str:
    """Show a named tuple with its numbers bare, and not as ``np.float64(0.5)``."""
    with np.printoptions(legacy="1.25"):
        fields = ", ".join(f"{name}={value!r}" for name, value in result._asdict().items())
    return f"{type(result).__name__}({fields})"


@cache
def _record_type(names: tuple[str, ...]) -> Any:
    # Pickle cannot look up a class that was made at run time.
    members: dict[str, Any] = {"__reduce__": lambda self: (record, (names, tuple(self)))}
    members |= {"__slots__": (), "__repr__": plain_repr}
    return type("Parameters", (namedtuple("Parameters", names),), members)


def record(names: Iterable[str], values: Iterable[Any]) -> Any:
    """Return a named tuple with one field for each parameter."""
    return _record_type(tuple(names))(*values)


class _Ends(NamedTuple):
    low: np.float64
    high: np.float64


class Interval(_Ends):
    """The ends of a confidence interval. A direction's are not wrapped, so `low` is the lower."""

    period = 0.0

    def __repr__(self) -> str:
        return plain_repr(self)

    def contains(self, value: ArrayLike) -> Booleans:
        """Tell whether a value lies in the interval; a direction may be given in any turn."""
        points: Any = value
        inside: Any = np.less_equal(self.low, points) & np.less_equal(points, self.high)
        if self.period:
            inside |= np.subtract(points, self.low) % self.period <= self.high - self.low
        return inside

    def __contains__(self, value: Any) -> bool:
        return bool(np.all(self.contains(value)))


class SignificanceResult(NamedTuple):
    """The outcome of a test: its `statistic` and `pvalue`."""

    statistic: np.float64
    pvalue: np.float64

    def __repr__(self) -> str:
        return plain_repr(self)
