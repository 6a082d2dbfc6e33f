"""Integrals over a tree's angles, by passing messages from the leaves to the root.

A message is the log of a function of the parent's angle, with a row for each observation. Over a
whole turn the trapezoid rule converges geometrically, and a message is a circular convolution.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, ndimage
from scipy.linalg import circulant
from scipy.special import roots_legendre

from ...._core.elementwise import INF, TAU, Real
from .graph import Link

MAX_GRID, MAX_DENSE, MAX_VALUES = 2**19, 6000, 40_000_000
# Fourier coefficients below the first do not count. A law with a kink or a jump never gets there,
# and is refused if they are still above the second.
_NEGLIGIBLE, _TOLERABLE = 1e-12, 1e-4
# The FFT's rounding is relative to a kernel's peak, so it would swamp lighter tails than this.
_LIGHT_TAIL = 1e-8
_AT_ONCE = 2**18
# A spline of a message has 10 digits on a grid so much finer than its integrals need.
_FOR_SPLINES, _SPLINE_ORDER = 4, 5


class Site(NamedTuple):
    """Where a node's angle may lie: points on the last axis, and the logs of their weights."""

    points: Real
    log_weights: Real = 0.0
    is_whole: bool = False


def observed(angles: Real) -> Site:
    return Site(np.reshape(angles, (-1, 1)))


def whole_turn(size: int, order: int = 0) -> Site:
    """Return the trapezoid rule for exp(i order angle) times a function."""
    grid = np.arange(size)[None] * (TAU / size)
    return Site(grid, math.log(TAU / size) + (1j * order * grid if order else 0.0 * grid), True)


_gauss_rule = lru_cache(maxsize=64)(roots_legendre)


def arc(start: float, width: float, size: int) -> Site:
    """Return Gauss's rule on an arc, as accurate as the trapezoid rule of this size on a turn."""
    nodes, weights = _gauss_rule(_dense(16 * math.ceil(size * width / 64.0 + 1.0)))
    return Site(start + 0.5 * width * (nodes[None] + 1.0), np.log(0.5 * width * weights[None]))


def _dense(count: int) -> int:
    if count > MAX_DENSE:
        raise ValueError(
            f"a binding law is too sharp to integrate with {MAX_DENSE} nodes an angle; count "
            "draws from rvs instead"
        )
    return count


