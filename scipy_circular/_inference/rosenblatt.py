"""The conditional transform, under which a law on the torus becomes uniform."""

import itertools
from typing import Any

import numpy as np

from .._core.elementwise import Real
from .._torus.joint.law import Joint
from .._torus.joint.margin import Margin
from .tests.distances import Statistic


def _in_sequence(law: Any, rows: Real) -> list[Real]:
    """Return the cdf of each angle given the earlier ones, and their sums and differences.

    Each is measured from its own mean direction. From the window's start, its origin would move
    with the given angles in a way that depends on where zero is.
    """
    laws = [law.marginal(0)] + [
        law.marginal(range(j + 1)).conditional(dict(enumerate(rows.T[:j])))
        for j in range(1, law.dim)
    ]
    turns = [one.cdf(x) - one.cdf(one.mean()) for one, x in zip(laws, rows.T, strict=True)]
    pairs = itertools.combinations(turns, 2)
    return turns + [u + sign * v for u, v in pairs for sign in (1.0, -1.0)]


def _given_the_rest(law: Any, rows: Real) -> list[Real]:
    """Do likewise for a copula whose marginals have no closed form, with the full conditionals.

    These are not independent of each other, so each is paired with the given angles instead.
    """
    plain = rows.T / law._window.period
    turns = list(plain)
    for j in range(1, law.dim):
        given = law.conditional({k: x for k, x in enumerate(rows.T) if k != j})
        lags = given.cdf(rows[:, j]) - given.cdf(rows.T[:j])
        turns += [*lags, *(lags + 2.0 * plain[:j])]
    return turns


def uniform_turns(law: Any, rows: Real) -> Real:
    """Return functions of the rows, each of which is uniform on [0, 1) if the law is true."""
    if isinstance(law, Joint):
        law, rows = law._angles, np.transpose(list(map(Margin.angle, law._margins, rows.T)))
    turns = np.array((_given_the_rest if law.dim > 3 else _in_sequence)(law, rows))
    return turns - np.floor(turns)


def discrepancy(statistic: Statistic, law: Any, rows: Real) -> float:
    levels = np.sort(uniform_turns(law, rows), axis=1)
    return float(statistic(levels, levels, np.full(len(rows), 1.0 / len(rows)), len(rows)).sum())
