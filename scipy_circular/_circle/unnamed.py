"""Frozen distributions for laws that belong to no named family."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .._core.elementwise import PI, Real
from .._core.numerics.panels import log_integrals
from .._core.window import CENTRED
from .base import rv_circular
from .frozen import rv_circular_frozen
from .law import Law
from .numerical.tabulated import DensityLaw

frozen_from_laws = rv_circular._freeze_laws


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