@lru_cache(maxsize=4096)
def _bandwidth(lag: Any) -> int:
    """Return the order beyond which a law's Fourier coefficients are negligible."""
    for size in 2 ** np.arange(7, MAX_GRID.bit_length() - 1, 2):
        grid = lag.mode() + (np.arange(size) + 0.5) * (TAU / size)
        sizes = abs(fft.rfft(lag.pdf(grid))) * (TAU / size)
        error = max(sizes[3 * size // 8 :].max(), 1e-3 * abs(sizes[0] - 1.0))
        if error < _NEGLIGIBLE:
            return int(np.flatnonzero(sizes >= _NEGLIGIBLE)[-1]) + 1
    if not error < _TOLERABLE:
        raise ValueError(
            f"{lag!r} is too sharp to integrate on {size:,} points; count draws from rvs instead"
        )
    return int(size) // 2


def grid_size(links: Sequence[Link]) -> int:
    """Return a size that resolves the product of the binding laws that meet at any node."""
    squares: dict[int, float] = defaultdict(float)
    for parent, child, pair in links:
        square = _bandwidth(pair._lag) ** 2
        squares[parent] += square
        squares[child] += square
    return 16 * int(fft.next_fast_len(int(max(squares.values(), default=0) ** 0.5) // 16 + 2))


def _scaled(logs: Real) -> tuple[Real, Real]:
    """Return exp(logs) over its largest on the last axis, and the log of that."""
    top = logs.real.max(axis=-1, keepdims=True)
    top = np.where(top > -INF, top, 0.0)
    return np.exp(logs - top), top


def _log_sum(logs: Real) -> Real:
    values, top = _scaled(logs)
    return np.log(values.sum(axis=-1)) + top[..., 0]


def _convolved(link: Link, grid: Real, belief: Real) -> Real:
    kernel, (values, top) = link.pair._lag.pdf(-grid), _scaled(belief)
    if kernel.min() < _LIGHT_TAIL * kernel.max():
        _dense(grid.size)
        sums = values @ circulant(kernel).T
    elif np.iscomplexobj(values):
        sums = fft.ifft(fft.fft(values) * fft.fft(kernel))
    else:
        sums = fft.irfft(fft.rfft(values) * fft.rfft(kernel), grid.size)
    return np.log(sums[:, link.pair.q * np.arange(grid.size)]) + top


def _distinct(observations: Real) -> tuple[Real, Real]:
    values, rows = np.unique(observations.ravel(), return_inverse=True)
    return values[:, None], rows


def _log_kernel(link: Link, parents: Real, children: Real) -> Real:
    """Return the binding's log density, by row, by the parent's point and by the child's."""
    rows: Any = slice(None)
    # Rounded angles repeat, and each would cost a whole turn of densities.
    if len(parents) == 1 < len(children):
        children, rows = _distinct(children)
    elif len(children) == 1 < len(parents):
        parents, rows = _distinct(parents)
    return link.pair._lag.logpdf(children[:, None] - link.pair.q * parents[..., None])[rows]


def _message(link: Link, parent: Site, child: Site, belief: Real) -> Real:
    if parent.is_whole and child.is_whole:
        return _convolved(link, child.points[0], belief)
    pieces = min(1 + parent.points.size * child.points.size // _AT_ONCE, parent.points.shape[1])
    found = []
    for points in np.array_split(parent.points, pieces, axis=1):
        logs = _log_kernel(link, points, child.points) + belief[:, None]
        found.append(_log_sum(logs) if logs.shape[-1] > 1 else logs[..., 0])
    return np.hstack(found)


@np.errstate(all="ignore")
def _to_root(links: Sequence[Link], sites: Mapping[int, Site]) -> Real:
    """Return the sum of the messages that reach the first parent."""
    inboxes: dict[int, Real] = defaultdict(lambda: np.zeros((1, 1)))
    for link in reversed(links):
        child = sites[link.child]
        belief = inboxes.pop(link.child, np.zeros((1, 1))) + child.log_weights
        message = _message(link, sites[link.parent], child, belief)
        inboxes[link.parent] = inboxes[link.parent] + message
    (total,) = inboxes.values()
    return total


def _filled(links: Sequence[Link], sites: Mapping[int, Site], size: int) -> dict[int, Site]:
    whole = whole_turn(size)
    return {node: sites.get(node, whole) for link in links for node in link[:2]}


@np.errstate(all="ignore")
def log_integral(links: Sequence[Link], sites: Mapping[int, Site], size: int) -> Real:
    """Integrate the density over the sites, and over a whole turn where there is none."""
    sites = _filled(links, sites, size)
    return _log_sum(_to_root(links, sites) + sites[links[0].parent].log_weights) - math.log(TAU)


class Belief:
    """The log density of the root given the leaves, up to a constant, for each row of them.

    Observed neighbours count exactly. The messages of the others are interpolated.
    """

    @np.errstate(all="ignore")
    def __init__(self, links: Sequence[Link], given: Mapping[int, Real]) -> None:
        direct = [link.parent == links[0].parent and link.child in given for link in links]
        pairs = list(zip(links, direct, strict=True))
        self.neighbours = [(link.pair, given[link.child]) for link, near in pairs if near]
        self.spline = None
        if rest := [link for link, near in pairs if not near]:
            size = _FOR_SPLINES * grid_size(rest)
            sites = {
                link.child: observed(given[link.child]) for link in rest if link.child in given
            }
            if (rows := max(site.points.size for site in sites.values())) * size > MAX_VALUES:
                raise ValueError(
                    f"with unobserved angles on the way, this conditional is limited to "
                    f"{MAX_VALUES // size:,} given points, not {rows:,}; take them in parts"
                )
            logs = _to_root(rest, _filled(rest, sites, size))
            # Below this floor the density has underflowed, and a spline must not see infinities.
            logs = np.maximum(logs - logs.max(axis=1, keepdims=True), -750.0)
            spline = ndimage.spline_filter1d(logs, _SPLINE_ORDER, mode="grid-wrap")
            self.spline = np.pad(spline, [(0, 0), (_SPLINE_ORDER, _SPLINE_ORDER)], "wrap")

    def __call__(self, angles: Real, rows: Real) -> Real:
        rows, logs = rows.astype(np.intp), np.zeros(angles.shape)
        for pair, values in self.neighbours:
            logs += pair._log_density(angles, values[rows] if np.ndim(values) else values)
        if self.spline is not None:
            count, width = self.spline.shape
            places = angles % TAU * ((width - 2 * _SPLINE_ORDER) / TAU)
            places += _SPLINE_ORDER + width * rows * (count > 1)
            logs += ndimage.map_coordinates(
                self.spline.ravel(), [places], order=_SPLINE_ORDER, prefilter=False, cval=np.nan
            )
        return logs
