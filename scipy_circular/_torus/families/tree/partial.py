"""The law of some angles of a tree copula, given others, with the rest integrated out."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...._circle.families.uniform import circuniform
from ...._core.elementwise import INF, TAU, Real, log
from ...._core.numerics.mode import highest_point
from ...._core.window import FROM_ZERO
from ...base import rv_torus_frozen
from ...numerical.circles import Circles
from .graph import Graph, Link
from .messages import Belief, arc, grid_size, log_integral, observed, whole_turn

_VALUES_AT_ONCE = 2**17
_MODE_DRAWS = 500


def _impossible(given: Mapping[int, Real]) -> ValueError:
    return ValueError(
        f"the tree has no density at {dict(given)} radians, so nothing can be conditioned on "
        "that; give values that it can take"
    )


def one_angle(graph: Graph, node: int, given: Mapping[int, Real]) -> Any:
    """Return the law of one node. The given angles are floats, or arrays of one shape."""
    links = graph.skeleton(node, given, given)
    if not links:
        return circuniform()
    if len(links) == 1:
        return links[0].pair._conditional({1: given[links[0].child]})
    near = {child: given[child] for _, child, _ in links if child in given}
    shape = np.broadcast_shapes(*map(np.shape, near.values()))
    belief = Belief(links, {j: np.ravel(x) if np.ndim(x) else x for j, x in near.items()})
    circles = Circles(belief, {1: np.arange(np.prod(shape), dtype=float)})
    if not np.all(abs(circles.log_totals) < INF):
        raise _impossible(near)
    return circles.frozen("conditional(tree_copula)", shape)


def box(
    graph: Graph, sides: Mapping[int, tuple[float, float]], given: Mapping[int, float]
) -> float:
    """Return the log of the density at the given angles, integrated over a box of others."""
    bounded = {j: side for j, side in sides.items() if side[1] < TAU}
    nodes = dict.fromkeys([*given, *bounded])
    links = graph.skeleton(next(iter(nodes)), nodes)
    if not links:
        return float(log(next(iter(bounded.values()))[1] / TAU if bounded else 1.0 / TAU))
    if len(links) == 1 and not given:
        return float(log(links[0].pair._box(*zip(*bounded.values(), strict=True))))
    size = grid_size(links)
    sites = {j: arc(*side, size) for j, side in bounded.items()}
    return float(log_integral(links, sites | {j: observed(x) for j, x in given.items()}, size)[0])


def each_box(start: Sequence[Real], width: Sequence[Real], one: Any) -> Real:
    """Apply a function of a list of (start, width) to each box."""
    columns = np.array(np.broadcast_arrays(*start, *width))
    boxes = columns.reshape(2, len(start), -1).T.tolist()
    return np.exp(list(map(one, boxes))).reshape(columns.shape[1:])[()]


class PartOfTree(rv_torus_frozen):
    """`kept` and the keys of `given` are components of the `whole` copula."""

    _name = "tree_copula"
    _home = _window = FROM_ZERO
    _box_limit = 10_000

    def __init__(self, whole: Any, kept: Sequence[int], given: Mapping[int, float]) -> None:
        self._whole, self._kept, self._given = whole, tuple(kept), dict(given)
        self._graph: Graph = whole._graph
        self.dim, self._is_copula = len(kept), not given
        if given and not self._log_evidence > -INF:
            raise _impossible(given)

    def __repr__(self) -> str:
        given = f" given {list(self._given)}" if self._given else ""
        return f"<components {list(self._kept)} of a tree_copula{given}, in {self._window!r}>"

    def _joining(self, nodes: Sequence[int]) -> tuple[list[Link], int]:
        """Return the skeleton of these nodes, and the grid for those in it that are not given."""
        links = self._graph.skeleton(nodes[0], set(nodes))
        hidden = {link.child for link in links} - set(nodes)
        return links, grid_size([link for link in links if hidden & {*link[:2]}])

    @cached_property
    def _log_evidence(self) -> float:
        """The log density of the given angles."""
        if len(self._given) < 2:
            return -log(TAU) if self._given else 0.0
        links, size = self._joining(list(self._given))
        return float(log_integral(links, self._given_sites, size)[0])

    @property
    def _given_sites(self) -> dict[int, Any]:
        return {j: observed(x) for j, x in self._given.items()}

    @cached_property
    def _skeleton(self) -> tuple[list[Link], int]:
        return self._joining([*self._given, *self._kept])

    def _log_density(self, *columns: Real) -> Real:
        (links, size), rows = self._skeleton, np.reshape(columns, (self.dim, -1))
        found = []
        for block in np.array_split(rows, -(-rows.shape[1] // (1 + _VALUES_AT_ONCE // size)), 1):
            sites = dict(zip(self._kept, map(observed, block), strict=True))
            found.append(log_integral(links, sites | self._given_sites, size))
        return np.concatenate(found).reshape(np.shape(columns[0]))[()] - self._log_evidence

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        if not self._given:
            columns = self._whole._draw(rng, count)
            return [columns[j] for j in self._kept]
        known: dict[int, Real] = dict(self._given)
        for _, child, _ in self._skeleton[0]:
            if child not in known:
                known[child] = one_angle(self._graph, child, known).ppf(rng.random(count))
        return [known[j] for j in self._kept]

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        def one(sides: Any) -> float:
            by_node = dict(zip(self._kept, sides, strict=True))
            return box(self._graph, by_node, self._given) - self._log_evidence

        return each_box(start, width, one)

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return self._whole._part([self._kept[j] for j in kept], self._given)

    def _conditional(self, given: dict[int, Real]) -> Any:
        free = [node for j, node in enumerate(self._kept) if j not in given]
        return self._whole._part(free, self._given | {self._kept[j]: x for j, x in given.items()})

    def _moment(self, orders: tuple[int, ...]) -> complex:
        waves = {node: p for node, p in zip(self._kept, orders, strict=True) if p}
        if not (self._given and waves):
            every = tuple(waves.get(node, 0) for node in range(self._whole.dim))
            return complex(self._whole._moment(every))
        links, _ = self._joining([*self._given, *waves])
        size = grid_size(links) + 2 * sum(map(abs, orders))
        sites = {node: whole_turn(size, p) for node, p in waves.items()} | self._given_sites
        return complex(np.exp(log_integral(links, sites, size)[0] - self._log_evidence))

    def _mode(self) -> Sequence[float]:
        draws = np.transpose(self._draw(np.random.default_rng(0), _MODE_DRAWS))
        top = highest_point(lambda rows: self._log_density(*rows.T), draws)
        if self._given:
            return list(top)
        senses = self._whole._senses[list(self._kept)]
        return list(top - senses * senses[0] * top[0])

    def _entropy(self) -> float:
        if self._given:
            return super()._entropy()
        # A copula looks the same from every value of its first angle.
        return float(log(TAU) + self._conditional({0: 0.0}).entropy())
