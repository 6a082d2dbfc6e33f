"""Data against the law that was fitted to them."""

import copy
from typing import Any

from matplotlib.axes import Axes

from .._core.checks import check_choice
from .._core.data.calms import set_aside
from .._core.data.unit_vectors import spheres_in
from .._core.hints import PlotKind
from .._inference.estimate import Estimate
from .._models.regression.law import Regression
from ._circle import pp, rose
from ._regression import regression
from ._sphere import fit_with_spheres
from ._torus import pairs, torus
from ._torus3d import torus3d
from ._tree import has_tree, tree
from ._wind import wind_rose

_MANY = 6  # of components, beyond which a panel for each pair is too small to read


def fit(result: Estimate, kind: PlotKind = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw the data of an estimate with its fitted law. ``result.plot()`` calls this.

    Parameters
    ----------
    result : Estimate
        What `estimate` returns, or the `best` of `compare`. Its weights and `resolution` are used.
        Unless that was 0, the plot allows for any grid that the data lie on, however fine.
    kind : str, optional
        The plot: "rose" or "pp" for one angle; "torus", "torus3d" or "pairs" for two components;
        "pairs" for more. The default is the first of these. A direction with a speed also has
        "wind_rose". A law with a tree also has "tree", its default beyond 6 components.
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
    if result._model.specification.is_series:  # Its rows are drawn against their long-run law.
        result = copy.copy(result)
        result.dist = result.dist.stationary
    if spheres_in(result._model.data.windows):
        return fit_with_spheres(result, kind, ax, options)
    if isinstance(result.dist, Regression):
        check_choice("kind", kind or "regression", ["regression"])
        return regression(result, ax=ax, **options)
    offered: dict[int, list[Any]] = {1: [rose, pp], 2: [torus, torus3d, pairs]}
    plots = {plot.__name__: plot for plot in offered.get(getattr(result.dist, "dim", 1), [pairs])}
    if has_tree(result.dist):
        plots["tree"] = tree
        kind = kind or ("tree" if result.dist.dim > _MANY else None)
    if result._model.specification.speed == 1:
        plots["wind_rose"] = wind_rose
    kind = kind or next(iter(plots))
    check_choice("kind", kind, plots)
    if kind == "tree":
        return tree(result.dist, ax=ax, **options)
    asked = result._arguments["options"]["resolution"]
    options.setdefault("resolution", result.resolution or ("auto" if asked is None else asked))
    if plots[kind] in (torus, torus3d, pairs):
        options.setdefault("labels", result._model.data.names)
    data = result.data
    if result._model.specification.speed is not None and kind != "wind_rose":
        data = set_aside(data, result.weights, result._model.data.windows.index(None))[0]
    return plots[kind](data, result.dist, weights=result.weights, ax=ax, **options)
