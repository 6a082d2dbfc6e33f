"""The highest point of a density that has no formula for it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize

from ..elementwise import Real

_CLIMBS = 16
_STEP = 1e-6
_MAX_SIMPLEX = 4


@np.errstate(all="ignore")
def highest_point(
    log_density: Callable[[Real], Real], candidates: Real, bounds: Any = None
) -> Real:
    """Climb from the highest candidates. Points are rows, with a spread of about 1."""
    dim = candidates.shape[1]
    stencil = _STEP * np.vstack([np.zeros(dim), np.eye(dim), -np.eye(dim)])
    low, high = (-np.inf, np.inf) if bounds is None else np.transpose(bounds)

    def depth(point: Real) -> tuple[float, Real]:
        points = (point + stencil).clip(low, high)
        depths = np.nan_to_num(-log_density(points), nan=1e3, posinf=1e3, neginf=-1e3)
        spans = (points[1 : dim + 1] - points[dim + 1 :]).diagonal()
        return depths[0], (depths[1 : dim + 1] - depths[dim + 1 :]) / spans

    starts = candidates[np.argsort(-log_density(candidates))[:_CLIMBS]]
    options = {"ftol": 1e-15, "gtol": 1e-9}
    climbs = [
        minimize(depth, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        for start in starts
    ]
    top = min(climbs, key=lambda climb: climb.fun).x
    # Along a nearly level ridge, differences are too noisy to follow, but a simplex still can.
    if dim <= _MAX_SIMPLEX:
        simplex = top + 0.5 * np.eye(dim + 1, dim, -1)
        options = {"initial_simplex": simplex.clip(low, high), "xatol": 1e-7, "fatol": 1e-15}
        top = minimize(
            lambda point: depth(point)[0], top, method="Nelder-Mead", bounds=bounds, options=options
        ).x
    return top
