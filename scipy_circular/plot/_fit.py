"""Data against the law that was fitted to them."""

from typing import Any

from .._core.checks import check_choice
from .._core.data.unit_vectors import spheres_in
from .._inference.estimate import Estimate
from ._circle import pp, rose
from ._sphere import fit_with_spheres
from ._torus import pairs, torus
from ._torus3d import torus3d
from ._tree import has_tree, tree

_MANY = 6


def fit(result: Estimate, kind: str | None = None, *, ax: Any = None, **options: Any) -> Any:
    """Draw the data of an estimate with its fitted law. ``result.plot()`` calls this.

    Parameters
    ----------
    result : Estimate
        What `estimate` returns, or the `best` of `compare`. Its weights and `resolution` are used.
        If it took the data as exact, the plot still allows for any grid that they lie on.
    kind : str, optional
        The plot: "rose" or "pp" for one angle; "torus", "torus3d" or "pairs" for two components;
        "pairs" for more. The default is the first of these. A law with a tree also has "tree",
        which is its default beyond 6 components.
        A law with a sphere has "sphere" for 3 coordinates and "caps" for any number; its other
        columns have the kinds above.
    ax : matplotlib axes, optional
        The default is a new figure.
    **options
        Passed to the function that `kind` names.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = sc.estimate(sc.vonmises.on(0, 360), [340, 350, 355, 5, 10, 30])
    >>> ax = wind.plot(orientation="compass")
    >>> ax = wind.plot(kind="pp")
    """
    if not isinstance(result, Estimate):
        raise TypeError(
            f"result must be one Estimate, not {type(result).__name__}; pass "
            "estimate(family, data) or compare(data, families).best"
        )
    if spheres_in(result._model.data.windows):
        return fit_with_spheres(result, kind, ax, options)
    offered: dict[int, list[Any]] = {1: [rose, pp], 2: [torus, torus3d, pairs]}
    plots = {plot.__name__: plot for plot in offered.get(getattr(result.dist, "dim", 1), [pairs])}
    if has_tree(result.dist):
        plots["tree"] = tree
        kind = kind or ("tree" if result.dist.dim > _MANY else None)
    kind = kind or next(iter(plots))
    check_choice("kind", kind, plots)
    if kind == "tree":
        return tree(result.dist, ax=ax, **options)
    options.setdefault("resolution", result.resolution or "auto")
    return plots[kind](result.data, result.dist, weights=result.weights, ax=ax, **options)
