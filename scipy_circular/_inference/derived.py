"""The uncertainty of any function of a fitted law."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .._core.elementwise import Real
from .._core.records import Interval, plain_repr
from .model import Model

# In standard errors.
_STEP = 1e-3


class Derived(NamedTuple):
    """The `value` of a function of a fitted law, and its confidence `interval`."""

    value: np.float64
    interval: Interval

    def __repr__(self) -> str:
        return plain_repr(self)

    @property
    def low(self) -> np.float64:
        return self.interval.low

    @property
    def high(self) -> np.float64:
        return self.interval.high


def evaluated(function: Callable[[Any], Any], law: Any) -> Real:
    value = np.asarray(function(law))
    if value.dtype.kind not in "fiub":
        raise TypeError(f"the function must return real numbers, not {value!r}")
    return value.astype(float)


def by_information(
    model: Model, function: Callable[[Any], Any], covariance: Real, reach: float
) -> tuple[Real, Real]:
    """Return the ends by the delta method, `reach` standard errors out.

    The function is evaluated at each end, where it is furthest on the ellipsoid of the working
    values. So the interval stays in the function's range, and follows its curvature.
    """
    chart, value = model.chart(), evaluated(function, model.named(model.law))
    variances, axes = np.linalg.eigh(np.nan_to_num(covariance))
    steps = (axes * np.sqrt(variances.clip(min=0.0))).T

    def at(step: Real) -> Real:
        # A joint constraint may cut the ellipsoid short.
        for shrink in 0.9 ** np.arange(50):
            (values,) = chart.natural(chart.inside(chart.top + shrink * step)[None])
            try:
                law = model.fitted.law_at(values)
            except ValueError:
                continue
            return evaluated(function, model.named(law)).ravel()
        return value.ravel()

    slopes = np.array([at(_STEP * step) - at(-_STEP * step) for step in steps]) / (2.0 * _STEP)
    errors = np.linalg.norm(slopes, axis=0)
    ends = value.ravel() + reach * np.outer([-1.0, 1.0], errors)
    for i in np.flatnonzero(errors > 0.0):
        step = (reach / errors[i]) * slopes[:, i] @ steps
        for end, sign in zip(ends, (-1.0, 1.0), strict=True):
            # One that turns back, or jumps by a turn, keeps the straight end.
            if (
                0.0
                <= sign * ((found := at(sign * step)[i]) - value.item(i))
                < 4.0 * reach * errors[i]
            ):
                end[i] = found
    return ends[0].reshape(value.shape)[()], ends[1].reshape(value.shape)[()]


def by_refits(
    model: Model, function: Callable[[Any], Any], refits: Real, level: float
) -> tuple[Real, Real]:
    """Return the ends as percentiles over the bootstrap's laws."""
    laws = []
    for point in refits:
        with suppress(ValueError):  # Widening may carry a refit across a joint constraint.
            laws.append(model.fitted.law_at(point))
    values = [evaluated(function, model.named(law)) for law in laws]
    low, high = np.quantile(values, [0.5 - 0.5 * level, 0.5 + 0.5 * level], axis=0)
    return low, high
