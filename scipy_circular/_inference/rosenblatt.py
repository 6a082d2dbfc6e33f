"""The conditional transform, under which a law on the torus becomes uniform."""

import itertools
from typing import Any

import numpy as np

from .._core.elementwise import Real
from .model import Statistic


def conditional_turns(law: Any, rows: Real) -> list[Real]:
    """Return the cdf of each component given the earlier ones.

    Each is measured from its own mean direction. From the window's start, its origin would move
    with the given angles in a way that depends on where zero is.
    """
    laws = [law.marginal(0)] + [
        law.marginal(range(j + 1)).conditional(dict(enumerate(rows.T[:j])))
        for j in range(1, law.dim)
    ]
    return [one.cdf(x) - one.cdf(one.mean()) for one, x in zip(laws, rows.T, strict=True)]


def discrepancy(statistic: Statistic, law: Any, rows: Real) -> float:
    """Sum a statistic over the transformed angles, and over their sums and differences.

    The last two show dependence that the law has missed.
    """
    turns = conditional_turns(law, rows)
    mixed = [u + sign * v for u, v in itertools.combinations(turns, 2) for sign in (1.0, -1.0)]
    levels = np.array(turns + mixed)
    levels -= np.floor(levels)
    levels.sort(axis=1)
    return float(statistic(levels, levels, np.full(len(rows), 1.0 / len(rows)), len(rows)).sum())
