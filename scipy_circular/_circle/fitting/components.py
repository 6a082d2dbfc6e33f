"""Many laws of one circular family at once, through its array parameters."""

import numpy as np

from ..._core.components import Components
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.parametrisation import Coordinates
from ..law import in_radians


class CircleComponents(Components):
    def __init__(self, coordinates: Coordinates, data: Data) -> None:
        super().__init__(coordinates, data)
        self.family = coordinates.fitted.law.dist
        self.window = self.family._window.scaled(coordinates.fitted.layout.numbers[-1])
        self.angles = self.window.centred(data.values[:, 0])

    def coefficients(self, points: Real) -> Real:
        *shapes, loc, _ = self.numbers(points)
        shapes = in_radians(self.family._law, self.family._window, shapes)
        valid = self.family._law.valid(*shapes)
        if not np.all(valid):
            terms = np.full((len(points), len(self.angles)), -INF)
            if np.any(valid):
                terms[valid] = self.coefficients(points[valid])
            return terms
        # A law has its elements on the last axis, but NumPy is quick along the long one.
        offsets = self.angles - self.window.to_radians(loc)[:, None]
        terms = self.family._law(*shapes).logpdf(offsets.T).T
        terms += np.log(self.window.radians_per_unit)
        return terms
