"""The expectation of a user's function, by adaptive quadrature."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.integrate import IntegrationWarning, quad

from .._core.elementwise import INF, PI, TAU, exp
from .law import Law
from .rotated import Rotated

_MAX_TURNS = 1000
# A function is searched for jumps at least this finely: every quarter degree, or minute of a day.
_SCAN_STEP = TAU / 1440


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
    logs = [log for piece in pieces for x in piece if (log := law.logpdf(x)) < INF]
    log_unit = min(max(*logs, -1e300), 0.0) if conditional else 0.0

    def density(angle: float) -> Any:
        return exp(law.logpdf(angle) - log_unit)

    def value(origin: float, angle: float) -> Any:
        x = origin + window.from_radians(angle)
        return x if func is None else func(x)

    def integrand(angle: float, origin: float) -> Any:
        return value(origin, angle) * density(angle)

    options = dict(options)
    named = [] if (given := options.pop("points", None)) is None else list(given)
    total, mass, seen = 0.0, 0.0, False
    for n, edges in zip(turns, pieces, strict=True):
        origin, (start, *points, end) = loc + n * window.period, edges
        points += [window.centred(float(x) - loc) for x in named]
        for a, b in pairwise(edges) if func is not None and start < end else ():
            jumps, nonzero = _scan(partial(value, origin), a, b)
            points, seen = points + jumps, seen or nonzero
        settings = {"points": points, "limit": 200 + 2 * len(points), "epsrel": 1e-11}
        chosen = {**settings, "epsabs": 1e-12, **options}
        total += quad(integrand, start, end, (origin,), **chosen)[0]
        if conditional:
            mass += quad(density, start, end, **settings, epsabs=0.0)[0]
    if func is not None and low < high and total == 0.0 and not seen:
        warnings.warn(
            f"func is 0 wherever it was tried, at steps of {window.from_radians(_SCAN_STEP):.2g} "
            "or less, so the integral is unsure; name the ends of any narrower feature in points=, "
            "or use prob(a, b) for the probability of an arc",
            IntegrationWarning,
            stacklevel=3,
        )
    return (np.asarray(total) / (mass if conditional else 1.0))[()]


def _scan(function: Callable[[float], Any], start: float, end: float) -> tuple[list[float], bool]:
    """Return points at a function's jumps and narrow bumps, and whether it is ever other than 0.

    Quadrature adapts only to what its first nodes see, and they miss an indicator of a short arc.
    """
    count = 32 + int((end - start) / _SCAN_STEP)
    # Off the ends and the middle, where a function is likeliest to be undefined.
    angles = (start + (end - start) * np.linspace(1e-9, 1.0 - 1.7e-9, count)).tolist()
    values = np.array([function(angle) for angle in angles], dtype=complex).reshape(count)
    with np.errstate(all="ignore"):
        kinks = abs(np.diff(values, 3))
        usual = np.sort(sliding_window_view(np.pad(kinks, 15, "reflect"), 31))[:, 3]
        sudden = kinks > 30.0 * usual + 1e-11 * abs(values[1:-2])
        (cells,) = ((np.convolve(sudden, [1, 1, 1]) > 0) & (np.diff(values) != 0.0)).nonzero()
    return [_steepest(function, angles[i], angles[i + 1]) for i in cells], bool(values.any())


def _steepest(function: Callable[[float], Any], a: float, b: float) -> float:
    """Close in on a jump by bisection, until the function proves to be continuous."""
    at_a, at_b = complex(function(a)), complex(function(b))
    rise = abs(at_b - at_a)
    for _ in range(34):
        middle = 0.5 * (a + b)
        at_middle = complex(function(middle))
        if abs(at_middle - at_a) > abs(at_b - at_middle):
            b, at_b = middle, at_middle
        else:
            a, at_a = middle, at_middle
        if abs(at_b - at_a) < 1e-3 * rise:
            break
    return 0.5 * (a + b)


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
