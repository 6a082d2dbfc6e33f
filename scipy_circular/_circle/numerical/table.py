"""A density on [-pi, pi] as piecewise polynomials, with its integral and its quantiles."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from scipy.optimize import minimize_scalar

from ..._core.elementwise import EPS, PI, TAU, Real, remainder
from ..._core.numerics.interpolation import horner
from ..._core.numerics.panels import DEGREE, Panels, resolve
from ..._core.numerics.quadrature import unit_rule
from ..._core.numerics.roots import converge
from ..._core.numerics.tangent import cos_sin

MAX_ORDER = 100_000
# A density that cannot be integrated this well is refused.
_WORST_ERROR = 1e-9
_FIRST_PANELS = 32
_CELLS = 4096
_CELL_EDGES = np.arange(_CELLS + 1) * (TAU / _CELLS) - (PI + 1e-14)
# Each panel is cut into this many pieces, on which a polynomial of half the degree is as good.
_PIECES, _PIECE_DEGREE = 16, 7


@cache
def _piece_powers(mean: bool) -> Real:
    """Map a panel's series to powers on each piece: of the density, or of its mean so far."""
    economy = _economy()
    maps = np.zeros((DEGREE + 1, _PIECE_DEGREE + 1, _PIECES))
    for n, series in enumerate(np.eye(DEGREE + 1)):
        if mean:
            series = chebyshev.chebdiv(chebyshev.chebint(series, lbnd=-1), [1.0, 1.0])[0]
        centres = (2.0 * np.arange(_PIECES) + 1.0) / _PIECES - 1.0
        taylor = [
            chebyshev.chebval(centres, chebyshev.chebder(series, k, 1.0 / _PIECES))
            / math.factorial(k)
            for k in range(DEGREE + 1)
        ]
        maps[n] = (economy @ taylor)[::-1]
    return maps


def _economy() -> Real:
    """Map powers on [-1, 1] to the nearest powers of lower degree, in half the variable."""
    columns = [
        chebyshev.cheb2poly(chebyshev.poly2cheb(power)[: _PIECE_DEGREE + 1])
        for power in np.eye(DEGREE + 1)
    ]
    padded = [np.pad(column, (0, _PIECE_DEGREE + 1 - len(column))) for column in columns]
    return np.transpose(padded) * 2.0 ** np.arange(_PIECE_DEGREE + 1)[:, None]


