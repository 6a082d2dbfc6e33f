"""A family with the options of its fit settled: all that inference knows of it.

Families and frozen laws make one with ``_specify(dim, *args, **options)``. Beside it, inference
uses only a frozen law's `rvs`, `_likelihood` and `_residuals`, and the layout of its parameters.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import FitError

from .components import Components, GroupedComponents
from .data.dataset import Data
from .elementwise import INF, NAN, Real
from .likelihood import Likelihood
from .parameters import Parameter
from .parametrisation import Chart, Coordinates, Parametrisation
from .window import Window


class Residuals(NamedTuple):
    """Functions of a sample that are uniform on the circle if the law is true, in turns.

    Each observation is an arc, or a point if `ends` is `starts`, with its share of the sample.
    The axes are samples, functions and observations; the last are in order round the circle.
    Samples may have one row of shares in common.
    """

    starts: Real
    ends: Real
    shares: Real


class Specification(ABC):
    """A subclass supplies `fit` and `estimated`. The rest has defaults.

    Attributes
    ----------
    title
        The family, as results show it.
    windows
        Each component's; None for one on the line.
    is_maximum
        Whether the fit maximises the likelihood, so that its curvature gives standard errors.
    is_copula
        Whether the data should have uniform marginals.
    half_lines
        The components that are positive, and may lie anywhere above 0.
    is_conditional
        Whether a row's term depends on other rows or on covariates. Rows are then never merged,
        and dependence is sought in what the model leaves in their scores.
    is_series
        Whether it describes the dependence between neighbouring rows itself.
    needs_cells
        Whether ties mislead its fit, so that even a fine grid must be taken as cells.
    batch
        The most resamples in one task; few where each is costly, so that workers share them.
    last_gain
        A `climb` ends with the first step that promises less log-likelihood.
    """

    title: str
    windows: tuple[Window | None, ...]
    is_maximum = True
    is_copula = False
    half_lines: tuple[int, ...] = ()
    is_conditional = False
    is_series = False
    needs_cells = False
    batch = 500
    last_gain = 2e-10
    default_resamples = 199
    components_class = Components

    @abstractmethod
    def fit(self, data: Data) -> Any:
        """Return the fitted law, or raise `FitError`."""

    @abstractmethod
    def estimated(self, law: Any) -> Sequence[Parameter]:
        """Declare the numbers of a fitted law that were not fixed, named as in its `Layout`."""

    @property
    def speed(self) -> int | None:
        """In a law of a direction and its length, the latter's column. There 0 marks a calm."""
        is_polar = len(self.windows) == 2 and any(self.windows) and self.half_lines
        return self.half_lines[0] if is_polar else None

    def arranged(self, rows: Data, like: Data) -> Data:
        """Return what the fit takes, given the rows in the caller's order and after rounding."""
        return like

    def stored(self, options: dict[str, Any]) -> dict[str, Any]:
        """Return the options of the fit in a form that can be copied and pickled."""
        return options

    def parametrise(self, law: Any) -> Parametrisation:
        return Parametrisation(law, self.estimated(law))

    def for_ranking(self) -> Specification:
        """Return the fit that an information criterion should judge this family by."""
        return self

    def climb(self, likelihood: Likelihood, law: Any) -> Any:
        """Return the law at the maximum of the likelihood that lies uphill of `law`."""
        while (start := self.parametrise(law)).free_count:
            chart = Chart(start, partial(likelihood.at, start), allows=likelihood.constraint(start))
            with np.errstate(all="ignore"):
                values = chart.natural(chart.surface.summit(self.last_gain)[0][None])[0]
            law = start.law_at(start.wrapped(values, self.windows))
            try:
                if not likelihood.refine(law):
                    break
            except FitError:
                # The climb found a ridge through the nodes, which a finer rule may not offer.
                if not likelihood.finer():
                    raise
                law = start.law
        return law

    def components(self, law: Any, data: Data) -> Components:
        """Return many laws like this fitted one, for a mixture or a hidden chain."""
        build = partial(self.components_class, Coordinates(self.parametrise(law)))
        return build(data) if data.half_widths is None else GroupedComponents(build, data)

    def components_by_part(
        self, law: Any, data: Data, build: Callable[[Specification, Any, Data], Components]
    ) -> Components:
        """Return the same, with `build` in place of `components` for each independent part."""
        return build(self, law, data)

    def notes(self, law: Any) -> list[str]:
        """Return what a reader of this fit should know, such as that it lies on a margin."""
        return []

    # Uncertainty.

    def deviance_factors(self, chart: Chart, data: Data) -> Real:
        """Return each number's mean deviance over that in a normal linear model of as many."""
        return 1.0

    def unidentified(self, law: Any) -> dict[int, tuple[float, float]]:
        """Return the whole range of each estimated number that the data leave open, by index."""
        return {}

    @property
    def has_profile(self) -> bool:
        """Whether the fit is a maximum of a likelihood that is cheap enough to profile."""
        return self.is_maximum

    def covariance(self, chart: Chart, data: Data) -> Real:
        """Return the covariance on the chart's axes, or None if only resampling gives it."""
        return chart.surface.covariance if self.is_maximum else None

    def most_freedoms(self, fitted: Parametrisation, size: float) -> Real:
        """Return a cap on the degrees of freedom of each number that only some rows inform."""
        return INF

    def influence(self, chart: Chart, data: Data) -> Callable[[Data], Real] | None:
        """Return a function that tells how far each of some rows moves the estimate on each axis.

        None stands for the rule at a maximum: the covariance times the row's scores.
        """
        return None

    def forks(self, chart: Chart, data: Data, axis: int, point: Real) -> Real:
        """Return starts, level with this point on `axis`, that may lead to a higher ridge."""
        return np.empty((0, len(point)))

    def is_rugged(self, data: Data) -> bool:
        """Tell whether the likelihood may have narrow tops, which owe their height to few rows."""
        return False

    def rivals(self, log_likelihood: Callable[[Real], Real], level: float) -> Sequence[Real]:
        """Return points above this log-likelihood that no profile's path may lead to."""
        return ()

    # Resampling. A family that can fit many samples at once overrides these.

    def cost(self, rows: int) -> int:
        """Return the work of one resample, as the size of one on the circle that takes as long."""
        return round((100_000 + 50 * rows) * max(len(self.windows) / 3.0, 1.0) ** 4)

    def refit(self, law: Any, sample: Data) -> Any:
        """Fit a sample that was drawn from this law."""
        return self.fit(sample)

    def aligned(self, refit: Parametrisation, fitted: Parametrisation) -> Real:
        """Return, of all the values that give a refit's law, those nearest to the fit's."""
        # Under other signs, the same names stand for other things.
        return refit.values if refit.choices == fitted.choices else NAN

    def refits(self, fitted: Parametrisation, samples: Data) -> Real:
        """Return the estimated values for each sample of a batch; NaN where there are none."""
        results = np.full((len(samples.values), len(fitted.values)), NAN)
        for result, sample in zip(results, samples.samples(), strict=True):
            with suppress(FitError):
                result[:] = self.aligned(self.parametrise(self.refit(fitted.law, sample)), fitted)
        return results

    @property
    def is_tested_as_fitted(self) -> bool:
        """Whether `refitted_residuals` treats exact data just as `fit` does."""
        return self.is_maximum

    def refitted_residuals(
        self, law: Any, data: Data, samples: Data, rng: np.random.Generator
    ) -> Iterator[Residuals]:
        """Yield the residuals of samples like `data`, whose fit is `law`, each under its own fit.

        Any estimator gives a valid test, if the data and the resamples share it. A sample with no
        estimate is left out.
        """
        for sample in samples.samples():
            with suppress(FitError):
                yield self.refit(law, sample)._residuals(sample, rng)


def spelled_out(args: Sequence[Any], options: dict[str, Any]) -> str:
    """Show the arguments of a fit in brackets, with families by name; nothing if there are none."""

    def show(value: Any) -> str:
        if isinstance(value, list | tuple):
            opening, closing = "[]" if isinstance(value, list) else "()"
            return opening + ", ".join(map(show, value)) + closing
        if (
            isinstance(value, dict)
            and any(map(np.ndim, value.values()))
            or hasattr(value, "columns")
        ):
            return " + ".join(map(str, getattr(value, "columns", value)))
        if isinstance(value, np.ndarray) and value.size > 9:
            return f"array of shape {value.shape}"
        return getattr(value, "name", None) or repr(value)

    shown = [*map(show, args), *(f"{key}={show(value)}" for key, value in options.items())]
    return f"({', '.join(shown)})" if shown else ""
