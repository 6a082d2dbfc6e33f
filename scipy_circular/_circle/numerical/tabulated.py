"""Single laws whose density is a function of flat arrays, and may be costly."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..._core.elementwise import Real, patch, remainder
from ..law import Law
from .elements import on_flat_arrays
from .table import Table, tabulate


class TabulatedLaw(Law):
    """One law, whose angles are measured from `loc`, which need not be its mean direction.

    A subclass supplies `log_density` and `landmarks`. The table is built when first needed.
    """

    has_elements = False
    # Whether `log_density` is costly, or not normalised, so that `pdf` should read the table.
    interpolate = True
    exact_mass: Callable[[Real, Real], Real] | None = None

    def log_density(self, angles: Real) -> Real:
        """Return the log density for a flat array in [-pi, pi]."""
        raise NotImplementedError

    def density(self, angles: Real) -> Real:
        return np.exp(self.log_density(angles))

    @cached_property
    def table(self) -> Table:
        return tabulate(self.density, self.landmarks(), self.symmetric, self.exact_mass)

    def _read(
        self, angles: Real, direct: Callable[[Real], Real], finish: Callable[[Real], Real]
    ) -> Real:
        angles = remainder(angles)
        if not self.interpolate:
            return patch(np.full(angles.size, np.nan), angles == angles, direct, angles)
        panel, offset = self.table.locate(angles)
        rough = self.table.rough.take(panel) & (angles == angles)
        return patch(finish(self.table.density(panel, offset)), rough, direct, angles)

    @on_flat_arrays
    def pdf(self, angle: Real) -> Real:
        return self._read(angle, self.density, lambda density: density)

    @on_flat_arrays
    def logpdf(self, angle: Real) -> Real:
        return self._read(angle, self.log_density, np.log)


class DensityLaw(TabulatedLaw):
    """The law of a normalised density function, or of a log density function."""

    interpolate = False

    def __init__(self, function: Callable[[Real], Real], log: bool, landmarks: Real = None) -> None:
        self._function = function
        self._log = log
        self._landmarks = super().landmarks() if landmarks is None else landmarks

    def landmarks(self) -> Real:
        return self._landmarks

    def _values(self, angles: Real) -> Real:
        return self._function(angles) + np.zeros_like(angles)

    def density(self, angles: Real) -> Real:
        return np.exp(self._values(angles)) if self._log else self._values(angles)

    def log_density(self, angles: Real) -> Real:
        return self._values(angles) if self._log else np.log(self._values(angles))