class Table:
    """Normalised panels. All methods take flat arrays.

    Probability is counted from a cut at the lowest density, upwards and downwards, so that the
    tails on both sides of the cut keep their digits.
    """

    def __init__(self, panels: Panels) -> None:
        self.total = float(panels.masses.sum())
        self.edges, self.rough = panels.edges, panels.rough
        self.widths = np.diff(self.edges)
        self.masses = panels.masses / self.total
        series = panels.series / self.total
        self._powers, self._mean_powers = (
            (series @ _piece_powers(mean).swapaxes(0, 1)).reshape(_PIECE_DEGREE + 1, -1)
            for mean in (False, True)
        )
        # A hair short, so that a panel's end falls in its own last piece.
        self._pieces_per_radian = (_PIECES * (1.0 - 2.0 * EPS)) / self.widths
        self._cut = int(np.argmin(self.masses / self.widths))
        from_cut = np.roll(self.masses, -self._cut)
        self._rising = np.concatenate([[0.0], np.cumsum(from_cut)])
        self._falling = np.concatenate([[0.0], np.cumsum(from_cut[::-1])])
        self._below = np.roll(self._rising[:-1], self._cut)
        self._above = np.roll(self._falling[-2::-1], self._cut)
        # A binary search is slow, so most angles find their panel through a uniform cell.
        firsts = _CELL_EDGES.searchsorted(self.edges[1:-1])
        self._cell_panels = np.bincount(firsts, minlength=_CELLS + 1)[: _CELLS + 1].cumsum()
        self._next_edges = np.append(self.edges[1:-1], np.inf)
        self._moments: dict[float, complex] = {0.0: 1.0 + 0j}

    def _search(self, angles: Real) -> Real:
        return np.searchsorted(self.edges[1:-1], angles, side="right")

    def locate(self, angles: Real) -> tuple[Real, Real]:
        """Return each angle's panel, and its distance from that panel's start."""
        angles = angles.clip(-PI, PI)  # In some units, half a turn converts to a hair more.
        panel = self._cell_panels.take(
            ((angles + PI) * (_CELLS / TAU)).astype(np.intp), mode="clip"
        )
        (beyond,) = (angles >= self._next_edges.take(panel)).nonzero()
        panel[beyond] = self._search(angles[beyond])
        return panel, angles - self.edges.take(panel)

    def _read(self, powers: Real, panel: Real, offset: Real) -> Real:
        position = offset * self._pieces_per_radian.take(panel)
        start = np.trunc(position)
        position -= start
        position -= 0.5
        return horner(powers, panel * _PIECES + start.astype(np.intp), position)

    def density(self, panel: Real, offset: Real) -> Real:
        return self._read(self._powers, panel, offset)

    def _part(self, panel: Real, offset: Real) -> Real:
        return offset * self._read(self._mean_powers, panel, offset)

    def _tails(self, panel: Real, offset: Real) -> tuple[Real, Real]:
        part = self._part(panel, offset)
        rest = np.maximum(self.masses.take(panel) - part, 0.0)
        return self._below.take(panel) + part, self._above.take(panel) + rest

    def _from_cut(self, angles: Real, panel: Real) -> Real:
        return angles + TAU * (panel < self._cut)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        (first, offset), (last, end_offset) = self.locate(start), self.locate(end)
        below_start, above_start = self._tails(first, offset)
        below_end, above_end = self._tails(last, end_offset)
        cuts = np.rint((width - self._from_cut(end, last) + self._from_cut(start, first)) / TAU)
        mass = np.where(below_end < 0.5, below_end - below_start, above_start - above_end)
        mass = np.where(cuts > 0.0, above_start + below_end + (cuts - 1.0), mass + cuts)
        # The differences cancel for an arc that is short, or light beside what lies before it.
        light = (mass < 1e-4 * np.minimum(below_start, above_start)) & (width < PI)
        (short,) = (light | (width <= 0.01 * self.widths[first])).nonzero()
        if short.size:
            start, first = (np.broadcast_to(x, width.shape)[short] for x in (start, first))
            mass[short] = self._summed_arc(start, first, width[short])
        return mass.clip(0.0, 1.0)  # The sums can overstep by rounding.

    def _summed_arc(self, start: Real, panel: Real, width: Real) -> Real:
        """Add up an arc's parts: in its first panel, in whole panels, and in its last."""
        offset, head = start - self.edges[panel], np.minimum(width, self.edges[panel + 1] - start)
        nodes, weights = unit_rule(3)
        mass = np.where(
            head <= 0.01 * self.widths[panel],
            head * weights.dot(self.density(panel, offset + nodes[:, None] * head)),
            self._part(panel, offset + head) - self._part(panel, offset),
        )
        count = len(self.masses)
        following, rest = (panel + 1) % count, width - head
        last = self._search(remainder(self.edges[following] + rest))
        rest -= (self.edges[last] - self.edges[following]) % TAU
        bounds = np.column_stack([following, last + count * (last < following)]).ravel()
        whole = np.add.reduceat(np.tile(self.masses, 2), bounds)[::2] * (last != following)
        return mass + whole + self._part(last, rest.clip(0.0, self.widths[last]))

    def advance(self, start: Real, mass: Real) -> tuple[Real, Real]:
        """Return the end and the signed width of the arc from `start` that holds a signed mass."""
        first, offset = self.locate(start)
        below, above = self._tails(first, offset)
        signed = np.where(below < 0.5, below, -above)
        turns = np.rint(signed + mass)
        target = signed + (mass - turns)
        rising = target >= 0.0
        count = len(self.masses)
        rank = np.where(
            rising,
            np.searchsorted(self._rising[1:-1], target, side="right"),
            count - 1 - np.searchsorted(self._falling[1:-1], -target, side="left"),
        )
        panel = (rank + self._cut) % count
        part = np.where(
            rising, target - self._below[panel], self.masses[panel] + (target + self._above[panel])
        )
        end = self.edges[panel] + self._invert_part(panel, part)
        cuts = turns + (below >= 0.5) - ~rising
        return end, self._from_cut(end, panel) - self._from_cut(start, first) + TAU * cuts

    def _invert_part(self, panel: Real, part: Real) -> Real:
        widths = self.widths[panel]

        def step(offset: Real) -> tuple[Real, Real]:
            change = np.nan_to_num((part - self._part(panel, offset)) / self.density(panel, offset))
            moved = (offset + change).clip(0.0, widths)
            return moved, (moved - offset) / widths

        guess = np.nan_to_num(widths * part / self.masses[panel]).clip(0.0, widths)
        return converge(step, guess, 1e-8)

    def rule(self, breaks: Real = ()) -> tuple[Real, Real]:
        """Return nodes and weights for the mean of a function that is smooth between `breaks`."""
        edges = np.union1d(self.edges, breaks)
        panel, offset = self.locate(edges[:-1])
        nodes, weights = unit_rule(DEGREE + 1)
        steps = np.diff(edges)[:, None]
        densities = self.density(
            np.repeat(panel, len(nodes)), (offset[:, None] + steps * nodes).ravel()
        )
        return (edges[:-1, None] + steps * nodes).ravel(), (steps * weights).ravel() * densities

    @np.errstate(all="ignore")
    def mean_of(self, function: Callable[[Real], Real], breaks: Real = ()) -> Any:
        nodes, weights = self.rule(breaks)
        (present,) = weights.nonzero()
        return np.sum(weights[present] * function(nodes[present])).item()

    def trig_moment(self, order: float) -> complex:
        if order > MAX_ORDER:
            raise ValueError(f"a numerical law has moments up to order {MAX_ORDER}, not {order:g}")

        def wave(angles: Real) -> Real:
            cosine, sine = cos_sin(order * angles)
            return cosine + 1j * sine

        if order not in self._moments:
            self._moments[order] = self.mean_of(wave, np.linspace(-PI, PI, int(order) + 2))
        return self._moments[order]

    @np.errstate(all="ignore")
    def highest_point(self, pdf: Callable[[Real], Real]) -> float:
        """Return the mode of the exact density, from the best of many points in each panel."""
        angles = self.edges[:-1, None] + self.widths[:, None] * np.linspace(0.0, 1.0, 33)[:-1]
        angles = np.concatenate([[angles[-1, -1] - TAU], angles.ravel(), [PI]])
        best = 1 + int(np.argmax(pdf(angles[1:-1])))
        before, at, after = angles[best - 1 : best + 2].tolist()
        bounds, options = (before - at, after - at), {"xatol": 1e-9 * (after - before)}
        found = minimize_scalar(lambda t: -pdf(at + float(t)), bounds=bounds, options=options)
        return float(at + found.x if -found.fun > pdf(at) * (1.0 + 1e-15) else at)


