"""Adaptive quadrature of many integrals at once, each over its own arc."""

from collections.abc import Callable

import numpy as np

from .blocks import BLOCK
from .elementwise import PI, TAU, Real
from .quadrature import gauss

_ORDER = 10
_MAX_HALVINGS = 50
# An integral that wants this many panels at once is resolving its integrand's rounding.
_MAX_PANELS = 200


def ladder(centre: float, width: float) -> Real:
    """Return angles on both sides of a peak, spaced so that no panel between them can miss it."""
    steps = width * 4.0 ** np.arange(max(0, int(np.log(PI / width) / np.log(4.0)) + 1))
    return centre + np.concatenate([-steps, [0.0], steps])


def integrate_arcs(
    integrand: Callable[[Real, Real], Real],
    start: Real,
    width: Real,
    landmarks: Real,
    tolerance: float = 1e-11,
) -> Real:
    """Integrate a positive ``integrand(angles, arcs)`` over each arc, to a relative tolerance.

    `arcs` holds the index of the arc that each angle belongs to. `landmarks` has a row for each
    arc, of the angles near which the integrand changes fast.
    """

    def on_panels(step: Real, left: Real, arcs: Real) -> Real:
        owners = np.broadcast_to(arcs, step.shape).ravel()
        return integrand((step + (left + start[arcs])).ravel(), owners).reshape(step.shape)

    count = len(start)
    cuts = np.minimum((landmarks - start[:, None]) % TAU, width[:, None])
    edges = np.sort(np.column_stack([np.zeros(count), cuts, width]))
    totals = np.zeros(count)
    group = BLOCK // _ORDER
    for first in range(0, count, group):
        arcs, place = np.nonzero(np.diff(edges[first : first + group]))
        arcs += first
        left, length = edges[arcs, place], edges[arcs, place + 1] - edges[arcs, place]
        whole = gauss(on_panels, length, _ORDER, left, arcs)
        for halving in range(_MAX_HALVINGS + 1):
            length, arcs = np.tile(0.5 * length, 2), np.tile(arcs, 2)
            left = np.concatenate([left, left + length[: left.size]])
            halves = gauss(on_panels, length, _ORDER, left, arcs)
            change = np.tile(abs(halves.reshape(2, -1).sum(axis=0) - whole), 2)
            rough = change > tolerance * (totals + np.bincount(arcs, halves, count))[arcs]
            rough &= (np.bincount(arcs, rough)[arcs] < _MAX_PANELS) & (halving < _MAX_HALVINGS)
            totals += np.bincount(arcs[~rough], halves[~rough], count)
            if not rough.any():
                break
            left, length, arcs, whole = left[rough], length[rough], arcs[rough], halves[rough]
    return totals
