"""The denominator D of the d-variate copula, and means of 1/D over some of its angles.

Some angles are turned by half a turn, so that the strongest couplings all pull towards equality.
D is then its value there plus a quadratic form in the versines and sines of the angles, which
does not cancel as D nears zero.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...._core.blocks import BLOCK
from ...._core.elementwise import EPS, PI, TAU, Real
from ...._core.numerics.cubature import Level, Settled, integrate, settle, torus_levels
from ...._core.numerics.tangent import versine_sine
from ...circular import length_and_excess
from .couplings import Tree, floor

_TOLERANCE, _COARSE_TOLERANCE = 5e-10, 3e-4
# The most nodes for a single integral, and for each point of a marginal density.
_BUDGET, _POINT_BUDGET = 6e6, 2.0**17


def _quadratic(matrix: Real, versine: Real, sine: Real) -> Real:
    result = np.einsum("jn,jn->n", matrix @ versine, versine)
    result += np.einsum("jn,jn->n", matrix @ sine, sine)
    return result


class Denominator:
    """D for valid couplings, scaled so that c1 is 1.

    Attributes
    ----------
    turns
        For each angle, 0 or pi. Less these, the angles are *aligned*.
    base
        D where the aligned angles are equal.
    rounding
        A value of D below this cannot be told from zero.
    """

    def __init__(self, rho: Real) -> None:
        self.rho, self.rounding = rho, 4.0 * EPS * len(rho)
        self.turns = PI * (np.cos(Tree.strongest(rho).lowest_point(rho)) < 0.0)
        signs = np.cos(self.turns)
        self.pulls = -rho * np.outer(signs, signs)
        self.laplacian = np.diag(self.pulls.sum(axis=1)) - self.pulls
        base = 1.0 - float(self.pulls.sum())
        self.base = base if base > self.rounding else 0.0
        self._integrals: dict[tuple[int, ...], Integral] = {}

    @cached_property
    def floor(self) -> float:
        """A proven lower bound of D."""
        return floor(self.rho, 1.0)

    @property
    def lowest_when_aligned(self) -> bool:
        return self.base - self.floor <= 10.0 * self.rounding

    @cached_property
    def log_normaliser(self) -> Settled:
        """The log of the mean of 1/D. Fixing one angle does not change it."""
        return self.over_all_but((0,)).log_mean(np.zeros((1, 1)))

    def over_all_but(self, kept: tuple[int, ...]) -> Integral:
        if kept not in self._integrals:
            self._integrals[kept] = Integral(self, kept)
        return self._integrals[kept]


class Circle(NamedTuple):
    """D as one angle goes round: its least value, and the pull (x, y) towards it, of `size`."""

    low: Real
    size: Real
    x: Real
    y: Real

    def harmonic_mean(self) -> Real:
        return np.sqrt(self.low * (self.low + 4.0 * self.size))

    def cauchy(self) -> tuple[Real, Real, Real]:
        """Return the direction of that angle's Cauchy law, its xi, and 1 - xi**2."""
        root = self.harmonic_mean()
        scale = self.low + root + 2.0 * self.size
        return np.arctan2(self.y, self.x), 2.0 * self.size / scale, 2.0 * root / scale


