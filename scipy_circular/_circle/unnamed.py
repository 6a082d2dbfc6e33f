"""Frozen distributions for laws that belong to no named family."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._core.elementwise import PI, Real
from .._core.numerics.panels import log_integrals
from .._core.parameters import Parameter
from .._core.window import CENTRED, Window
from .base import rv_circular
from .frozen import rv_circular_frozen
from .law import Law
from .numerical.law_array import LawArray
from .numerical.tabulated import DensityLaw


class _Listed:
    """Makes one fixed law, or, if it has a shape, the listed law with that index."""

    constraint = ""

    def __init__(self, laws: Sequence[Law], indexed: bool) -> None:
        self.laws = laws
        self.parameters = (Parameter("index", 0.0, len(laws), (True, False)),) * indexed

    def valid(self, *shapes: Real) -> Any:
        return (shapes[0] >= 0.0) & (shapes[0] < len(self.laws)) if shapes else True

    def __call__(self, index: Real = 0.0) -> Law:
        return LawArray(self.laws, index) if type(index) is np.ndarray else self.laws[int(index)]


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


class _Unnormalised(DensityLaw):
    @cached_property
    def _total(self) -> float:
        def log_density(_: Real, angles: Real) -> Real:
            return np.log(self._function(angles))

        return float(np.exp(log_integrals(log_density, np.linspace(-PI, PI, 9)[None])).item())

    def _values(self, angles: Real) -> Real:
        return self._function(angles) / self._total


def from_densities(pdfs: Any, name: str, loc: Real, costly: bool) -> rv_circular_frozen:
    """Freeze the law of a vectorised density of radians from `loc`, or an object array of them.

    They need not be normalised. A `costly` one is tabulated, and then read from its table.
    """

    def law(pdf: Callable[[Real], Real]) -> Law:
        result = _Unnormalised(pdf, log=False, landmarks=np.zeros(1))
        result.interpolate = costly
        return result

    return frozen_from_laws(np.frompyfunc(law, 1, 1)(pdfs), name, CENTRED, CENTRED.wrap(loc))
