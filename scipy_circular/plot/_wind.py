"""The wind rose: sectors of direction, stacked by bands of speed, round a hub for the calms."""

import itertools
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._core.checks import real_array
from .._core.data.dataset import Data, read
from .._core.elementwise import INF, TAU, Real
from .._core.hints import LawLike, OptionalArray, Orientation, Resolution
from .._core.window import Window
from ._axes import CURVES, INK
from ._bins import sectors
from ._dial import Dial

_SECTORS, _MOST_CELLS, _MOST_SECTORS, _MOST_BANDS = 12, 16, 360, 20
# The hub's radius, as a part of the longest petal, and the petals' width, as a part of a sector.
_HUB, _OPENING = 0.22, 0.88


def _window(dist: Any, low: float | None, high: float | None) -> Window:
    if dist is None:
        return Window.given(low, high)
    own, *rest = dist._windows() if hasattr(dist, "_windows") else (None,)
    if own is None or rest != [None]:
        raise ValueError(
            f"dist must be a frozen law of a direction and then a speed, such as abe_ley(0, 1, 0, "
            f"2, 6), not {dist!r}; use rose for a direction alone"
        )
    window: Window = own if low is None and high is None else Window.given(low, high)
    if not np.isclose(own.period, window.period):
        raise ValueError(
            f"the law's window {own!r} and the data's {window!r} have different units; "
            f"convert the law with .on{window!r}"
        )
    return window


def _band_edges(speeds: Real, sizes: Real, bands: ArrayLike | None) -> Real:
    """Return the edges from 0 to infinity. By default they are round, and span the bulk."""
    if bands is None:
        top = np.quantile(speeds, 0.98, weights=sizes, method="inverted_cdf")
        ticks = np.array(MaxNLocator(7, steps=[1, 2, 2.5, 4, 5, 10]).tick_values(0.0, top))
        bands = ticks[ticks < top]
    inner = real_array(bands, "bands").astype(float)
    if (
        inner.ndim != 1
        or inner.size > _MOST_BANDS
        or not np.all(np.diff(inner, prepend=-1e-300) > 0)
    ):
        raise ValueError(
            f"bands must be at most {_MOST_BANDS} rising speeds from 0 up, such as [2, 4, 8], not "
            f"{bands!r}"
        )
    return np.r_[0.0, inner[(inner > 0.0) & (inner < INF)], INF]


def _observed(
    data: Data, sizes: Real, edges: Real, bins: int | None, offset: float | None
) -> tuple[Real, Real]:
    """Return the sectors' centres, and the share of the sizes in each band and sector."""
    angles, speeds, step = data.of_columns([0]), data.values[:, 1], data.steps[1]
    # A rounded speed is spread over its cell, as a rounded direction is.
    gaps = edges[:, None] - speeds
    below = (gaps / step + 0.5).clip(0.0, 1.0) if step else 1.0 * (gaps > 0.0)
    below[0] = 0.0
    centres, _ = sectors(angles, bins, offset, _SECTORS, _MOST_CELLS)
    if len(centres) > _MOST_SECTORS:
        raise ValueError(f"a wind rose has at most {_MOST_SECTORS} sectors, not bins={bins}")
    shares = np.zeros((len(edges) - 1, len(centres)))
    for band, weights in zip(shares, np.diff(below, axis=0) * sizes, strict=True):
        if weights.any():
            own = Data(angles.values, angles.windows, weights, angles.half_widths, angles.grids)
            band[:] = sectors(own, bins, offset, _SECTORS, _MOST_CELLS)[1] * weights.sum()
    return centres, shares / sizes.sum()


def _expected(dist: Any, power: int, centres: Real, width: float, edges: Real) -> Real:
    """Return the law's share of the mean power of the speed, in each band and sector."""
    lower = np.stack(np.meshgrid(centres - 0.5 * width, edges[:-1]), axis=-1)
    upper = np.stack(np.meshgrid(centres + 0.5 * width, edges[1:]), axis=-1)
    parts = dist.expect(lambda x: x[:, 1] ** power, lower, upper)
    return parts / parts.sum()


def _label_rings(ax: Any, places: Real, totals: Real, hub: float) -> None:
    """Label the rings between two petals, where the rose is lowest."""
    around = totals + np.roll(totals, -1)
    ax.set_rlabel_position(np.degrees(places[around.argmin()] + 0.5 * TAU / len(places)))
    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0.0, totals.max()))
    rings = ticks[(ticks > 0.0) & (ticks < totals.max())]
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1.0}
    labels = [f"{100 * ring:.3g}%" for ring in rings]
    ax.set_yticks(rings, labels, ha="center", va="center", bbox=backing)
    ax.tick_params(axis="y", labelsize="small", labelcolor=INK)
    ax.yaxis.set_zorder(1.5)  # Over the petals.
    ax.set_ylim(0.0, 1.06 * totals.max())
    ax.set_rorigin(-hub)


