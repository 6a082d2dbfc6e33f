"""A tree whose edges are pair copulas, and the smaller trees that it implies."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...._core.window import FROM_ZERO
from ...circular import rotated
from ..wehrly_johnson import WehrlyJohnson


class Link(NamedTuple):
    """`pair` is the law of the parent's angle and the child's: child = q * parent + lag."""

    parent: int
    child: int
    pair: WehrlyJohnson


def _chained(first: WehrlyJohnson, second: WehrlyJohnson) -> WehrlyJohnson:
    """Return the law of the ends of a path of two edges. Cauchy lags add in closed form."""
    lag = rotated(first._lag, second.q, 0.0).on(*second._lag.support()) + second._lag
    return WehrlyJohnson(FROM_ZERO, lag, first.q * second.q)


class Graph:
    """The nodes are the components. Each pair is the law of its edge's ends, in their order."""

    def __init__(self, edges: Sequence[Sequence[int]], pairs: Sequence[WehrlyJohnson]) -> None:
        self.neighbours: list[list[int]] = [[] for _ in range(len(edges) + 1)]
        self._pairs: dict[tuple[int, int], WehrlyJohnson] = {}
        for (j, k), pair in zip(edges, pairs, strict=True):
            self.neighbours[j].append(k)
            self.neighbours[k].append(j)
            self._pairs[j, k] = pair

    def pair(self, parent: int, child: int) -> WehrlyJohnson:
        if (parent, child) not in self._pairs:
            self._pairs[parent, child] = self._pairs[child, parent]._marginal((1, 0))
        return self._pairs[parent, child]

    def walk(self, root: int, stops: Collection[int] = ()) -> Iterator[tuple[int, int]]:
        """Yield parents with their children, depth first, going no further than the `stops`."""
        seen, stack = {root}, [(root, k) for k in self.neighbours[root]]
        while stack:
            parent, child = stack.pop()
            if child not in seen:
                seen.add(child)
                yield parent, child
                if child not in stops:
                    stack += [(child, k) for k in self.neighbours[child]]

    def skeleton(self, root: int, kept: Collection[int], stops: Collection[int] = ()) -> list[Link]:
        """Return the links that join some nodes to the root, each parent before its children.

        The other nodes are integrated out, but for those where three paths or more meet.
        """
        steps = list(self.walk(root, stops))
        branches = dict.fromkeys((root, *(child for _, child in steps)), 0)
        for parent, child in reversed(steps):
            branches[parent] += child in kept or branches[child] > 0
        links: list[Link] = []
        passing: dict[int, Link] = {}
        for parent, child in steps:
            if child in kept or branches[child]:
                link = Link(parent, child, self.pair(parent, child))
                if before := passing.pop(parent, None):
                    link = Link(before.parent, child, _chained(before.pair, link.pair))
                if child in kept or branches[child] > 1:
                    links.append(link)
                else:
                    passing[child] = link
        return links
