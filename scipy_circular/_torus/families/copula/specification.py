"""What inference needs of a copula whose normaliser is too costly to differentiate."""

from typing import Any

import numpy as np

from ...._core.elementwise import Real
from ...._core.layout import Layout
from ...._core.parametrisation import Chart
from ...circular import on_circle
from ...specification import TorusSpecification
from .couplings import conditionals
from .fit import MAX_LIKELIHOOD_DIM, margin

_NEAR_POLE = 1e-3
# From simulation: with less, the intervals of 4 angles cover too seldom at n = 30.
_POLE_PULL = 4.0


class CopulaSpecification(TorusSpecification):
    def objectives(self, layout: Layout, numbers: list[float], rows: Real) -> dict[str, Real]:
        dim = len(self.windows)
        pseudo = self.method == "PL" or dim > MAX_LIKELIHOOD_DIM
        z = on_circle(np.ascontiguousarray(layout.value._window.to_radians(rows.T)))
        rho = np.reshape(numbers[:-1], (dim, dim))
        denominator, a, b = conditionals(rho, z, slice(None if pseudo else 0))
        found = {"": -np.log(denominator)}
        if pseudo:
            found["rho"] = found[""] + 0.5 * np.log(a * a - 4.0 * abs(b) ** 2).mean(axis=0)
        return found

    def notes(self, law: Any) -> list[str]:
        least = margin(law.dim)
        if law._denominator.floor > 1.5 * least:
            return []
        return [
            f"the couplings lie on the numerical margin D = {least:g}, so this family cannot hold "
            "the data's dependence; try tree_copula"
        ]

    def information_point(self, chart: Chart, size: float) -> Real:
        centre, dim = chart.top.copy(), len(self.windows)
        if 3 < dim <= MAX_LIKELIHOOD_DIM:
            # Single observations draw a small sample's fit towards a pole, where the information
            # is far above the true law's, and at which the scores have no variance.
            count = dim * (dim - 1) // 2
            centre[:count] /= 1.0 + max(_POLE_PULL * count / size, _NEAR_POLE)
        return centre

    @property
    def quick_options(self) -> dict[str, Any]:
        return {"method": "PL"} if len(self.windows) > 3 else {}
