"""A family on the torus with the options of its fit settled."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.stats import FitError

from .._core.data.dataset import Data
from .._core.data.screening import unscreened
from .._core.elementwise import Real
from .._core.layout import Layout
from .._core.likelihood import scattered, shares
from .._core.parameters import Parameter
from .._core.parametrisation import Chart
from .._core.specification import Residuals, Specification, spelled_out
from . import godambe
from .rosenblatt import dithered, folded

# The most points that stand for the cells, in a fit that does not climb on their probabilities.
_IMPUTED = 10_000
_MAX_IMPUTATIONS = 50
_MAX_PROFILED_DIM = 3


class TorusSpecification(Specification):
    """The family's own `fit` serves for exact rows, and starts the climb for rounded ones.

    Attributes
    ----------
    options
        All the arguments of that `fit` by name, but for the data.
    """

    def __init__(self, family: Any, dim: int, *args: Any, **options: Any) -> None:
        signature = inspect.signature(family.fit)
        names = list(signature.parameters)[1:]
        try:
            signature.bind(None, *args, **options)
        except TypeError as error:
            raise TypeError(f"{family.name}.fit: {error}; it takes {names}") from None
        self.family, self.title = family, repr(family) + spelled_out(args, options)
        self.options = dict(zip(names, args, strict=False)) | options
        self.windows = (family._window,) * getattr(family._frozen, "dim", max(dim, 2))
        self.is_copula = family._is_copula
        self.method = str(options.get("method") or "MLE").upper()
        self.is_maximum = self.method == "MLE" and len(self.windows) <= _MAX_PROFILED_DIM

    def estimated(self, law: Any) -> Sequence[Parameter]:
        return self.family._estimated(law, **self.options)

    def fit_exact(self, data: Data, **changes: Any) -> Any:
        with unscreened():
            return self.family(*self.family.fit(data, **self.options | changes))

    def fit(self, data: Data) -> Any:
        if data.spoiled:
            raise ValueError(
                "data hold NaN, which a law on the torus cannot take as a parameter; pass "
                "nan_policy='omit' to leave those rows out"
            )
        if data.half_widths is None:
            return self.fit_exact(data)
        return self._fit_cells(data) if self.is_maximum else self._fit_by_imputing(data)

    def _fit_cells(self, data: Data) -> Any:
        """Maximise the grouped likelihood."""
        # Ties can raise a spike in the plain likelihood, or leave it with no maximum.
        starts = [self.fit_exact(dithered(data, np.random.default_rng(0)))]
        likelihood = starts[0]._likelihood(data)
        likelihood.refine(starts[0])
        with suppress(FitError):
            plain = self.fit_exact(data.exact(data.values, data.weights))
            likelihood.refine(plain)
            starts.append(plain)
        return self.climb(likelihood, max(starts, key=likelihood.total))

    def _fit_by_imputing(self, data: Data) -> Any:
        """Refit to points in the cells, weighted by the last fit, until it settles."""
        count = 2 ** int(np.log2(np.clip(_IMPUTED / len(data.values), 4, 128)))
        points = scattered(data.values, data.steps, count)
        rows = points.reshape(-1, data.dim)
        # No support is known yet, so the first fit stays within the data's range.
        ends = np.c_[data.values.min(axis=0), data.values.max(axis=0)]
        law = self.fit_exact(data.exact(folded(rows, data, ends), np.tile(data.counts, count)))
        weights = shares(law, points) * data.counts
        for _ in range(_MAX_IMPUTATIONS):
            counted = weights.ravel() > 0.0
            law = self.fit_exact(data.exact(rows[counted], weights.ravel()[counted]))
            before, weights = weights, shares(law, points) * data.counts
            if abs(weights - before).sum() < 0.01 * data.size**0.5:
                break
        return law

    def covariance(self, chart: Chart, data: Data) -> Real:
        if self.is_maximum or self.method == "MM":
            return super().covariance(chart, data)
        return godambe.covariance(self, chart, data)

    def influence(self, chart: Chart, data: Data) -> Callable[[Data], Real] | None:
        if self.is_maximum or self.method == "MM":
            return None
        return godambe.influence(self, chart, data)

    def objectives(self, layout: Layout, numbers: list[float], rows: Real) -> dict[str, Real]:
        """Return what the fit maximises at each row, by the part of the law that is fitted to it.

        The key "" is for the law's log density, which may leave out a constant.
        """
        return {"": layout.rebuilt(numbers).logpdf(rows)}

    def information_point(self, chart: Chart, size: float) -> Real:
        """Return the working values at which a sample's information is best taken."""
        return chart.top

    def refitted_residuals(
        self, law: Any, data: Data, samples: Data, rng: np.random.Generator
    ) -> Iterator[Residuals]:
        for sample in samples.samples():
            with suppress(FitError):
                exact = dithered(sample, rng, law._supports())
                yield self.fit_exact(exact, **self.quick_options)._residuals(exact, rng)

    @property
    def quick_options(self) -> dict[str, Any]:
        """Options for a fit that is good enough for a test."""
        return {}


class FixedLaw(TorusSpecification):
    """A frozen law, which has nothing to estimate."""

    def __init__(self, law: Any, *args: Any, **options: Any) -> None:
        if args or options:
            raise ValueError(
                f"the frozen law {law!r} takes no options of fit; pass its family to estimate its "
                "parameters"
            )
        self.law, self.title, self.windows = law, repr(law), law._windows()

    def estimated(self, law: Any) -> Sequence[Parameter]:
        return ()

    def fit_exact(self, data: Data, **changes: Any) -> Any:
        return self.law

    def _fit_cells(self, data: Data) -> Any:
        return self.law