class Integral:
    """Means over the angles that are not `kept`, whose values come as an array (kept, points).

    The most strongly coupled of them, `last`, is integrated exactly. The rule for the `outer`
    ones works on their lags along a spanning tree, so that a ridge of 1/D lies along an axis.
    """

    def __init__(self, denominator: Denominator, kept: tuple[int, ...]) -> None:
        self.denominator, self.kept = denominator, list(kept)
        sizes = abs(denominator.pulls)
        hidden = [j for j in np.argsort(sizes.sum(axis=1), kind="stable") if j not in kept]
        self.last, self.outer = (hidden[-1] if hidden else None), hidden[:-1]
        self._turns = (denominator.turns[self.kept[1:]] - denominator.turns[kept[0]])[:, None]
        self._among_kept = denominator.laplacian[np.ix_(self.kept[1:], self.kept[1:])]
        self._paths, self._slopes = np.empty((0, 0)), np.empty(0)
        if self.outer:
            through_last = np.outer(sizes[self.last], sizes[self.last])
            self._plant_tree(sizes + through_last / (sizes[self.last].sum() or 1.0))

    @np.errstate(all="ignore")
    def _plant_tree(self, sizes: Real) -> None:
        merged = np.eye(len(sizes))[[self.kept[0], *self.outer]]
        merged[0, self.kept] = 1.0
        graph = merged @ sizes @ merged.T
        np.fill_diagonal(graph, 0.0)
        paths = Tree.strongest(graph).paths
        cuts = np.einsum("je,jk,ke->e", paths, graph, 1.0 - paths)
        # 1/D has poles about sqrt(base/cut) from the real axis; this slope moves them furthest.
        self._paths, self._slopes = paths[1:], np.fmin(np.cbrt(self.denominator.base / cuts), 1.0)
        self._slopes = np.maximum(self._slopes, 1e-7)

    def origin(self, angles: Real) -> Real:
        """Return the first kept angle, aligned. All the others are measured from it."""
        return angles[0] - self.denominator.turns[self.kept[0]]

    def _features(self, angles: Real) -> tuple[Real, Real]:
        lags = angles[1:] - angles[0]
        lags -= self._turns
        return versine_sine(lags)

    def circles(self, angles: Real, nodes: Real = None) -> Circle:
        """Return D round the last angle, with a row for each point and a column for each node."""
        form, kept = self.denominator, self._features(angles)
        pulls = form.pulls[self.last]
        value = (form.base + _quadratic(self._among_kept, *kept))[:, None]
        x, y = ((pulls[self.kept[1:]] @ part)[:, None] for part in kept)
        x = pulls.sum() - x
        if self.outer:
            outer = versine_sine(self._paths @ nodes)
            value = value + _quadratic(form.laplacian[np.ix_(self.outer, self.outer)], *outer)
            x, y = x - pulls[self.outer] @ outer[0], y + pulls[self.outer] @ outer[1]
            if len(self.kept) > 1:
                across = 2.0 * form.laplacian[np.ix_(self.outer, self.kept[1:])]
                value += np.vstack([across @ part for part in kept]).T @ np.vstack(outer)
        size, excess = length_and_excess(x, y)
        value -= 2.0 * excess
        return Circle(abs(value), size, x, y)  # A zero of D can round to either side.

    def _by_rule(self, angles: Real, rule: Any) -> Real:
        def part(points: Real) -> Real:
            return integrate(rule, lambda nodes: 1.0 / self.circles(points, nodes).harmonic_mean())

        # Enough points at once to share the work on the nodes.
        step = max(16, 2 * BLOCK // rule.size)
        return np.concatenate(
            [part(angles[:, i : i + step]) for i in range(0, len(angles.T), step)]
        )

    def levels(self, budget: float = _BUDGET) -> Iterator[Level]:
        return torus_levels(self._slopes, budget)

    def log_mean(
        self, angles: Real, budget: float = _BUDGET, tolerance: float = _TOLERANCE
    ) -> Settled:
        """Refine the log of the mean of 1/D at a few points."""

        def estimate(rule: Any) -> Real:
            return np.log(self._by_rule(angles, rule))

        return settle(self.levels(budget), estimate, tolerance, _COARSE_TOLERANCE)

    @cached_property
    def level(self) -> Level:
        """One rule for all points, so that a marginal density is smooth."""
        probes = np.random.default_rng(0).uniform(0.0, TAU, (len(self.kept), 4))
        probes[:, 0] = self.denominator.turns[self.kept]
        return self.log_mean(probes, _POINT_BUDGET if self.outer else 12).level

    @property
    def cost(self) -> int:
        """The number of nodes that `mean` uses for each point."""
        return sum(rule.size for rule in self.level) if self.outer else 1

    @np.errstate(all="ignore")
    def mean(self, angles: Real) -> Real:
        """Return the mean of 1/D at each of many points."""
        if self.last is None:
            value = _quadratic(self._among_kept, *self._features(angles))
            value += self.denominator.base
            return 1.0 / abs(value)
        return sum(map(partial(self._by_rule, angles), self.level)) / len(self.level)

    def outer_angles(self, nodes: Real) -> Real:
        return self._paths @ nodes

    def expect(self, angles: Real, total: Callable[[Real, Circle, Real], Real]) -> Settled:
        """Average under 1/D at one point. ``total(outer angles, circles, masses)`` sums a block."""

        def estimate(rule: Any) -> Real:
            mass = weighted = 0.0
            for nodes, weights in rule.blocks():
                circles = Circle(*(part[0] for part in self.circles(angles, nodes)))
                masses = weights / circles.harmonic_mean()
                mass += masses.sum()
                weighted += total(self.outer_angles(nodes), circles, masses)
            return weighted / mass

        return settle(self.levels(), estimate, 10.0 * _TOLERANCE, 3.0 * _COARSE_TOLERANCE)
