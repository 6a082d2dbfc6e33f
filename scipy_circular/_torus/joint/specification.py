"""What inference needs of a copula with marginals, each of which speaks for its own part."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from ..._circle.fitting.options import fixed_parameters
from ..._core.elementwise import PI, TAU, Real
from ..._core.layout import Layout, arguments
from ..._core.parameters import Parameter, choice, direction, positive, unbounded
from ..._core.parametrisation import Chart, Parametrisation
from ..._core.scipy_private import shape_domains
from ..specification import TorusSpecification
from .fit import checked_copula, marginal_entries
from .margin import Margin


def _on_the_line(family: Any, law: Any, options: dict[str, Any]) -> list[Parameter]:
    """Declare the free parameters of one of SciPy's families."""
    *shapes, _, scale = arguments(law).items()
    declared = [
        positive(name) if domain == (0.0, np.inf) else unbounded(name, max(abs(value), 1.0))
        for (name, value), domain in zip(shapes, shape_domains(family), strict=True)
    ]
    declared += [unbounded("loc", scale[1]), positive("scale")]
    options = {key: value for key, value in options.items() if key != "method"}
    held, *rest = fixed_parameters([name for name, _ in shapes], (), options)
    return [p for p, value in zip(declared, [*held, *rest], strict=True) if value is None]


class JointSpecification(TorusSpecification):
    def __init__(self, family: Any, dim: int, *args: Any, **options: Any) -> None:
        super().__init__(family, dim, *args, **options)
        own = dict(self.options)
        dim = len(self.windows)
        self.entries = marginal_entries(own.pop("marginal_families"), dim, family._ends)
        self.copula = checked_copula(own.pop("copula_family"), dim)._specify(dim, **own)
        self.marginals = [
            entry._specify(1, **settings) if hasattr(entry, "_specify") else None
            for entry, settings in self.entries
        ]
        self.windows = tuple(part.windows[0] if part else None for part in self.marginals)
        self.is_maximum = False
        if any(str(settings.get("method")).upper() == "MM" for _, settings in self.entries):
            self.method = "MM"

    def estimated(self, law: Any) -> Sequence[Parameter]:
        found = [p.within("copula") for p in self.copula.estimated(law.copula)]
        for j, (family, settings) in enumerate(self.entries):
            if part := self.marginals[j]:
                own = part.estimated(law.marginals[j])
            else:
                free = isinstance(family, rv_continuous)
                own = _on_the_line(family, law.marginals[j], settings) if free else []
            found += [p.within(f"marginals[{j}]") for p in own]
        if not self.copula.family._sets_lags:
            found += [choice(f"signs[{j}]") for j in range(1, law.dim)]
            found += [direction(f"offsets[{j}]") for j in range(1, law.dim)]
        return found

    def objectives(self, layout: Layout, numbers: list[float], rows: Real) -> dict[str, Real]:
        (copula, own), *rest = layout.shares(numbers)
        margins = list(map(Margin, *(part.rebuilt(share) for part, share in rest)))
        if [(m.low, m.high) for m in margins] != layout.value._supports():
            raise ValueError("an end of the support is estimated, so there is no information")
        first = sum(margin.law.logpdf(x) for margin, x in zip(margins, rows.T, strict=True))
        angles = np.transpose(list(map(Margin.angle, margins, rows.T)))
        found = self.copula.objectives(copula, own, angles * (copula.value._window.period / TAU))
        *_, second = found.values()
        return {"": first + found[""], "marginals": first, "copula": second, "offsets": second}

    def information_point(self, chart: Chart, size: float) -> Real:
        return self.copula.information_point(chart, size)  # The copula's axes come first.

    def aligned(self, refit: Parametrisation, fitted: Parametrisation) -> Real:
        """Half a turn of an offset, with a change of sign in its couplings, is the same law."""
        values = super().aligned(refit, fitted) + np.zeros(len(fitted.values))
        if not self.copula.family._sets_lags:
            lags = slice(1 - len(self.windows), None)
            flips = np.append(1.0, np.copysign(1.0, np.cos(values[lags] - fitted.values[lags])))
            couplings = np.outer(flips, flips)[np.triu_indices(len(flips), 1)]
            values[: len(couplings)] *= couplings
            values[lags] += PI * (flips[1:] < 0.0)
        return values

    @property
    def quick_options(self) -> dict[str, Any]:
        return self.copula.quick_options