def wind_rose(
    x: ArrayLike,
    dist: LawLike | None = None,
    *,
    energy: bool = False,
    bands: OptionalArray = None,
    weights: OptionalArray = None,
    bins: int | None = None,
    offset: float | None = None,
    resolution: Resolution = "auto",
    low: float | None = None,
    high: float | None = None,
    orientation: Orientation = "compass",
    ticks: int | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw a wind rose: each petal's length is its sector's share, stacked by bands of speed.

    Parameters
    ----------
    x : array_like, shape (n, 2)
        Directions and speeds. Rows with a speed of 0 are calms, whose share is written at the
        centre. Other rows with NaN or masked values are left out.
    dist : frozen law of a direction and a speed, optional
        Its petals are drawn, outlined, beside the data's, with the data's share of calms. It sets
        the default window.
    energy : bool, optional
        Whether the shares are of the wind's energy, the cube of its speed, and not of the time.
    bands : array_like, optional
        The speeds at which one band gives way to the next. The default is about six round ones.
    weights : array_like, optional
        A weight or a count for each row.
    bins : int, optional
        The number of sectors. The default is 12, or one for each of up to 16 compass points.
    offset, resolution, low, high, orientation, ticks
        As for `rose`, but the default orientation is the compass's.
    ax : matplotlib polar axes, optional
        The default is a new figure.
    **style
        Passed to ``ax.bar``.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> wind = sc.abe_ley.on(0, 360)(240, 1.0, 0.3, 2.0, 6.0)
    >>> ax = plot.wind_rose(wind.rvs(2000, random_state=1), wind, energy=True)
    """
    window, power = _window(dist, low, high), 3 if energy else 0
    data = read(x, [window, None], weights, "omit", speed=1).rounded(resolution, always=True)
    if (least := data.values[:, 1].min()) < 0.0:
        raise ValueError(f"the second column holds speeds, and {least:g} is not one; make it NaN")
    sizes = data.counts / data.counts.max() * data.values[:, 1] ** power
    edges = _band_edges(data.values[:, 1], sizes, bands)
    centres, observed = _observed(data, sizes, edges, bins, offset)
    roses = [observed]
    if dist is not None:
        roses.append(_expected(dist, power, centres, window.period / len(centres), edges))
    shares = np.array(roses) * (1.0 if energy else 1.0 - data.calm)

    is_new = ax is None
    ax = Dial.of(window, axial=False).axes(ax, orientation, ticks)
    if is_new:
        ax.figure.set_size_inches(6.6, 5.2)
    places, width = window.to_radians(centres), _OPENING * TAU / (len(centres) * len(roses))
    colours = colormaps["YlGnBu"](np.linspace(0.12, 0.95, len(edges) - 1))
    outlines = [
        {"edgecolor": "white", "linewidth": 0.4},
        {"edgecolor": CURVES[0], "linewidth": 0.9},
    ]
    for side, (rose, outline) in enumerate(zip(shares, outlines, strict=False)):
        middles = places + width * (side - 0.5 * (len(roses) - 1))
        for band, top, colour in zip(rose, rose.cumsum(axis=0), colours, strict=True):
            look = {"facecolor": colour, **outline, **normalize_kwargs(style, Patch)}
            ax.bar(middles, band, width, top - band, **look)
    totals = shares.sum(axis=1).max(axis=0)
    _label_rings(ax, places, totals, _HUB * totals.max())
    calm = f"calm\n{100 * data.calm:.2g}%" if data.calm < 0.1 else f"calm\n{data.calm:.0%}"
    ax.text(0.5, 0.5, calm, transform=ax.transAxes, ha="center", va="center", size="small")

    names = [f"{a:g} to {b:g}" if b < INF else f"from {a:g}" for a, b in itertools.pairwise(edges)]
    keys: list[Any] = [Patch(fc=c, label=name) for c, name in zip(colours, names, strict=True)]
    if dist is not None:
        keys.insert(0, Line2D([], [], color=CURVES[0], label="model"))
    title = (
        f"share of {'energy' if energy else 'time'}, by\n{data.names[1] if data.names else 'speed'}"
    )
    place = {"loc": "center left", "bbox_to_anchor": (1.13, 0.5), "frameon": False}
    ax.legend(handles=keys[::-1], title=title, fontsize="small", title_fontsize="small", **place)
    return ax
