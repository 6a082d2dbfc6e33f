"""What estimates, intervals and tests need to know about a family fitted to data."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import CensoredData

from .._core.checks import real_array
from .._core.elementwise import INF, Real
from .._core.numerics.profile import Surface
from .._core.scales import Scale
from .tests.distances import Statistic


def private_copy(values: Any) -> Any:
    """Copy as floats, with NaN for what is masked."""
    if values is None or isinstance(values, CensoredData):
        return values
    return real_array(values, "data").astype(float)


class Model:
    """A family fitted to data. Its estimated numbers are laid out flat, in `values`.

    Attributes
    ----------
    labels, values
        A name and an estimate for each number that was not fixed.
    size
        The number of observations; weights are counts.
    free_count
        How many of the numbers vary independently.
    spoiled
        Whether the data hold a NaN that the policy propagates.
    is_maximum
        Whether the estimate maximises `log_likelihood`, and that is cheap enough to profile.
    polar
        Whether the two numbers are a concentration and a direction that is lost with it.
    """

    title: str
    params: Any
    dist: Any
    periods: tuple[float, ...]
    labels: list[str]
    values: Real
    weights: Real
    size: float
    free_count: int
    spoiled = False
    is_maximum = True
    polar = False
    # The most resamples in one task; fewer where each is costly, so that workers share them.
    batch = 500
    default_resamples = 999

    @property
    def scales(self) -> Sequence[Scale]:
        raise NotImplementedError

    @property
    def terms(self) -> int:
        """How many densities one log-likelihood takes."""
        raise NotImplementedError

    @property
    def cost(self) -> int:
        """The work of one resample, as the size of a sample on the circle that takes as long."""
        return round(self.size)

    def exact_columns(self) -> list[Real]:
        """Return each component's values, or none if they are censored or rounded."""
        raise NotImplementedError

    def log_likelihood(self, points: Real) -> Real:
        """Return the log-likelihood for each row of values; -inf where they are invalid."""
        raise NotImplementedError

    def arrange(self, values: Real, fixed: float | None = None) -> Any:
        """Lay flat values out as `params`. Fixed parameters keep their values, or take `fixed`."""
        raise NotImplementedError

    def refits(self, rng: np.random.Generator, count: int) -> Real:
        """Return `values` for samples from the fitted law; NaN where there are none."""
        raise NotImplementedError

    def discrepancy(self, statistic: Statistic) -> float:
        """Return how far the data lie from their fit."""
        raise NotImplementedError

    def null_discrepancies(
        self, statistic: Statistic, rng: np.random.Generator, count: int
    ) -> Real:
        """Do the same for samples from the fitted law, each against its own fit."""
        raise NotImplementedError

    @property
    def resolution(self) -> Any:
        """The step to which the data were rounded, or None."""
        raise NotImplementedError

    @property
    def lost_with(self) -> dict[int, list[int]]:
        """For a concentration, the directions and signs that are unknown if it may be zero."""
        return {0: [1]} if self.polar else {}

    def rivals(self, level: float) -> Real:
        """Return rows of values above this log-likelihood that no profile's path may lead to."""
        return np.empty((0, len(self.values)))

    def steer(self, axis: int, point: Real) -> Real:
        """Return working values from which a climb with `axis` held reaches the highest top."""
        return point

    def axes_with(self, index: int) -> list[int]:
        """Return `free_count` of the numbers, `index` among them, that determine the rest."""
        return list(range(len(self.values)))

    def complete(self, points: Real, axes: list[int]) -> None:
        """Fill in the numbers that those at `axes` determine."""

    @np.errstate(all="ignore")
    def chart(self, index: int = 0) -> "Chart":
        axes = self.axes_with(index)
        if (key := tuple(axes)) not in self._charts:
            self._charts[key] = Chart(self, axes)
        return self._charts[key]

    @cached_property
    def _charts(self) -> dict[tuple[int, ...], "Chart"]:
        return {}

    @cached_property
    @np.errstate(all="ignore")
    def loglik(self) -> float:
        return float(self.log_likelihood(self.values[None])[0])

    def working_covariance(self) -> Real:
        """Return the covariance on the axes of ``chart()``, or None if only resampling gives it."""
        return self.chart().surface.covariance if self.is_maximum else None

    def check_size(self) -> None:
        if self.weights is not None and self.size < max(self.free_count, 1):
            raise ValueError(
                f"weights count observations, and these add up to {self.size:g}, too few for "
                f"{self.free_count} parameters; scale them to add up to the size of the sample"
            )


class Chart:
    """The log-likelihood as a function of some of a model's numbers, on their working scales."""

    def __init__(self, model: Model, axes: list[int]) -> None:
        self.model = model
        self.axes = axes
        self.scales = [model.scales[i] for i in axes]
        top = [s.working(model.values[i]) for i, s in zip(axes, self.scales, strict=True)]
        self.top = np.array(top, dtype=float)

    @cached_property
    @np.errstate(all="ignore")
    def surface(self) -> Surface:
        return Surface(self._height, self.top, self.scales)

    def inside(self, points: Real) -> Real:
        return points.clip([s.low for s in self.scales], [s.high for s in self.scales])

    def natural(self, points: Real) -> Real:
        values = np.empty((len(points), len(self.model.values)))
        for axis, scale, column in zip(self.axes, self.scales, points.T, strict=True):
            values[:, axis] = scale.natural(column)
        self.model.complete(values, self.axes)
        return values

    def _height(self, points: Real) -> Real:
        heights = self.model.log_likelihood(self.natural(points))
        return np.where(heights < INF, heights, -INF)