@np.errstate(all="ignore")
def tabulate(
    density: Callable[[Real], Real],
    landmarks: Real,
    symmetric: bool,
    exact_mass: Callable[[Real, Real], Real] | None = None,
) -> Table:
    """Tabulate a normalised density. Only half of a symmetric one is computed."""
    breaks = np.union1d(PI * np.linspace(-1.0, 1.0, _FIRST_PANELS + 1), landmarks)
    if symmetric:
        panels = _mirrored(resolve(density, np.unique(abs(breaks)), exact_mass))
    else:
        panels = resolve(density, breaks, exact_mass)
    total = panels.masses.sum()
    if not abs(total - 1.0) <= _WORST_ERROR or panels.error > _WORST_ERROR:
        raise ValueError(
            f"the density integrates to {total:.12g} ± {panels.error:.1g} over a turn, and "
            f"must give 1 within {_WORST_ERROR:g}; check its normaliser, and put any "
            "singularity or very narrow peak at loc (for a wrapped law, at 0 on the line)"
        )
    return Table(panels)


def _mirrored(half: Panels) -> Panels:
    """Extend panels on [0, pi] to an even function's on [-pi, pi]."""
    reflected = half.series[::-1] * (-1.0) ** np.arange(half.series.shape[1])
    return Panels(
        np.concatenate([-half.edges[:0:-1], half.edges]),
        np.concatenate([reflected, half.series]),
        np.concatenate([half.masses[::-1], half.masses]),
        np.concatenate([half.rough[::-1], half.rough]),
        2.0 * half.error,
    )
