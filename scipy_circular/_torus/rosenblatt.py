"""The conditional transform, under which a law on the torus becomes uniform."""

import itertools
from typing import Any

import numpy as np

from .._core.data.dataset import Data
from .._core.elementwise import Real
from .._core.specification import Residuals

# A sample of counts is spread over about so many points, or a few for each cell.
_POINTS, _POINTS_A_CELL = 4000, 4


def folded(rows: Real, data: Data, supports: Any) -> Real:
    """Reflect values on the line that lie beyond the ends of their supports."""
    rows = rows.copy()
    for j, (low, high) in enumerate(supports):
        if data.windows[j] is None:
            column = np.maximum(rows[:, j], 2.0 * low - rows[:, j])
            rows[:, j] = np.minimum(column, 2.0 * high - column)
    return rows


def dithered(data: Data, rng: np.random.Generator, supports: Any = ()) -> Data:
    """Share each cell's count among random points of the cell, at most one an observation."""
    if data.half_widths is None:
        return data
    most = max(_POINTS * data.counts.max() / data.size, _POINTS_A_CELL)
    points = np.ceil(np.minimum(data.counts, most)).astype(np.intp)
    rows = np.repeat(data.values, points, axis=0)
    rows += rng.uniform(-0.5, 0.5, rows.shape) * data.steps
    return data.exact(folded(rows, data, supports), np.repeat(data.counts / points, points))


def turn_of(law: Any, x: Real) -> Real:
    """Return the cdf of one component; an angle's from its mean direction."""
    if not hasattr(law, "wrap"):
        return law.cdf(x)
    return law.cdf(law.wrap(x)) - law.cdf(law.wrap(law.mean()))


def in_sequence(law: Any, rows: Real) -> list[Real]:
    """Return the cdf of each angle given the earlier ones, and their sums and differences.

    Each is measured from its own mean direction. From the window's start, its origin would move
    with the given angles in a way that depends on where zero is.
    """
    laws = [law.marginal(0)] + [
        law.marginal(range(j + 1)).conditional(dict(enumerate(rows.T[:j])))
        for j in range(1, law.dim)
    ]
    turns = list(map(turn_of, laws, rows.T, strict=True))
    pairs = itertools.combinations(turns, 2)
    return turns + [u + sign * v for u, v in pairs for sign in (1.0, -1.0)]


def given_the_rest(law: Any, rows: Real) -> list[Real]:
    """Do likewise for a copula whose marginals have no closed form, with the full conditionals.

    These are not independent of each other, so each is paired with the given angles instead.
    """
    plain = rows.T / law._window.period
    turns = list(plain)
    for j in range(1, law.dim):
        given = law.conditional({k: x for k, x in enumerate(rows.T) if k != j})
        lags = given.cdf(given.wrap(rows[:, j])) - given.cdf(given.wrap(rows.T[:j]))
        turns += [*lags, *(lags + 2.0 * plain[:j])]
    return turns


def residuals(law: Any, data: Data, rng: np.random.Generator) -> Residuals:
    data = dithered(data, rng, law._supports())
    turns = np.array(law._uniform_turns(data.values))
    turns -= np.floor(turns)
    order = turns.argsort(axis=1)
    turns = np.take_along_axis(turns, order, axis=1)[None]
    return Residuals(turns, turns, (data.counts / data.size)[order][None])
