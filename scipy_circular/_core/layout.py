"""A frozen law's parameters as one flat list of named numbers.

A parameter may be a law itself, or a sequence of laws, so names run like ``marginals[0].kappa``.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .records import record
from .scipy_private import refrozen


def flat_arguments(law: Any) -> list[Any]:
    """Return the shapes, `loc` and `scale` of a frozen `rv_continuous`."""
    shapes, loc, scale = law.dist._parse_args(*law.args, **law.kwds)
    return [*shapes, loc, scale]


def arguments(law: Any) -> dict[str, Any]:
    """Return a law's parameters by name. One that is not laid out as SciPy's has `_arguments`."""
    if hasattr(law, "_arguments"):
        return law._arguments()
    names = (law.dist.shapes or "").replace(",", " ").split()
    return dict(zip([*names, "loc", "scale"], flat_arguments(law), strict=True))


def with_arguments(law: Any, values: list[Any]) -> Any:
    """Return the law of the same family with other parameters."""
    if hasattr(law, "_arguments"):
        return law._with_arguments(*values)
    other = law.dist(*values) if hasattr(law, "_bound") else refrozen(law, values)
    if np.isnan(other.support()[0]).any():
        raise ValueError(f"{values} are not valid parameters of {law.dist.name}")
    return other


class Layout:
    """A parameter, with the `names` and `numbers` of everything in it."""

    def __init__(self, value: Any, name: str = "") -> None:
        self.value = value
        self.fields: tuple[str, ...] = ()
        self.parts: list[Layout] = []
        if is_law := hasattr(value, "logpdf"):
            named, prefix = arguments(value), f"{name}." if name else ""
            self.fields = tuple(named)
            self.parts = [Layout(part, prefix + field) for field, part in named.items()]
        elif isinstance(value, tuple | list):
            self.parts = [Layout(part, f"{name}[{i}]") for i, part in enumerate(value)]
        self.names: list[str] = [name for part in self.parts for name in part.names]
        self.numbers: list[float] = [number for part in self.parts for number in part.numbers]
        self.is_array = not (self.parts or is_law)
        if isinstance(value, float | int):
            self.shape: tuple[int, ...] = ()
            self.names, self.numbers = [name], [float(value)]
        elif self.is_array:
            self.shape = np.shape(value)
            self.names = [f"{name}{list(i) if i else ''}" for i in np.ndindex(self.shape)]
            self.numbers = np.ravel(value).astype(float).tolist()

    def shares(self, numbers: list[float]) -> Iterator[tuple[Layout, list[float]]]:
        """Yield each part with its own stretch of the numbers."""
        start = 0
        for part in self.parts:
            yield part, numbers[start : start + len(part.numbers)]
            start += len(part.numbers)

    def arranged(self, numbers: list[float]) -> Any:
        """Put any numbers in this layout, with a named tuple in place of each law."""
        if self.is_array:
            return np.reshape(numbers, self.shape)[()]
        parts = (part.arranged(share) for part, share in self.shares(numbers))
        return record(self.fields, parts) if self.fields else tuple(parts)

    def rebuilt(self, numbers: list[float]) -> Any:
        """Return the parameter with other numbers. Invalid ones may raise `ValueError`."""
        if numbers == self.numbers:
            return self.value  # Freezing can be costly.
        if self.is_array:
            return np.array(numbers).reshape(self.shape) if self.shape else numbers[0]
        parts = [part.rebuilt(share) for part, share in self.shares(numbers)]
        return with_arguments(self.value, parts) if self.fields else parts
