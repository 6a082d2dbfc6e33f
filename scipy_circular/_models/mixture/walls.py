"""Finishing a fit that has met a joint constraint of a component's parameters.

Newton's steps know only each parameter's own bounds, and stall there. A family's own weighted fit
moves along its constraint, so plain EM steps reach the top.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.line import likelihood_of
from ..._core.specification import Specification
from .surface import mix

_MOST_STEPS, _LAST_GAIN = 100, 1e-6


def along_walls(
    parts: Sequence[Specification], laws: list[Any], weights: Real, data: Data, pull: float
) -> tuple[list[Any], Real]:
    """Return components and weights whose likelihood is at least that of these."""
    best, height = (laws, weights), -INF
    for _ in range(_MOST_STEPS):
        terms = np.array([likelihood_of(law, data).terms(law) for law in laws])
        _, (responsibilities,), (logs,) = mix(terms[None], np.log(weights)[None])
        if pull:
            logs += pull * (terms.sum(axis=0) + np.log(weights).sum())
        if not (total := logs @ data.counts) > height + _LAST_GAIN:
            break
        best, height, counts = (laws, weights), total, (responsibilities + pull) * data.counts
        own = (replace(data, weights=row).rows(row > 0.0) for row in counts)
        try:
            laws = [part.refit(*rest) for part, *rest in zip(parts, laws, own, strict=True)]
        except FitError:  # A component has too few rows to stand alone.
            break
        weights = counts.sum(axis=1) / counts.sum()
    return best
