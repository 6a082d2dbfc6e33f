"""Finishing a chain's fit that has met a joint constraint of a state's parameters.

As in a mixture, Newton's steps stall there. So each state takes its family's own weighted fit,
which moves along the constraint, and Newton's method is left the chain.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.elementwise import Real
from ..._core.parametrisation import Coordinates
from ..._core.specification import Specification
from .surface import ChainSurface

_MOST_STEPS, _LAST_GAIN = 100, 1e-5


def states_of(part: Specification, laws: Any) -> Real:
    """Return a row of working values for each state's law."""
    return np.array([Coordinates(part.parametrise(law)).top for law in laws])


def along_walls(part: Specification, surface: ChainSurface, point: Real) -> Real:
    """Return a point whose likelihood is at least that of this one."""
    (whole,) = np.isfinite(surface.data.values.sum(axis=1)).nonzero()
    rows, found = surface.data.rows(whole), surface.smoothed(point[None])
    for _ in range(_MOST_STEPS):
        laws = map(surface.kind.law, surface.states(point[None]))
        counts = found.responsibilities[0][:, whole]
        own = (replace(rows, weights=row).rows(row > 0.0) for row in counts)
        try:
            states = states_of(part, map(part.refit, laws, own, strict=True))
        except FitError:  # A state has too few rows to stand alone.
            break
        start = np.append(states, point[surface.split :])[None]
        tops, (height,) = surface.climb(start, _LAST_GAIN, holds_states=True)
        if not height > found.heights[0] + _LAST_GAIN:
            break
        point, found = tops[0], surface.smoothed(tops)
    return point
