"""The tree of a tree copula."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from scipy.sparse import coo_array
from scipy.sparse.csgraph import depth_first_order, shortest_path

from .._core.checks import finite_numbers
from .._core.elementwise import Real
from .._core.hints import OptionalArray
from .._torus.base import rv_torus_frozen
from ._axes import CURVES, INK, POINTS, new_axes

# With more, labels would overlap.
_MAX_LABELLED = 40
_SIGNS = {1: (CURVES[0], "-", "turn together"), -1: (POINTS, "--", "turn opposite ways")}


def has_tree(dist: Any) -> bool:
    return hasattr(getattr(dist, "copula", dist), "edges")


def _layers(edges: Real) -> Real:
    """Hang the tree from its centre: leaves are evenly spaced, each node midway over its own."""
    dim = len(edges) + 1
    graph = coo_array((np.ones(dim - 1), edges.T.astype(np.int32)), shape=(dim, dim)).tocsr()
    distances = shortest_path(graph, directed=False, unweighted=True)
    root = int(distances.max(axis=1).argmin())
    order, parents = depth_first_order(graph, root, directed=False)
    leaves = order[~np.isin(order, parents)]
    first, last = np.full(dim, np.inf), np.full(dim, -np.inf)
    first[leaves] = last[leaves] = np.arange(len(leaves))
    for node in order[:0:-1]:
        parent = parents[node]
        first[parent], last[parent] = min(first[[parent, node]]), max(last[[parent, node]])
    return np.column_stack([0.5 * (first + last), -distances[root]])


def tree(
    dist: rv_torus_frozen,
    *,
    positions: OptionalArray = None,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the tree of a `tree_copula`, with the strength and the sign of each edge.

    An edge's width and number are its binding law's mean resultant length, which is the
    Johnson-Wehrly correlation of the copula's angles at its ends.

    Parameters
    ----------
    dist : frozen law
        A `tree_copula`, or a `torus_joint` over one.
    positions : array_like, shape (d, 2), optional
        Where each component goes, such as a station's longitude and latitude. By default the tree
        hangs from its centre.
    labels : sequence of str, optional
        The default is the law's `names`, or else the indices, for up to 40 components.
    ax : matplotlib axes, optional
        The default is a new figure.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> pairs = [sc.wehrly_johnson_copula(sc.circcauchy(0.8), q) for q in (1, -1)]
    >>> ax = plot.tree(sc.tree_copula([(0, 1), (1, 2)], pairs), labels=["bay", "cape", "hill"])
    """
    if not has_tree(dist):
        raise TypeError(f"dist must be a frozen tree_copula or a torus_joint over one: {dist!r}")
    copula: Any = getattr(dist, "copula", dist)
    dim, edges = copula.dim, copula.edges
    if labels is not None and len(labels) != dim:
        raise ValueError(f"labels must name all {dim} components, not {len(labels)}")
    places = (
        _layers(edges) if positions is None else finite_numbers("positions", positions, (dim, 2))
    )
    places, is_small = np.array(places), dim <= _MAX_LABELLED
    lengths = np.array([pair.binding.mean_resultant_length() for pair in copula.pairs])
    signs = np.array([pair.q for pair in copula.pairs])
    signs *= getattr(dist, "signs", np.ones(dim, int))[edges].prod(axis=1)

    ax = new_axes(ax, size=(min(5.0 + 0.25 * dim, 12.0), 5.0))
    handles = []
    for sign, (color, dashes, meaning) in _SIGNS.items():
        if (own := signs == sign).any():
            widths = (0.5 + 4.0 * lengths[own]) * (1.0 if is_small else 0.4)
            style: Any = {"color": color, "linestyle": dashes}
            ax.add_collection(LineCollection(places[edges[own]], linewidths=widths, **style))
            handles.append(Line2D([], [], linewidth=2.0, label=meaning, **style))
    ax.scatter(*places.T, s=8.0, color=INK, zorder=3)
    text = {"ha": "center", "va": "center", "color": INK, "zorder": 4}
    if is_small:
        for middle, length in zip(places[edges].mean(axis=1), lengths, strict=True):
            box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"}
            ax.text(*middle, f"{length:.2f}", fontsize="small", bbox=box, **text)
    if is_small or labels is not None:
        names = labels if labels is not None else dist.names or range(dim)
        for place, name in zip(places, names, strict=True):
            ax.text(*place, str(name), bbox={"boxstyle": "round", "fc": "white", "ec": INK}, **text)
    ax.margins(0.1)
    ax.legend(
        handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=2, frameon=False
    )
    if positions is None:
        ax.set_axis_off()
    return ax
