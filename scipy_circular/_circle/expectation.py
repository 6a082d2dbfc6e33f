"""The expectation of a user's function, by adaptive quadrature."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import quad

from .._core.elementwise import INF, PI, TAU, exp
from .law import Law
from .rotated import Rotated

_MAX_TURNS = 1000


def expectation(
    rotated: Rotated,
    func: Callable[[float], Any] | None,
    lb: float | None,
    ub: float | None,
    conditional: bool,
    options: dict[str, Any],
) -> Any:
    """Integrate func times the periodic density from lb to ub, by default on the centred turn."""
    law, loc, window = rotated.law, rotated.loc, rotated.window
    # An infinite bound is no bound, as it is for a law on the line.
    low = law.centre() - PI if lb is None or lb == -INF else window.to_radians(float(lb) - loc)
    high = law.centre() + PI if ub is None or ub == INF else window.to_radians(float(ub) - loc)
    if (lb in (None, -INF)) != (ub in (None, INF)) and not -1e-9 < high - low < TAU + 1e-9:
        ends = [loc + window.from_radians(law.centre() + side) for side in (-PI, PI)]
        raise ValueError(
            f"with lb={lb} and ub={ub}, the bound lies outside the turn centred on the mean "
            f"direction, from {ends[0]:g} to {ends[1]:g}; give both ends of the arc"
        )
    if high < low:
        high = low + (high - low) % TAU if lb is not None and ub is not None else low
    if not high - low <= _MAX_TURNS * TAU:
        raise ValueError(f"lb={lb} and ub={ub} must be numbers at most {_MAX_TURNS} turns apart")

    turns = range(round(low / TAU), round(high / TAU) + 1)
    pieces = [_break_points(law, max(low - n * TAU, -PI), min(high - n * TAU, PI)) for n in turns]
    # Dividing by the range's highest density keeps a conditional mean finite in the far tails.
    logs = [value for piece in pieces for x in piece if (value := law.logpdf(x)) < INF]
    log_unit = min(max(*logs, -1e300), 0.0) if conditional else 0.0

    def density(angle: float) -> Any:
        return exp(law.logpdf(angle) - log_unit)

    def integrand(angle: float, origin: float) -> Any:
        x = origin + window.from_radians(angle)
        return (x if func is None else func(x)) * density(angle)

    total, mass = 0.0, 0.0
    for n, (start, *points, end) in zip(turns, pieces, strict=True):
        settings = {"points": points, "limit": 200 + 2 * len(points), "epsrel": 1e-11}
        origin = loc + n * window.period
        chosen = {**settings, "epsabs": 1e-12, **options}
        total += quad(integrand, start, end, (origin,), **chosen)[0]
        if conditional:
            mass += quad(density, start, end, **settings, epsabs=0.0)[0]
    return (np.asarray(total) / (mass if conditional else 1.0))[()]


def _break_points(law: Law, start: float, end: float) -> list[float]:
    """Return the ends, and between them points that let no narrow peak be missed."""
    points = set(law.landmarks().tolist())
    # Past the mode, the density is highest at the nearer end, and falls much faster than there.
    nearest, spread = min(max(0.0, start), end), min(law.spread, 1.0)
    step = max(spread * spread / (spread + abs(nearest)), 1e3 * math.ulp(nearest))
    while step < 1.0:
        points |= {nearest - step, nearest + step}
        step *= 4.0
    return [start, *sorted(point for point in points if start < point < end), max(start, end)]
