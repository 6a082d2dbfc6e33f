"""Unit vectors and their laws, in Lambert's azimuthal equal-area projection."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._core.checks import check_choice
from .._core.data.dataset import count_columns
from .._core.data.unit_vectors import coordinates, lengths_of, spheres_in
from .._core.elementwise import Real
from .._core.hints import LawLike, OptionalArray
from .._inference.estimate import Estimate
from .._models.combined import as_part, is_law, windows_of
from .._sphere.components import polar
from .._sphere.geography import from_latlon, to_latlon
from ._axes import GRID, INK, POINTS, WARM, new_axes, point_style
from ._circle import pp, rose
from ._data import read_rows
from ._panels import add_key, contour_colours
from ._regions import SHARES, checked_shares
from ._torus import pairs, torus

_DRAWS, _NODES = 100_000, 160
# A view that would reach further, as a chord, shows the whole sphere.
_WIDEST_ZOOM = 1.2


class _Lambert:
    """A point is drawn as far from the middle as its chord from the centre is long."""

    def __init__(self, latitude: float, longitude: float) -> None:
        centre, east = from_latlon([latitude, 0.0], [longitude, longitude % 360.0 + 90.0])
        self.frame = np.array([east, np.cross(centre, east), centre])

    def flat(self, vectors: Real) -> Real:
        east, north, _ = np.moveaxis(vectors @ self.frame.T, -1, 0)
        bearings = np.arctan2(north, east)
        return lengths_of(vectors - self.frame[2]) * np.array([np.cos(bearings), np.sin(bearings)])

    def vectors(self, x: Real, y: Real) -> Real:
        """Beyond the rim, which is all one point, lies that point too."""
        squares = np.minimum(x * x + y * y, 4.0)
        shrink = np.sqrt(1.0 - 0.25 * squares)
        return np.stack([x * shrink, y * shrink, 1.0 - 0.5 * squares], axis=-1) @ self.frame


def _draw_graticule(ax: Any, view: _Lambert, rim: Any) -> None:
    radius, fine = rim.radius, np.linspace(0.0, 1.0, 721)
    disc = np.multiply.outer(radius * fine[::12], np.exp(2j * np.pi * fine[::12]))
    seen, centre = to_latlon(view.vectors(disc.real, disc.imag)), to_latlon(view.frame[2])
    offsets = (seen.longitude - centre.longitude + 180.0) % 360.0 - 180.0
    north = np.array([seen.latitude.min(), seen.latitude.max()])
    east = centre.longitude + np.array([offsets.min(), offsets.max()])
    if radius == 2.0:
        north = np.array([-90.0, 90.0])
    if np.ptp(east) > 270.0:
        east = np.array([-180.0, 180.0])
    ticks = MaxNLocator(6, steps=[1, 1.5, 3, 6, 10])
    parallels, meridians = (
        [x for x in ticks.tick_values(*e) if e[0] < x <= e[1]] for e in (north, east)
    )
    lines = [
        (x, from_latlon(x, east[0] + np.ptp(east) * fine), "SN") for x in parallels if x < 90.0
    ]
    lines += [(x, from_latlon(north[0] + np.ptp(north) * fine, x), "WE") for x in meridians]
    # A parallel is named near the centre, and a meridian midway between two parallels.
    middle = max((len(parallels) - 1) // 2, 1)
    between = fine.searchsorted(
        (np.mean(parallels[middle - 1 : middle + 1]) - north[0]) / np.ptp(north)
    )
    for value, line, letters in lines:
        points = view.flat(line)
        # A line through the far point jumps across the map.
        points[:, 1:][:, np.hypot(*np.diff(points)) > 0.3 * radius] = np.nan
        ax.plot(*points, color=GRID, linewidth=0.6, zorder=0.8)[0].set_clip_path(rim)
        nearest = np.nanargmin(np.hypot(*points) + 0.01 * radius * fine)
        place = points[:, between if letters == "WE" else nearest]
        value = (value + 180.0) % 360.0 - 180.0
        if np.hypot(*place) < 0.97 * radius:
            text = f"{abs(value):.10g}°{letters[int(value > 0)] if value % 180.0 else ''}"
            ax.text(*place, text, size="x-small", color="#777777", ha="center", va="center")


def _draw_contours(
    ax: Any, view: _Lambert, rim: Any, law: Any, draws: Real, shares: Real, filled: bool
) -> None:
    heights = np.quantile(law.logpdf(draws), 1.0 - shares)
    if np.ptp(law.logpdf(draws[:100])) < 1e-9:
        ax.text(0.5, 0.55, "uniform law", ha="center", transform=ax.transAxes)
        return
    # The grid is finest where the law is, so that it finds a narrow peak anywhere.
    even, levels = np.linspace(-rim.radius, rim.radius, _NODES), np.linspace(0.002, 0.998, _NODES)
    x, y = (np.union1d(even, np.quantile(own, levels)) for own in view.flat(draws))
    logs = law.logpdf(view.vectors(*np.meshgrid(x, y)))
    if filled:
        bands = [*heights, logs.max() + 1.0]
        ax.contourf(x, y, logs, bands, colors=WARM(0.62 - 0.6 * shares), zorder=0.5).set_clip_path(
            rim
        )
    ax.contour(
        x, y, logs, heights, colors=contour_colours(shares), linewidths=1.2, linestyles="-"
    ).set_clip_path(rim)
    add_key(ax, shares, "upper left", (0.0, 1.0))


def sphere(
    x: OptionalArray = None,
    dist: LawLike | None = None,
    *,
    weights: OptionalArray = None,
    centre: tuple[float, float] | None = None,
    radius: float | None = None,
    shares: ArrayLike = SHARES,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw unit vectors in three dimensions, and a law's contours, on an equal-area map.

    Parameters
    ----------
    x : array_like, optional
        One vector a row; see `from_latlon`. Rows with NaN are left out.
    dist : frozen law, optional
        On the sphere: ours, a mixture, or SciPy's `vonmises_fisher`.
    weights : array_like, optional
        They set the areas of the points.
    centre : (latitude, longitude), optional
        The middle of the map, in degrees. The default is the mean direction.
    radius : float, optional
        How many degrees the map reaches: 90 for a hemisphere, and 180 for the whole sphere, whose
        rim is the point opposite the centre. The default shows all the data and contours.
    shares : array_like, optional
        The probabilities that the contours enclose, to within about 0.003.
    ax : matplotlib axes, optional
        The default is a new figure.
    **style
        Passed to `scatter`.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> law = sc.spherical_cauchy(sc.from_latlon(60, 20), 0.7)
    >>> ax = plot.sphere(law.rvs(100, random_state=1), law)
    """
    law, shares = None if dist is None else as_part(dist), checked_shares(shares)
    if law is None and x is None:
        raise ValueError("there is nothing to draw; pass unit vectors as x, or a law as dist")
    if law is not None and not (is_law(law) and windows_of(law) == coordinates(3)):
        raise ValueError(
            f"dist must be a frozen law of unit vectors in 3 dimensions, not {dist!r}; take the "
            "marginal of a law with other parts"
        )
    if radius is not None and not 0.0 < radius <= 180.0:
        raise ValueError(f"radius must lie in (0, 180] degrees, not {radius}")
    data = None if x is None else read_rows(x, coordinates(3), weights, stacklevel=2)
    draws: Real = None if law is None else law.rvs(_DRAWS, random_state=0)
    mean = draws.mean(axis=0) if data is None else data.counts @ data.values
    view = _Lambert(*(to_latlon(polar(mean)[0]) if centre is None else centre))
    if radius is None:
        reaches = [] if data is None else [np.hypot(*view.flat(data.values)).max()]
        if law is not None:
            reaches += [np.quantile(np.hypot(*view.flat(draws)), 0.5 + 0.5 * shares[0])]
        chord = 1.1 * max(reaches) if 0.0 < 1.1 * max(reaches) < _WIDEST_ZOOM else 2.0
    else:
        chord = 2.0 * np.sin(np.radians(0.5 * radius))
    ax, limits = new_axes(ax), (-1.03 * chord, 1.03 * chord)
    rim = ax.add_patch(Circle((0.0, 0.0), chord, fill=False, edgecolor=INK, linewidth=0.8))
    _draw_graticule(ax, view, rim)
    if data is not None:
        style = point_style(style)
        if not {"c", "color", "facecolor"} & set(style):
            style["color"] = POINTS
        size = style.pop("markersize", min(4.7, 1.0 + 60.0 / len(data.values) ** 0.5))
        style = {"alpha": 0.7, "s": size**2 * data.counts / data.counts.mean()} | style
        ax.scatter(*view.flat(data.values), **style).set_clip_path(rim)
    if law is not None:
        _draw_contours(ax, view, rim, law, draws, shares, filled=data is None)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set_axis_off()
    return ax


