"""A circular family with the options of its fit settled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.checks import check_choice
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, NAN, Real
from ..._core.parameters import Parameter, direction
from ..._core.parametrisation import Chart, Parametrisation
from ..._core.specification import Residuals, Specification
from ..law import in_radians
from .components import CircleComponents
from .fitter import Fitter
from .options import fixed_parameters, search_options
from .probability_transform import residuals

# The likelihood's ridge forks within an interval only for so few angles, or if the direction's
# standard error in radians is well above this. In simulations, it was never below 0.8.
_FEW, _VAGUE = 20, 0.25
_FEW_FOR_SHAPES = 100


class CircleSpecification(Specification):
    """`fixed` holds the shapes and then `loc`, with None for a free one."""

    default_resamples = 999

    def __init__(
        self,
        family: Any,
        fixed: Sequence[Any],
        scale: float,
        by_moments: bool = False,
        guesses: tuple[Any, ...] = (),
        optimizer: Any = None,
    ) -> None:
        *shapes, loc = fixed
        family._require_valid_fixed(shapes, loc or 0.0, scale)
        self.family, self.scale, self.title = family, scale, repr(family)
        self.window = family._window if scale == 1.0 else family._window.scaled(scale)
        self.windows = (self.window,)
        if loc is None and None not in shapes:
            law = family._law(*in_radians(family._law, family._window, shapes))
            loc = 0.0 if law.spread == INF else None  # A uniform law has no direction to estimate.
        self.fixed = [*shapes, loc]
        self.free = [i for i, value in enumerate(self.fixed) if value is None]
        self.by_moments, self.guesses, self.optimizer = by_moments, guesses, optimizer
        self.is_maximum = not by_moments or not self.free
        own = (
            getattr(family._law, "components_class", None) if len(self.free) > len(shapes) else None
        )
        self.components_class = own or CircleComponents

    @classmethod
    def of_family(
        cls, family: Any, *guesses: Any, method: str = "MLE", **options: Any
    ) -> CircleSpecification:
        check_choice("method", str(method).upper(), ("MLE", "MM"))
        shapes, loc, scale = fixed_parameters(family._shape_names, guesses, options)
        scale = 1.0 if scale is None else scale
        steering = search_options(len(shapes), guesses, options)
        return cls(family, [*shapes, loc], scale, method.upper() == "MM", *steering)

    @classmethod
    def of_law(cls, law: Any, *args: Any, **options: Any) -> CircleSpecification:
        *fixed, scale = parameters = law._parameters()
        if args or options or any(map(np.ndim, parameters)):
            raise ValueError(
                f"the frozen law {law!r} must have scalar parameters, and takes no options of "
                "fit; pass its family to estimate some of them"
            )
        specification = cls(law.dist, fixed, scale)
        specification.title = repr(law)
        return specification

    def estimated(self, law: Any) -> list[Parameter]:
        family = self.family
        declared = [
            replace(parameter, name=name).in_unit(family._window.units_per_radian)
            for name, parameter in zip(family._shape_names, family._law.parameters, strict=True)
        ]
        declared.append(direction("loc", self.window.period))
        return [declared[i] for i in self.free]

    @property
    def _fitter(self) -> Fitter:
        (*shapes, loc), family = self.fixed, self.family
        steering = self.guesses, self.optimizer
        return Fitter(family._law, family._window, self.by_moments, shapes, loc, *steering)

    def fit(self, data: Data) -> Any:
        if self.by_moments and data.censored:
            raise ValueError("method='MM' cannot fit censored data; use method='MLE'")
        found = [NAN if value is None else value for value in self.fixed]
        if self.free and not data.spoiled:
            try:
                found = self._fitter.fit_one(data.observations(self.window))
            except FitError as error:
                advice = str(error).replace("their intervals as CensoredData", "resolution=")
                raise FitError(advice) from None
        return self.family(*map(np.float64, found), self.scale)

    @property
    def _has_several_shapes(self) -> bool:
        return self.fixed[:-1].count(None) > 1

    def is_rugged(self, data: Data) -> bool:
        return self._has_several_shapes and data.size <= _FEW_FOR_SHAPES and not data.censored

    def _may_fork(self, chart: Chart, data: Data, axis: int, point: Real) -> bool:
        """Tell whether a profile may have a higher ridge here than the one that it follows."""
        if self._has_several_shapes:  # One shape can then stand in for another.
            return self.is_rugged(data)
        if not (chart.fitted.polar and axis == 0 and point[0] > chart.top[0]):
            return False
        # A law narrower than the fit can settle on any cluster of the sample.
        error = self.window.to_radians(chart.surface.covariance[1, 1] ** 0.5)
        return data.size <= _FEW or not error < _VAGUE

    def forks(self, chart: Chart, data: Data, axis: int, point: Real) -> Real:
        if not self._may_fork(chart, data, axis, point):
            return super().forks(chart, data, axis, point)
        held = list(self.fixed)
        held[self.free[axis]] = float(chart.scales[axis].natural(point[axis]))
        fitter = Fitter(self.family._law, self.family._window, False, held[:-1], held[-1])
        values = np.broadcast_arrays(*fitter.starts(data.observations(self.window)))
        starts = chart.working(np.column_stack(values)[:, self.free])
        starts[:, axis] = point[axis]
        return starts

    # Resampling.

    def cost(self, rows: int) -> int:
        return rows

    def _refit(self, law: Any, samples: Data) -> Real:
        """Return the shapes and `loc` for each sample."""
        *fitted, _ = law._parameters()
        if not self.free:
            return np.tile(fitted, (len(samples.values), 1))
        return self._fitter.fit_rows(samples.observations(self.window))[0].T

    def refits(self, fitted: Parametrisation, samples: Data) -> Real:
        return self._refit(fitted.law, samples)[:, self.free]

    def refitted_residuals(
        self, law: Any, data: Data, samples: Data, rng: np.random.Generator
    ) -> Iterator[Residuals]:
        coarse = _is_coarse(law, data)
        fits = self._refit(law, samples if coarse else replace(samples, half_widths=None))
        (found,) = (~np.isnan(fits).any(axis=1)).nonzero()
        if found.size:
            weights = None if samples.weights is None else samples.weights[found]
            samples = replace(samples, values=samples.values[found], weights=weights)
            yield residuals(self.family, self.window, self.scale, fits[found], samples)


def _is_coarse(law: Any, data: Data) -> bool:
    """Tell whether a test must refit by the grouped likelihood.

    Where no cell holds much of the law, the plain fit to the cells' centres is as good for a test.
    """
    if not (step := data.steps.item()):
        return False
    mode = law.mode()
    heaviest = max(law.prob(mode - 0.5 * step, mode + 0.5 * step), data.counts.max() / data.size)
    return bool(heaviest > 0.3 or step > data.periods[0] / 12.0)
