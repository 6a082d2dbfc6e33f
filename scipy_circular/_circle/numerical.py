"""Frozen distributions for laws that belong to no named family."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core.elementwise import INF, PI, Real
from .._core.panels import log_integrals
from .._core.window import Window
from .base import rv_circular
from .frozen import rv_circular_frozen
from .law import Law
from .several import Several
from .tabulated import DensityLaw


class _Listed:
    """Makes one fixed law, or, if it has a shape, the listed law with that index."""

    shape_is_angle = False

    def __init__(self, laws: Sequence[Law], indexed: bool) -> None:
        self.laws = laws
        self.domains = (((0.0, len(laws)), (True, False)),) if indexed else ()

    def valid(self, *shapes: Real) -> Any:
        return (shapes[0] >= 0.0) & (shapes[0] < len(self.laws)) if shapes else True

    def __call__(self, index: Real = 0.0) -> Law:
        return Several(self.laws, index) if type(index) is np.ndarray else self.laws[int(index)]


class numerical_gen(rv_circular):
    """The rotations of one law that is computed numerically, such as a sum or a wrapped law."""


_SINGLE, _INDEXED = numerical_gen(), numerical_gen(shapes="index")


def frozen_from_laws(laws: Any, name: str, window: Window, loc: Real = 0.0) -> rv_circular_frozen:
    """Freeze one law, or an object array of laws as one distribution with array parameters."""
    laws = np.asarray(laws, dtype=object)
    family = (_INDEXED if laws.ndim else _SINGLE)._clone()
    family.name, family._home_window = name, window
    family._law = _Listed(laws.ravel().tolist(), laws.ndim > 0)
    indices = [np.arange(laws.size).reshape(laws.shape)] if laws.ndim else []
    return family.on(*window.ends)(*indices, loc=loc)


class _Normalised:
    def __init__(self, function: Callable[[Real], Real], log: bool) -> None:
        self._raw = DensityLaw(function, log)
        self._log_total: float | None = None

    def __call__(self, angles: Real) -> Real:
        if self._log_total is None:
            breaks = np.linspace(-PI, PI, 33)[None]
            self._log_total = log_integrals(lambda _, x: self._raw.log_density(x), breaks).item()
        if not abs(self._log_total) < INF:
            raise ValueError(f"the density integrates to {np.exp(self._log_total)} over a turn")
        return self._raw.log_density(angles) - self._log_total


def from_densities(
    pdfs: Any, *, name: str, low: float = -PI, high: float = PI, log: bool = False
) -> rv_circular_frozen:
    """Do as `from_density` does for an object array of functions, giving array parameters."""
    laws = np.frompyfunc(lambda pdf: DensityLaw(_Normalised(pdf, log), log=True), 1, 1)(pdfs)
    return frozen_from_laws(laws, name, Window.checked(low, high))


def from_density(
    pdf: Callable[[Real], Real], *, name: str, low: float = -PI, high: float = PI, log: bool = False
) -> rv_circular_frozen:
    """Freeze the law of a vectorised (log) density of radians, which need not be normalised."""
    boxed = np.empty((), dtype=object)
    boxed[()] = pdf
    return from_densities(boxed, name=name, low=low, high=high, log=log)
