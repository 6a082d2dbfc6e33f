"""The panels from which the flat plots of the torus are built."""

from typing import Any

import numpy as np
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection
from matplotlib.colors import PowerNorm
from matplotlib.lines import Line2D
from scipy.ndimage import minimum_filter

from .._core.elementwise import Real
from ._axes import COOL, CURVES, DATA, GRID, POINTS, WARM, point_style
from ._clusters import cluster_colours, component_curves, is_mixture
from ._regions import find_regions
from ._scene import Scene


def contour_colours(shares: Real) -> Real:
    """Darken towards the peak, so that the order shows in grey too."""
    return WARM(1.0 - 0.6 * shares**1.5)


def _draw_components(ax: Any, scene: Scene, nodes: int) -> None:
    """Outline the region that holds half of each component, in its cluster's colour."""
    for j, part in enumerate(scene.law.components):
        found = find_regions(part, scene.components, np.array([0.5]), nodes // 2)
        if found.heights.size:
            colour = cluster_colours([j]) * [0.6, 0.6, 0.6, 1.0]
            style = {"linewidths": 0.9, "linestyles": "--", "zorder": 2.1}
            ax.contour(*found[:4], colors=colour, **style).set_gid("component")


def draw_pair(ax: Any, scene: Scene, shares: Real, nodes: int, style: dict[str, Any]) -> None:
    """Draw the data of two components under the law's contours, which are filled if alone."""
    if scene.is_binned:
        density, x, y = scene.binned()
        ax.pcolormesh(x, y, density.T, cmap=COOL, norm=PowerNorm(0.5, 0.0), rasterized=True)
        # The palest cells cannot be told from empty ones, so mark those that lie among them.
        pale = (density > 0.0) & (density < 0.01 * density.max())
        across, up = np.nonzero(pale & (minimum_filter(density, 3) == 0.0))
        centres = (0.5 * (e[i] + e[i + 1]) for e, i in ((x, across), (y, up)))
        ax.plot(*centres, linestyle="none", marker=".", markersize=1.5, color=POINTS, zorder=1.5)
    elif scene.weights is not None:
        # Unclipped, so that a point on the seam is whole.
        default, style = {"alpha": 0.7, "clip_on": False}, point_style(style)
        if not {"c", "color", "facecolor"} & set(style):
            style["color"] = POINTS if scene.colours is None else scene.colours
        areas = scene.point_areas()
        size = style.pop("markersize", None)
        style.setdefault(
            "s",
            22.0 * areas * max(1.0, 0.13 / areas.max())
            if size is None
            else size**2 * areas / areas.max(),
        )
        ax.scatter(*scene.points(), **{**default, **style})
    if scene.law is None:
        return
    if is_mixture(scene.law):
        _draw_components(ax, scene, nodes)
    x, y, density, heights, shares = find_regions(scene.law, scene.components, shares, nodes)
    if not heights.size:
        backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8}
        ax.text(0.5, 0.5, "uniform law", ha="center", transform=ax.transAxes, bbox=backing)
        return
    if scene.weights is None:
        bands = [*heights, 2.0 * density.max()]
        ax.contourf(x, y, density, bands, colors=WARM(0.62 - 0.6 * shares))
    lines = ax.contour(x, y, density, heights, colors=contour_colours(shares), linewidths=1.2)
    if scene.weights is None:
        style = normalize_kwargs(style, Collection)
        lines.set(**{k: style[k] for k in ("linewidth", "linestyle", "edgecolor") if k in style})


def draw_marginal(ax: Any, scene: Scene, index: int, upright: bool = True) -> None:
    """Draw one component's histogram under its density."""
    component = scene.components[index]
    if scene.weights is not None:
        bins = 12 if len(scene.weights) < 200 else 36
        if bins > 12 and component.window and component.window.period == 24.0:
            bins = 24
        densities, edges = component.binned(bins)
        heights = scene.weights @ densities / scene.weights.sum()
        side = "vertical" if upright else "horizontal"
        colour = GRID if is_mixture(scene.law) else DATA
        ax.stairs(heights, edges, orientation=side, fill=True, color=colour)
    if scene.law is not None:
        law = scene.law.marginal(index)
        x = component.nodes(law, 240)
        with np.errstate(all="ignore"):
            whole = law.pdf(x), {"color": CURVES[0], "linewidth": 1.5}
            for density, style in [whole, *component_curves(law, x)]:
                ax.plot(*((x, density) if upright else (density, x)), **style)
    if upright:
        ax.set(ylim=(0.0, 1.08 * ax.dataLim.ymax), yticks=[])
    else:
        ax.set(xlim=(0.0, 1.08 * ax.dataLim.xmax), xticks=[])
    ax.spines[["top", "right", "left" if upright else "bottom"]].set_visible(False)


def add_key(ax: Any, shares: Real, loc: str, anchor: tuple[float, float]) -> None:
    """Say how much probability each contour encloses."""
    lines = [Line2D([], [], color=colour) for colour in contour_colours(shares[::-1])]
    labels = [f"{100 * share:g}%" for share in shares[::-1]]
    ax.legend(
        lines,
        labels,
        title="enclosed",
        loc=loc,
        bbox_to_anchor=anchor,
        fontsize="x-small",
        title_fontsize="x-small",
        frameon=False,
        borderaxespad=0.0,
        labelspacing=0.25,
    )
