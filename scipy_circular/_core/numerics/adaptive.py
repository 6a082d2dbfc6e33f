"""Adaptive quadrature of many integrals at once, each over its own arc."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial import legendre

from ..blocks import BLOCK
from ..elementwise import PI, TAU, Real, any_true
from .quadrature import unit_rule

_ORDER = 15
_MAX_HALVINGS = 50
# An integral that wants this many panels at once is resolving its integrand's rounding.
_MAX_PANELS = 200


def ladder(centre: float, width: float) -> Real:
    """Return angles on both sides of a peak, spaced so that no panel between them can miss it."""
    steps = width * 4.0 ** np.arange(max(0, int(np.log(PI / width) / np.log(4.0)) + 1))
    return centre + np.concatenate([-steps, [0.0], steps])


@cache
def _kronrod_rule() -> tuple[Real, Real]:
    """Return nodes on [0, 1], and columns of weights for the integral and for Gauss's error."""
    points, masses = unit_rule(2 * _ORDER)
    basis = legendre.legvander(2.0 * points - 1.0, _ORDER + 1)
    # The added nodes are the zeros of the polynomial that is orthogonal under Legendre's as weight.
    products = (basis[:, :-1].T * (masses * basis[:, _ORDER])) @ basis
    added = legendre.legroots(np.append(np.linalg.solve(products[:, :-1], -products[:, -1]), 1.0))
    nodes, coarse = unit_rule(_ORDER)
    nodes = np.append(nodes, 0.5 + 0.5 * added.real)
    fine = np.linalg.inv(legendre.legvander(2.0 * nodes - 1.0, 2 * _ORDER))[0]
    return nodes, np.column_stack([fine, fine - np.pad(coarse, (0, _ORDER + 1))])


def _on_panels(
    integrand: Callable[[Real, Real], Real], left: Real, length: Real, arcs: Real
) -> Real:
    """Return a row for each panel, of its integral and that integral's error."""
    nodes, weights = _kronrod_rule()
    found, step = np.empty((arcs.size, 2)), BLOCK // (2 * nodes.size)
    for first in range(0, arcs.size, step):
        part = slice(first, first + step)
        steps = length[part, None] * nodes + left[part, None]
        values = integrand(steps.ravel(), arcs[part].repeat(nodes.size))
        found[part] = values.reshape(steps.shape).dot(weights)
    return found * length[:, None]


def integrate_arcs(
    integrand: Callable[[Real, Real], Real], width: Real, landmarks: Real, tolerance: float = 1e-11
) -> Real:
    """Integrate a positive ``integrand(steps, arcs)`` over each arc, to a relative tolerance.

    `steps` are measured from an arc's start, so that a tiny width keeps its digits, and `arcs`
    holds the index of the arc that each belongs to. `landmarks` has a row for each arc, of the
    steps, in any turn, near which the integrand changes fast. A float `width` gives a float.
    """
    widths = np.array(width).reshape(-1, 1)
    count = len(widths)
    edges = np.zeros((count, landmarks.shape[-1] + 2))
    edges[:, 1:-1], edges[:, -1] = landmarks % TAU, TAU
    edges = np.minimum(edges, widths)
    edges.sort()
    lengths = edges[:, 1:] - edges[:, :-1]
    arcs, _ = panels = lengths.nonzero()
    left, length, settled = edges[panels], lengths[panels], np.zeros(count)
    for _ in range(_MAX_HALVINGS):
        values, errors = _on_panels(integrand, left, length, arcs).T
        totals = settled + np.bincount(arcs, values, count)
        rough = abs(errors) > tolerance * totals[arcs]
        if not any_true(rough):
            break
        rough &= np.bincount(arcs, rough)[arcs] < _MAX_PANELS
        settled += np.bincount(arcs[~rough], values[~rough], count)
        left, length, arcs = left[rough].repeat(2), length[rough].repeat(2), arcs[rough].repeat(2)
        length *= 0.5
        left[1::2] += length[1::2]
    return totals.item() if type(width) is float else totals
