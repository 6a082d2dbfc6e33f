"""Fourier sums over scattered angles, exact to rounding, in time linear in their number.

Each angle is a node of a regular grid plus a small offset. Expanding in powers of the offset
leaves one FFT for each power.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import fft, special

from ..._core.elementwise import TAU, Real
from ..._core.numerics.interpolation import horner

# With 8 nodes for each order, no phase is off by more than pi/8, whose 14th term is below 1e-16.
_NODES_PER_ORDER, _TERMS = 8, 14
_ROWS_AT_ONCE = 512
_FACTORIALS = special.factorial(np.arange(_TERMS))[:, None]


def kernel_orders(kappa: float) -> int:
    """Return how many of a von Mises kernel's moments are above rounding."""
    return math.ceil(9.0 * math.sqrt(kappa)) + 12


def kernel_moments(orders: Real, kappa: Real) -> Real:
    return special.ive(orders, kappa) / special.i0e(kappa)


def _nodes(angles: Real, size: int) -> tuple[Real, Real]:
    position = angles * (size / TAU)
    nearest = np.rint(position)
    return nearest.astype(np.intp) & (size - 1), position - nearest


def _expansion(count: int) -> tuple[int, Real]:
    """Return the grid's size, and the coefficient of each power of the offset for each order."""
    size = 1 << (_NODES_PER_ORDER * count - 1).bit_length()
    powers = np.vander(np.arange(count) * (1j * TAU / size), _TERMS, increasing=True)
    return size, powers.T / _FACTORIALS


def sample_moments(angles: Real, weights: Real, count: int) -> Real:
    """Return the weighted sum of exp(i p angle), for p from 0 to count - 1."""
    size, expansion = _expansion(count)
    nodes, offsets = _nodes(angles, size)
    binned, terms = np.empty((_TERMS, size)), np.array(weights)
    for row in binned:
        row[:] = np.bincount(nodes, terms, size)
        terms *= offsets
    return (fft.rfft(binned)[:, :count].conj() * expansion).sum(axis=0)


def cross_moments(
    angles: Real, weights: Real, count: int, partners: Callable[[Real], Real]
) -> Real:
    """Return the same sums, times each column of ``partners(rows)``, given the rows' indices."""
    size, expansion = _expansion(count)
    nodes, offsets = _nodes(angles, size)
    order = np.argsort(nodes)
    cuts = np.union1d(
        np.flatnonzero(np.diff(nodes[order])) + 1, range(0, len(order), _ROWS_AT_ONCE)
    )
    binned = np.zeros((_TERMS, size, partners(order[:1]).shape[1]))
    for rows in np.split(order, cuts[1:]):
        powers = np.vander(offsets[rows], _TERMS, increasing=True).T * weights[rows]
        binned[:, nodes[rows[0]]] += powers @ partners(rows)
    terms = zip(binned, expansion, strict=True)
    return sum(fft.rfft(sums, axis=0)[:count].conj() * row[:, None] for sums, row in terms)


class Series:
    """The density that has the given trigonometric moments, with absolute accuracy only."""

    def __init__(self, moments: Real) -> None:
        self._size, expansion = _expansion(len(moments))
        self._powers = fft.irfft((moments.conj() * expansion)[::-1], self._size)
        self._powers *= self._size / TAU
        self.peak = float(self._powers[-1].max())

    def __call__(self, angles: Real) -> Real:
        return horner(self._powers, *_nodes(angles, self._size))
