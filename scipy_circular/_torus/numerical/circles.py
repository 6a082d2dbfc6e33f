"""A density along many circles of the torus, on each of which all angles but one are fixed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..._circle.base import numerical_gen
from ..._circle.law import Law
from ..._circle.numerical.elements import equal_elements
from ..._circle.numerical.tabulated import DensityLaw
from ..._core.blocks import BLOCK
from ..._core.elementwise import INF, PI, TAU, Real, remainder
from ..._core.numerics.adaptive import integrate_arcs, ladder
from ..._core.parameters import Parameter
from .cells import LogDensity

_GRID = 32
_ZOOMS, _ZOOM = 4, np.linspace(-1.0, 1.0, 9)
_QUARTERS = 0.5 * PI * np.arange(4)
# Below this, a mean resultant length is the quadrature's noise.
_NO_DIRECTION = 1e-11


class Circles:
    """The fixed angles are flat arrays, by their indices. Each element makes one circle.

    Attributes
    ----------
    peaks, log_totals
        For each circle: the free angle where the density is highest, and the log of its integral.
    """

    @np.errstate(all="ignore")
    def __init__(self, log_density: LogDensity, fixed: Mapping[int, Real]) -> None:
        self._function, self._fixed = log_density, fixed
        every = np.arange(len(next(iter(fixed.values()))))
        self.peaks, self.log_totals = np.zeros(every.size), np.zeros(every.size)
        for block in np.array_split(every, 1 + every.size * _GRID // BLOCK):
            self.peaks[block], heights = self._highest(block)
            self.log_totals[block] = np.where(heights > -INF, heights, 0.0)  # Prevents underflow.
            self.log_totals[block] += np.log(self.integrals(block, self.peaks[block], TAU))

    def logpdf(self, circles: Real, angles: Real) -> Real:
        circles, angles = np.broadcast_arrays(circles, angles)
        flat, free = circles.ravel(), angles.ravel()
        indices = range(len(self._fixed) + 1)
        columns = (self._fixed[j][flat] if j in self._fixed else free for j in indices)
        return (self._function(*columns) - self.log_totals[flat]).reshape(angles.shape)

    def _highest(self, circles: Real) -> tuple[Real, Real]:
        peaks, steps = np.zeros(circles.size), np.arange(_GRID) * (TAU / _GRID)
        for _ in range(1 + _ZOOMS):
            heights = self.logpdf(circles, peaks + steps[:, None])
            peaks += steps[heights.argmax(axis=0)]
            steps = (steps[1] - steps[0]) * _ZOOM
        return remainder(peaks), heights.max(axis=0)

    def integrals(
        self, circles: Real, start: Real, width: Real, factor: Callable[..., Real] | None = None
    ) -> Real:
        """Integrate the density over arcs, times a positive ``factor(angles)``."""
        arrays = np.broadcast_arrays(circles, start, width)
        circles, start, width = map(np.ravel, arrays)

        def integrand(steps: Real, arcs: Real) -> Real:
            angles = start[arcs] + steps
            density = np.exp(self.logpdf(circles[arcs], angles))
            return density * factor(angles) if factor else density

        landmarks = np.add.outer(self.peaks[circles] - start, _QUARTERS)
        return integrate_arcs(integrand, width, landmarks).reshape(arrays[0].shape)

    def table(self, circle: int) -> Law:
        landmarks = remainder(ladder(self.peaks[circle], 1e-3))
        return DensityLaw(lambda angles: self.logpdf(circle, angles), True, landmarks)

    # As the maker of a family's laws, whose one shape is the index of a circle.

    parameters = (Parameter("index", 0.0, INF, (True, False)),)
    constraint = ""

    def valid(self, index: Real) -> Any:
        return (index >= 0.0) & (index < self.peaks.size)

    def __call__(self, index: Real) -> Law:
        return _Conditionals(self, index) if type(index) is np.ndarray else self.table(int(index))

    def frozen(self, name: str, shape: tuple[int, ...]) -> Any:
        """Return the laws of the free angle, as one law with array parameters."""
        family = numerical_gen(name=name, shapes="index")
        family._law = self
        return family(np.arange(self.peaks.size).reshape(shape)[()])


class _Conditionals(Law):
    """The laws on many circles. What resampling needs is integrated at once, with no tables."""

    is_single = False

    def __init__(self, circles: Circles, index: Real) -> None:
        self.circles, self.index = circles, index.astype(np.intp)

    def logpdf(self, angle: Real) -> Real:
        return self.circles.logpdf(self.index, angle)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        return self.circles.integrals(self.index, start, width)

    def centre(self) -> Real:
        peaks = self.circles.peaks[self.index]

        def mean(wave: Callable[[Real], Real]) -> Real:
            raised = self.circles.integrals(self.index, peaks, TAU, lambda x: 1.0 + wave(x))
            return raised - 1.0

        moment = mean(np.cos) + 1j * mean(np.sin)
        return np.where(abs(moment) > _NO_DIRECTION, np.angle(moment), 0.0)

    def groups(self) -> Any:
        laws = map(self.circles.table, np.unique(self.index).tolist())
        return zip(laws, equal_elements(self.index), strict=True)
