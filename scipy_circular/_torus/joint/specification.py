"""The two fits of a copula with marginals, each of which speaks for its own part."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._core.data.dataset import Data
from ..._core.data.screening import unscreened
from ..._core.elementwise import PI, TAU, Real, remainder
from ..._core.layout import Layout
from ..._core.likelihood import Likelihood
from ..._core.parameters import Parameter, choice, direction
from ..._core.parametrisation import Chart, Parametrisation
from ..._core.specification import Specification
from ..._core.window import FROM_ZERO
from ..fitting import Rows
from ..rosenblatt import dithered
from ..specification import FixedLaw, TorusSpecification
from .ascent import maximum_likelihood, quasi_newton_top, summit
from .law import TorusJoint
from .margin import Margin
from .marginals import check_density, fit_marginal

MAX_PARAMETERS = 1000
# Newton's steps cost the cube of the count. With more, the climb uses slopes alone.
_BY_NEWTON = 160


class TwoStages(TorusSpecification):
    """Each marginal is fitted to its column, and then the copula, signs and offsets.

    Attributes
    ----------
    has_lags
        Whether the signs and offsets are estimated.
    """

    is_maximum = False

    def __init__(
        self, title: str, copula: TorusSpecification, marginals: Sequence[Specification]
    ) -> None:
        self.title, self.copula, self.marginals = title, copula, marginals
        self.windows = tuple(part.windows[0] for part in marginals)
        self.half_lines = tuple(j for j, part in enumerate(marginals) if part.half_lines)
        self.has_lags = not (isinstance(copula, FixedLaw) or copula.family._sets_lags)
        self.method = "MLE" if all(part.is_maximum for part in marginals) else "MM"

    @property
    def has_profile(self) -> bool:
        return self.is_maximum and all(part.has_profile for part in self.marginals)

    def for_ranking(self) -> Specification:
        return WholeLikelihood(self.title, self.copula, self.marginals)

    def estimated(self, law: Any) -> Sequence[Parameter]:
        found = [p.within("copula") for p in self.copula.estimated(law.copula)]
        for j, (part, marginal) in enumerate(zip(self.marginals, law.marginals, strict=True)):
            found += [p.within(f"marginals[{j}]") for p in part.estimated(marginal)]
        if self.has_lags:
            found += [choice(f"signs[{j}]") for j in range(1, law.dim)]
            found += [direction(f"offsets[{j}]") for j in range(1, law.dim)]
        return found

    def notes(self, law: Any) -> list[str]:
        pairs = enumerate(zip(self.marginals, law.marginals, strict=True))
        own = [f"marginals[{j}]: {note}" for j, (part, x) in pairs for note in part.notes(x)]
        return [*self.copula.notes(law.copula), *own]

    def first_stage(self, data: Data) -> list[Any]:
        return [fit_marginal(part, data, j) for j, part in enumerate(self.marginals)]

    @np.errstate(all="ignore")
    def second_stage(self, marginals: Sequence[Any], data: Data, **changes: Any) -> Any:
        """Return the joint law with these marginals. Random points stand for rounded rows."""
        if isinstance(self.copula, FixedLaw):
            return TorusJoint(FROM_ZERO, self.copula.law, marginals)
        margins = [Margin(law, 1, 0.0) for law in marginals]
        data = dithered(data, np.random.default_rng(0), [(m.low, m.high) for m in margins])
        angles = remainder(np.array(list(map(Margin.angle, margins, data.values.T, strict=True))))
        # A marginal's cdf stretches the rounding by its density, which is about 1/(2 scale).
        sizes = abs(data.values).max(axis=0)
        rounding = PI * data.rounding * max(sizes / [m.scale for m in margins]) / sizes.max()
        rows = Rows(angles, data.counts / data.size, rounding)
        with unscreened():
            options = self.copula.options | changes
            copula, signs, offsets = self.copula.family._fit_aligned(rows, **options)
        return TorusJoint(FROM_ZERO, copula, marginals, signs, remainder(offsets) + 0.0)

    def fit_exact(self, data: Data, **changes: Any) -> Any:
        return self.second_stage(self.first_stage(data), data, **changes)

    def objectives(self, layout: Layout, numbers: list[float], rows: Real) -> dict[str, Real]:
        (copula, own), *rest = layout.shares(numbers)
        margins = list(map(Margin, *(part.rebuilt(share) for part, share in rest), strict=True))
        if [(m.low, m.high) for m in margins] != layout.value._supports():
            raise ValueError("an end of the support is estimated, so there is no information")
        first = sum(margin.law.logpdf(x) for margin, x in zip(margins, rows.T, strict=True))
        angles = np.transpose(list(map(Margin.angle, margins, rows.T, strict=True)))
        found = self.copula.objectives(copula, own, angles * (copula.value._window.period / TAU))
        *_, second = found.values()
        return {"": first + found[""], "marginals": first, "copula": second, "offsets": second}

    def information_point(self, chart: Chart, size: float) -> Real:
        return self.copula.information_point(chart, size)  # The copula's axes come first.

    def cost(self, rows: int) -> int:
        return self.copula.cost(rows)

    def aligned(self, refit: Parametrisation, fitted: Parametrisation) -> Real:
        """Half a turn of an offset, with a change of sign in its couplings, is the same law."""
        values = super().aligned(refit, fitted) + np.zeros(len(fitted.values))
        if self.has_lags:
            lags = slice(1 - len(self.windows), None)
            flips = np.append(1.0, np.copysign(1.0, np.cos(values[lags] - fitted.values[lags])))
            couplings = np.outer(flips, flips)[np.triu_indices(len(flips), 1)]
            values[: len(couplings)] *= couplings
            values[lags] += PI * (flips[1:] < 0.0)
        return values

    @property
    def quick_options(self) -> dict[str, Any]:
        return self.copula.quick_options


class WholeLikelihood(TwoStages):
    """All the parameters together maximise the likelihood. Tests of fit keep the two stages.

    A copula whose own fit is no plain maximum is left out of the climb. Its fit to the marginals
    then takes turns with their climb, and the offsets', on the whole likelihood.
    """

    is_tested_as_fitted = False
    batch = 10
    # The labels that a climb moves, if not all.
    _moving: frozenset[str] | None = None

    def __init__(
        self, title: str, copula: TorusSpecification, marginals: Sequence[Specification]
    ) -> None:
        super().__init__(title, copula, marginals)
        self.method, self.is_maximum = "MLE", isinstance(copula, FixedLaw) or copula.is_maximum

    def estimated(self, law: Any) -> Sequence[Parameter]:
        return [p for p in super().estimated(law) if self._moving is None or p.name in self._moving]

    def fit(self, data: Data) -> Any:
        if data.spoiled:
            return super().fit(data)
        law = maximum_likelihood(self, data)
        for j, (part, marginal) in enumerate(zip(self.marginals, law.marginals, strict=True)):
            check_density(part, marginal, data, j)
        return law

    def refit(self, law: Any, sample: Data) -> Any:
        return summit(self, law, sample).law

    def climb(self, likelihood: Likelihood, law: Any) -> Any:
        labels = self.parametrise(law).labels
        if len(labels) > MAX_PARAMETERS and self.is_maximum:
            raise ValueError(
                f"the whole likelihood is maximised for up to {MAX_PARAMETERS} parameters, not "
                f"{len(labels)}; pass two_stage=True"
            )
        if not self.is_maximum:
            labels = [label for label in labels if not label.startswith("copula")]
        moving = copy.copy(self)
        moving._moving = frozenset(labels)
        if len(labels) <= _BY_NEWTON:
            return Specification.climb(moving, likelihood, law)
        while True:
            start = moving.parametrise(law)
            top = quasi_newton_top(Chart(start, partial(likelihood.at, start)))
            law = start.law_at(start.wrapped(top, self.windows))
            if not likelihood.refine(law):
                return law

    def objectives(self, layout: Layout, numbers: list[float], rows: Real) -> dict[str, Real]:
        found = super().objectives(layout, numbers, rows)
        return {"": found[""], "copula": found["copula"]}

    def cost(self, rows: int) -> int:
        return 10 * super().cost(rows)
