"""The expectation of a user's function, by adaptive quadrature."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import quad

from .._core.elementwise import INF, PI, TAU
from .placed import Placed

_MAX_TURNS = 1000


def expectation(
    placed: Placed,
    func: Callable[[float], Any] | None,
    lb: float | None,
    ub: float | None,
    conditional: bool,
    options: dict[str, Any],
) -> Any:
    """Integrate func times the periodic density from lb to ub, by default on the centred turn."""
    law, loc, window = placed.law, placed.loc, placed.window
    # An infinite bound is no bound, as it is for a law on the line.
    low = -PI if lb is None or lb == -INF else window.to_radians(float(lb) - loc)
    high = PI if ub is None or ub == INF else window.to_radians(float(ub) - loc)
    sign, (low, high) = math.copysign(1.0, high - low), sorted((low, high))
    if not high - low <= _MAX_TURNS * TAU:
        raise ValueError(f"lb={lb} and ub={ub} must be numbers at most {_MAX_TURNS} turns apart")

    total, mass = 0.0, 0.0
    # Dividing by the range's highest density keeps a conditional mean finite in the far tails.
    nearest = min(max(TAU * round(0.5 * (low + high) / TAU), low), high)
    log_unit = law.logpdf(nearest) if conditional else 0.0
    for turn in range(round(low / TAU), round(high / TAU) + 1):
        mode = loc + turn * window.period
        start, end = max(low - turn * TAU, -PI), min(high - turn * TAU, PI)

        def density(angle: float) -> float:
            return math.exp(law.logpdf(angle) - log_unit)

        def integrand(angle: float, mode: float = mode) -> Any:
            x = mode + window.from_radians(angle)
            return (x if func is None else func(x)) * density(angle)

        points = _break_points(start, end, min(law.spread, 1.0))
        settings = {"points": points, "limit": 100 + 2 * len(points), "epsrel": 1e-11}
        total += quad(integrand, start, end, **{**settings, "epsabs": 1e-12, **options})[0]
        if conditional:
            mass += quad(density, start, end, **settings, epsabs=0.0)[0]
    return (np.asarray(total) / mass if conditional else sign * np.asarray(total))[()]


def _break_points(start: float, end: float, spread: float) -> list[float]:
    """Space points geometrically about the densest angle, so that no narrow peak is missed."""
    densest = min(max(0.0, start), end)
    step = max(spread * spread / (spread + abs(densest)), 1e3 * math.ulp(densest))
    points = [densest]
    while step < PI:
        points += [densest - step, densest + step]
        step *= 4.0
    return sorted(point for point in points if start < point < end)
