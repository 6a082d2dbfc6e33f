"""The laws of a family that a user has written as a density."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..._core.elementwise import Real, remainder
from ..._core.parameters import unbounded
from ..law import Law
from .law_array import LawArray
from .tabulated import DensityLaw


class CustomFamily:
    """Makes laws from a subclass's own `_pdf` or `_logpdf`, and its `_argcheck`."""

    constraint = "shapes that pass its _argcheck"

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution
        names = distribution.shapes.split(", ") if distribution.shapes else []
        self.parameters = tuple(map(unbounded, names))
        self.log = distribution._own_is_log

    def function(self, angles: Real, *shapes: Real) -> Real:
        return self._distribution._own_density(angles, *shapes)

    def valid(self, *shapes: Real) -> Any:
        good = np.asarray(self._distribution._argcheck(*map(np.asarray, shapes)), dtype=bool)
        size = np.broadcast_shapes(*map(np.shape, shapes))
        return np.broadcast_to(good, size) if size else bool(good)

    def check(self, *shapes: float) -> None:
        try:
            self(*shapes).centre()  # Tabulating a density checks it.
        except ValueError as error:
            raise ValueError(f"at the fitted shapes, {list(shapes)}, {error}") from None

    def __call__(self, *shapes: Real) -> Law:
        if any(type(shape) is np.ndarray for shape in shapes):
            return _VaryingShapes(self, np.array(np.broadcast_arrays(*shapes)))
        return _one_law(self, shapes)


@lru_cache(maxsize=64)
def _one_law(family: CustomFamily, shapes: tuple[float, ...]) -> Law:
    return DensityLaw(partial(_with_shapes, family, shapes), family.log)


def _with_shapes(family: CustomFamily, shapes: tuple[float, ...], angles: Real) -> Real:
    return family.function(angles, *shapes)


class _VaryingShapes(LawArray):
    """Densities come from one vectorised call; the rest needs a table for each distinct law."""

    def __init__(self, family: CustomFamily, shapes: Real) -> None:
        self.family = family
        self.shapes = shapes
        self.index = np.arange(shapes.shape[1])

    def groups(self) -> Any:
        distinct, index = np.unique(self.shapes, axis=1, return_inverse=True)
        # One at a time, so that each table can be dropped after use.
        for shapes, members in LawArray(distinct.T.tolist(), index.ravel()).groups():
            yield self.family(*shapes), members

    def _values(self, angle: Real) -> Real:
        return self.family.function(remainder(angle), *self.shapes) + 0.0 * angle

    def pdf(self, angle: Real) -> Real:
        return np.exp(self._values(angle)) if self.family.log else self._values(angle)

    def logpdf(self, angle: Real) -> Real:
        return self._values(angle) if self.family.log else np.log(self._values(angle))
