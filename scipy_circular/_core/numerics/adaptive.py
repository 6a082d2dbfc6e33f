"""Adaptive quadrature of many integrals at once, each over its own arc."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..elementwise import PI, TAU, Real
from .panels import log_integrals

_ARCS_AT_ONCE = 256


def ladder(centre: float, width: float) -> Real:
    """Return angles on both sides of a peak, spaced so that no panel between them can miss it."""
    steps = width * 4.0 ** np.arange(max(0, int(np.log(PI / width) / np.log(4.0)) + 1))
    return centre + np.concatenate([-steps, [0.0], steps])


def integrate_arcs(
    integrand: Callable[[Real, Real], Real], width: Real, landmarks: Real, tolerance: float = 1e-11
) -> Real:
    """Integrate a positive ``integrand(steps, arcs)`` over each arc, to a relative tolerance.

    `steps` are measured from an arc's start, so that a tiny width keeps its digits, and `arcs`
    holds the index of the arc that each belongs to. `landmarks` has a row for each arc, of the
    steps, in any turn, near which the integrand changes fast. A float `width` gives a float.
    """
    widths = np.array(width).reshape(-1, 1)
    marks = np.minimum(landmarks.reshape(len(widths), -1) % TAU, widths)
    breaks, logs = np.sort(np.hstack([0.0 * widths, marks, widths])), np.empty(len(widths))

    def log_integrand(first: int, arcs: Real, steps: Real) -> Real:
        return np.log(integrand(steps, first + arcs))

    for first in range(0, len(widths), _ARCS_AT_ONCE):
        part = slice(first, first + _ARCS_AT_ONCE)
        logs[part] = log_integrals(partial(log_integrand, first), breaks[part], tolerance)
    return np.exp(logs).item() if type(width) is float else np.exp(logs)
