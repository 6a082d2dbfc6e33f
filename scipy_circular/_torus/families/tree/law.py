"""The tree copula, in which each angle is its neighbour's, or its mirror image, plus a lag."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...._circle.base import rv_circular
from ...._circle.families.cauchy import circcauchy
from ...._circle.from_scipy import from_scipy
from ...._core.checks import real_array
from ...._core.data.dataset import Data, DataLike, count_columns
from ...._core.elementwise import NAN, TAU, Real
from ...._core.hints import AnyLaw, Integers, NanPolicy, OptionalArray
from ...._core.likelihood import Likelihood
from ...._core.parameters import Parameter, choice
from ...._core.window import FROM_ZERO, Window
from ...base import rv_torus_frozen
from ...correlation import lacks_direction
from ...family import rv_torus
from ...fitting import Rows, read_rows
from ..wehrly_johnson import WehrlyJohnson, wehrly_johnson_copula
from .chow_liu import best_tree, fit_pair
from .graph import Graph
from .partial import PartOfTree, box, each_box, one_angle
from .specification import TreeLikelihood, TreeSpecification


def _checked_edges(edges: ArrayLike, dim: int | None = None) -> Real:
    ends = real_array(edges, "edges")
    count = len(ends) if ends.ndim and dim is None else (dim or 2) - 1
    if count and ends.shape == (count, 2) and np.isin(ends, range(count + 1)).all():
        whole = ends.astype(int)
        if len(list(Graph(whole.tolist(), [None] * count).walk(0))) == count:  # type: ignore[list-item]
            return whole
    raise ValueError(
        f"edges must be {max(count, 1)} pairs of indices that join the angles 0 to {max(count, 1)} "
        f"with no cycle, such as [(0, 1), (1, 2)], not {ends.tolist()}"
    )


class TreeCopula(rv_torus_frozen):
    """A frozen `tree_copula`."""

    _name = "tree_copula"
    _parameters = ("edges", "pairs")
    _home = FROM_ZERO
    _is_copula = True
    _box_limit = 10_000

    def __init__(self, window: Window, edges: ArrayLike, pairs: Sequence[Any]) -> None:
        self._window, self._edges = window, _checked_edges(edges).tolist()
        self.dim = len(self._edges) + 1
        if not (isinstance(pairs, Sequence) and len(pairs) == len(self._edges)):
            raise ValueError(f"pairs must be a list of {len(self._edges)}, one an edge: {pairs!r}")
        for pair in pairs:
            if not isinstance(pair, WehrlyJohnson):
                raise ValueError(
                    "each pair must be a frozen law such as "
                    f"wehrly_johnson_copula(circcauchy(0.8), q=-1), not {pair!r}"
                )
        self._pairs = tuple(pairs)
        self._graph = Graph(self._edges, self._pairs)

    @property
    def edges(self) -> Integers:
        """The two ends of each edge, with shape (dim - 1, 2)."""
        return np.array(self._edges)

    @property
    def pairs(self) -> tuple[AnyLaw, ...]:
        """For each edge, the Wehrly-Johnson copula of its ends."""
        return self._pairs

    @cached_property
    def _steps(self) -> list[tuple[int, int, int, int]]:
        """From the root 0 outwards: a parent, its child, their edge, and the sign of its lag."""
        forwards = {(j, k): index for index, (j, k) in enumerate(self._edges)}
        steps = []
        for parent, child in self._graph.walk(0):
            is_forwards = (parent, child) in forwards
            index = forwards[(parent, child) if is_forwards else (child, parent)]
            steps.append((parent, child, index, 1 if is_forwards else -self._pairs[index].q))
        return steps

    def _outwards(self, root: Real, lags: Sequence[Real]) -> list[Real]:
        """Return all the angles, given the root's and each edge's lag."""
        angles = [root] * self.dim
        for parent, child, index, sign in self._steps:
            lag = lags[index] if sign > 0 else -lags[index]
            angles[child] = (
                lag + angles[parent] if self._pairs[index].q > 0 else lag - angles[parent]
            )
        return angles

    @cached_property
    def _senses(self) -> Real:
        """How each angle turns with the first."""
        return np.array(self._outwards(1, [0] * len(self._pairs)))

    def _log_density(self, *columns: Real) -> Real:
        total = -math.log(TAU)
        for (j, k), pair in zip(self._edges, self._pairs, strict=True):
            total += pair._lag.logpdf(pair._lags(columns[j], columns[k]))
        return total

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        root = TAU * rng.random(count)
        angles = self._outwards(root, [pair._draw_lags(rng, count) for pair in self._pairs])
        # Lags add up to many turns, and draws need not lose them exactly, as `wrap` would.
        return [angle - TAU * np.floor(angle * (1.0 / TAU)) for angle in angles]

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        return each_box(start, width, lambda sides: box(self._graph, dict(enumerate(sides)), {}))

    def _part(self, kept: Sequence[int], given: Mapping[int, Real]) -> Any:
        if len(kept) == 1:
            law = one_angle(self._graph, kept[0], given)
            # The angles that lie beyond the neighbours still set the shape of the result.
            return law + np.zeros(np.broadcast_shapes(*map(np.shape, given.values())))[()]
        links = [] if given else self._graph.skeleton(kept[0], set(kept))
        if len(links) != len(kept) - 1:
            return PartOfTree(self, kept, given)
        if len(links) == 1:
            return links[0].pair
        place = {node: j for j, node in enumerate(kept)}
        edges = [(place[link.parent], place[link.child]) for link in links]
        return TreeCopula(FROM_ZERO, edges, [link.pair for link in links])

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return self._part(kept, {})

    def _conditional(self, given: dict[int, Real]) -> Any:
        return self._part([j for j in range(self.dim) if j not in given], given)

    def _moment(self, orders: tuple[int, ...]) -> complex:
        """The lags are independent, and each counts with the orders of all the angles beyond it."""
        beyond, moment = list(orders), 1.0 + 0j
        for parent, child, index, sign in reversed(self._steps):
            if beyond[child]:
                moment *= self._pairs[index]._lag.trig_moment(sign * beyond[child])
                beyond[parent] += self._pairs[index].q * beyond[child]
        return 0j if beyond[0] else complex(moment)

    @cached_property
    def _lengths(self) -> Real:
        """The mean resultant length of the lag between any two angles: a product along a path."""
        lengths = np.ones((self.dim, self.dim))
        for parent, child, index, _ in self._steps:
            own = self._pairs[index]._lag.mean_resultant_length()
            lengths[child] = lengths[:, child] = own * lengths[parent]
            lengths[child, child] = 1.0
        return lengths

    def _correlation(self, method: str, first: int, second: int) -> float:
        if lacks_direction(method, [0.0]):
            return NAN
        length: float = self._lengths.item(first, second)
        if method == "fisher-lee":
            return length * length * int(self._senses[first] * self._senses[second])
        return 2.0 * length * length if method == "jupp-mardia" else length

    def _mode(self) -> Sequence[float]:
        return self._outwards(0.0, [pair._lag.mode() for pair in self._pairs])

    def _entropy(self) -> float:
        return math.log(TAU) + math.fsum(pair._lag.entropy() for pair in self._pairs)

    def _factors(self) -> Sequence[tuple[Sequence[int], tuple[int, ...]]]:
        return [(self._edges[index], (1, index)) for _, _, index, _ in self._steps]

    def _likelihood(self, data: Data) -> Likelihood:
        return TreeLikelihood(data, self.edges)

    def _uniform_turns(self, rows: Real) -> list[Real]:
        """Return the angles, the lags' levels, and sums and differences of neighbours among them.

        Two lags that meet at a node are dependent if the tree leaves some dependence out.
        """
        columns = self._window.periodic(rows.T)
        turns = list(columns / TAU)
        last_lag: dict[int, Real] = {}
        for parent, child, index, _ in self._steps:
            pair, (j, k) = self._pairs[index], self._edges[index]
            law, lags = pair._lag, pair._lags(columns[j], columns[k])
            level = law.cdf(law.wrap(lags)) - law.cdf(law.wrap(law.mean()))
            others = [turns[parent], *([last_lag[parent]] if parent in last_lag else [])]
            turns += [level, *(level + sign * other for other in others for sign in (1.0, -1.0))]
            last_lag.setdefault(parent, level)
            last_lag[child] = level
        return turns


class tree_copula_gen(rv_torus):
    """A copula of any number of angles, with a Wehrly-Johnson pair on each edge of a tree.

    Its density is the product of the pairs' over uniform marginals. Dependence can be as strong as
    the binding laws are sharp, and angles are independent given one on the path between them. See
    `rv_torus_frozen` for the methods.

    Parameters
    ----------
    edges : array_like of int, shape (d - 1, 2)
        They must join the angles 0 to d - 1.
    pairs : sequence of frozen `wehrly_johnson_copula`
        For each edge (j, k), the law of angles j and k.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> pairs = [sc.wehrly_johnson_copula(sc.circcauchy(0.9), q) for q in (1, -1)]
    >>> sc.tree_copula([(0, 1), (1, 2)], pairs).corr().round(4)
    array([[ 1.    ,  0.81  , -0.6561],
           [ 0.81  ,  1.    , -0.81  ],
           [-0.6561, -0.81  ,  1.    ]])
    """

    _frozen: type[TreeCopula] = TreeCopula
    _specification = TreeSpecification
    _is_copula = _sets_lags = True

    def _estimated(self, law: Any, **options: Any) -> list[Parameter]:
        found = [
            parameter.within(f"pairs[{index}]")
            for index, pair in enumerate(law.pairs)
            for parameter in wehrly_johnson_copula._estimated(pair, fq=options.get("fq"))
        ]
        chosen = np.ndindex(law.edges.shape) if options.get("fedges") is None else ()
        return found + [choice(f"edges{list(place)}") for place in chosen]

    def fit(
        self,
        data: DataLike,
        binding: rv_circular = circcauchy,
        *,
        fedges: OptionalArray = None,
        fq: int | None = None,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
    ) -> tuple[Integers, tuple[AnyLaw, ...]]:
        """Choose the tree, each edge's sign and its binding law, by maximum likelihood.

        Parameters
        ----------
        data : array_like, shape (n, d)
            Up to 1000 angles with uniform marginals. For raw angles, use `torus_joint`.
        binding : rv_circular, optional
            The family of the binding laws.
        fedges : array_like of int, optional
            Hold the tree at these edges.
        fq : {1, -1}, optional
            Hold every sign at this value.
        weights, nan_policy
            As for `kato_pewsey.fit`.

        Returns
        -------
        edges, pairs

        Examples
        --------
        >>> import scipy_circular as sc
        >>> pairs = [sc.wehrly_johnson_copula(sc.circcauchy(0.7), q) for q in (1, -1)]
        >>> u = sc.tree_copula([(0, 2), (1, 2)], pairs).rvs(size=500, random_state=1)
        >>> edges, pairs = sc.tree_copula.fit(u)
        >>> edges.tolist(), [pair.q for pair in pairs]
        ([[0, 2], [1, 2]], [1, -1])
        """
        rows = read_rows(data, None, self._window, weights, nan_policy, copula=True)
        if rows is None:
            return np.full((count_columns(data) - 1, 2), NAN), NAN  # type: ignore[return-value]
        return self._fit_rows(rows, binding, fedges, fq)

    def _fit_rows(
        self, rows: Rows, binding: Any = circcauchy, fedges: Any = None, fq: int | None = None
    ) -> tuple[Any, Any]:
        if fedges is None:
            edges, pairs = best_tree(rows, from_scipy(binding), fq)
        else:
            edges = _checked_edges(fedges, len(rows.columns))
            pairs = [fit_pair(rows, edge, binding, fq) for edge in edges]
        window = self._window
        return edges, tuple(WehrlyJohnson(window, x.binding.on(*window.ends), x.q) for x in pairs)

    def _fit_aligned(self, rows: Rows, **options: Any) -> tuple[Any, Real, Real]:
        dim = len(rows.columns)
        return self(*self._fit_rows(rows, **options)), np.ones(dim), np.zeros(dim)


tree_copula = tree_copula_gen()
