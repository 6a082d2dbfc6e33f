"""Means over a whole record, of which the fitted law describes the part that is not calm."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import stdtrit

from .._core.data.dataset import Data
from .._core.elementwise import INF, Real
from .._core.records import Interval
from .derived import Derived
from .model import read_design, split_options


def _holds_calms(data: Data, lb: Any, ub: Any) -> Real:
    """Tell which boxes take in every direction, and a speed of 0."""
    lower, upper = np.broadcast_arrays(
        [-INF] * 2 if lb is None else np.asarray(lb), [INF] * 2 if ub is None else np.asarray(ub)
    )
    speed = data.windows.index(None)
    window: Any = data.windows[1 - speed]
    start, end = lower[..., 1 - speed], upper[..., 1 - speed]
    span = np.where(end == INF, window.high, end) - np.where(start == -INF, window.low, start)
    return (span >= window.period) & (lower[..., speed] <= 0.0) & (upper[..., speed] >= 0.0)


def _when_calm(data: Data, func: Callable[[Real], Real]) -> Real:
    points = np.transpose(
        [np.linspace(*w.ends, 37, endpoint=False) if w else np.zeros(37) for w in data.windows]
    )
    values = np.asarray(func(points), dtype=float)
    first = values[0] if values.ndim else values
    if not np.allclose(values, first, rtol=1e-12, atol=0.0):
        raise ValueError(
            "at a speed of 0 func depends on the direction, but a calm has none; give a sector "
            "as a box, or leave the calms out with derived(lambda law: law.expect(func))"
        )
    return first


def _margin_of_share(fit: Any, level: float) -> float:
    """Return half the width of the share's interval, which allows for spells of calm."""
    speeds, options = fit.data[:, fit._model.data.windows.index(None)], fit._arguments["options"]
    reading = split_options(options)[0] | {"weights": fit.weights, "nan_policy": "omit"}
    design = read_design(1.0 - np.sign(speeds), [None], False, None, 2, **reading)
    spread = design.spread(design.rows.values.T)
    error = spread.covariance.item() ** 0.5 / design.rows.size
    return float(stdtrit(spread.freedom, 0.5 + 0.5 * level) * error)


def with_calms(
    fit: Any, func: Callable[[Real], Real], lb: Any, ub: Any, conditional: bool, level: float
) -> Derived:
    """Return a mean with its interval. The law and the share of calms err independently."""
    data: Data = fit._model.data
    holds = _holds_calms(data, lb, ub)
    value = _when_calm(data, func) if holds.any() else 0.0

    def mean(law: Any, calm: float) -> Real:
        windy = (1.0 - calm) * law.expect(func, lb, ub)
        shape = holds.shape + (1,) * (np.ndim(windy) - holds.ndim)
        total = windy + calm * holds.reshape(shape) * value
        if not conditional:
            return total
        mass = (1.0 - calm) * law.expect(lambda _: 1.0, lb, ub) + calm * holds
        return total / mass.reshape(shape)

    found = fit.derived(lambda law: mean(law, data.calm), level)
    doubt = mean(fit.dist, data.calm + _margin_of_share(fit, level)) - found.value
    below, above = (np.hypot(end - found.value, doubt) for end in found.interval)
    return Derived(found.value, Interval(found.value - below, found.value + above))