def caps(x: ArrayLike, dist: Any, *, weights: ArrayLike | None, ax: Any, **style: Any) -> Any:
    """Draw the data's share of each cap about the pole against the law's, in any dimension."""
    data = read_rows(x, coordinates(count_columns(x)), weights, stacklevel=2)
    turns = dist._uniform_turns(data.values)[0]
    levels = 2.0 * abs(turns) if data.dim == 2 else turns  # On the circle they have a sign.
    ax = new_axes(ax)
    ax.plot([0.0, 1.0], [0.0, 1.0], color=GRID)
    ax.ecdf(levels, data.counts, **{"color": POINTS} | style)
    ax.set(xlabel="probability of a cap about the pole", ylabel="share of the data", aspect="equal")
    return ax


def fit_with_spheres(result: Estimate, kind: str | None, ax: Any, options: dict[str, Any]) -> Any:
    """Draw the marginal of the first sphere, or that of the columns that are on none."""
    windows = result._model.data.windows
    spheres = [list(range(len(windows))[own]) for own in spheres_in(windows)]
    others = [j for j in range(len(windows)) if not any(j in own for own in spheres)]
    offered: list[Any] = [sphere, caps] if len(spheres[0]) == 3 else [caps]
    if len(others) == 1 and windows[others[0]]:
        offered += [rose, pp]
    elif len(others) > 1:
        offered += [torus, pairs] if len(others) == 2 else [pairs]
    plots = {plot.__name__: plot for plot in offered}
    check_choice("kind", kind := kind or next(iter(plots)), plots)
    columns = spheres[0] if plots[kind] in (sphere, caps) else others
    x = result.data[:, columns if len(columns) > 1 else columns[0]]
    if columns is not others:  # The estimate's copy has lost the dtype that they were judged by.
        x = x / lengths_of(x)[:, None]
    return plots[kind](x, result.dist.marginal(columns), weights=result.weights, ax=ax, **options)
