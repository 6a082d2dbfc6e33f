"""The torus as a surface in space."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]
from numpy.typing import ArrayLike

from .._core.elementwise import PI, TAU, Real
from .._core.hints import LawLike, OptionalArray, Resolution
from ._axes import COOL, INK, POINTS, WARM, new_axes, point_style
from ._panels import add_key, contour_colours
from ._regions import SHARES, checked_shares, find_regions
from ._scene import Scene

_RING, _TUBE = 2.0, 0.9
_FACES = 180, 90
# Matplotlib paints faces in order of their centres' depth. Marks float this far above the
# surface, so that the face beneath is painted first.
_LIFT = 0.035
_RADIUS_PER_POINT = 0.012
_ELEVATION = 48.0
_LIGHT = np.array([0.45, -0.35, 0.82])


class _Surface:
    """Places pairs of angles in space, with `rim` as the second angle of the outer rim."""

    def __init__(self, windows: Sequence[Any], rim: float) -> None:
        self.windows, self.rim = windows, rim

    def frame(self, first: Real, second: Real) -> tuple[Real, Real]:
        """Return the centre of the tube and the outward normal, with coordinates last."""
        u, v = self.windows[0].to_radians(first), self.windows[1].to_radians(second - self.rim)
        outward = np.stack([np.cos(u), np.sin(u), np.zeros_like(u)], axis=-1)
        return _RING * outward, np.cos(v)[..., None] * outward + np.sin(v)[..., None] * [0, 0, 1]

    def place(self, first: Real, second: Real, lift: float) -> Real:
        centre, normal = self.frame(first, second)
        return centre + (_TUBE + lift) * normal

    def faces(self, edges: Sequence[Real]) -> Real:
        first, second = np.meshgrid(*edges, indexing="ij")
        corners = self.place(first, second, 0.0)
        quads = [corners[:-1, :-1], corners[1:, :-1], corners[1:, 1:], corners[:-1, 1:]]
        return np.stack(quads, axis=2).reshape(-1, 4, 3)

    def ribbon(self, line: Real) -> Real:
        """Return a narrow face for each step of a line."""
        first, second = line.T
        points = self.place(first, second, _LIFT)
        side = np.cross(np.diff(points, axis=0), self.frame(first, second)[1][1:])
        side *= 0.009 / np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-300)
        start, end = points[:-1], points[1:]
        return np.stack([start - side, end - side, end + side, start + side], axis=1)

    def discs(self, first: Real, second: Real, radii: Real) -> Real:
        centre, normal = self.frame(first, second)
        along = np.cross([0.0, 0.0, 1.0], centre / _RING)
        turn = np.arange(8)[:, None] * (TAU / 8)
        rims = np.cos(turn) * along[:, None] + np.sin(turn) * np.cross(normal, along)[:, None]
        return self.place(first, second, 1.5 * _LIFT)[:, None] + radii[:, None, None] * rims


def _colouring(scene: Scene, centres: Sequence[Real]) -> tuple[Real, Real]:
    """Return each face's colour, and the pair of angles that should face the reader."""
    points = np.stack(np.meshgrid(*centres, indexing="ij"), axis=-1).reshape(-1, 2)
    if scene.law is not None and not scene.is_binned:
        density, palette = scene.law.pdf(points), WARM
        density = np.nan_to_num(density, posinf=density[np.isfinite(density)].max())
    else:
        cells, *edges = scene.binned()
        places = (np.searchsorted(e, column) - 1 for e, column in zip(edges, points.T, strict=True))
        density, palette = cells[tuple(places)], COOL
    depth = np.sqrt(density / (density.max() or 1.0))
    if scene.law is None and not scene.is_binned:
        depth[:] = 0.12
    return palette(depth * (0.75 if palette is WARM else 1.0)), points[density.argmax()]


def torus3d(
    x: OptionalArray = None,
    dist: LawLike | None = None,
    *,
    weights: OptionalArray = None,
    resolution: Resolution = "auto",
    low: float | None = None,
    high: float | None = None,
    labels: Sequence[str] | None = None,
    shares: ArrayLike = SHARES,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw pairs of angles and a law's contours on the surface of a torus.

    The first angle runs round the hole and the second round the tube. The densest part is turned
    to the reader, and the surface hides what lies behind it from any point of view. It is shaded
    by the law's density, or by the data's if there are more than 20,000 rows.

    Parameters
    ----------
    x, dist, weights, resolution, low, high, labels, shares
        As for `torus`. Both components must be angles.
    ax : matplotlib 3-D axes, optional
        The default is a new figure.
    **style
        The points' ``color`` (or ``c``, ``fc``), ``alpha``, ``ec``, ``lw`` and largest ``ms``.

    Returns
    -------
    ax

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy_circular import plot
    >>> ax = plot.torus3d(dist=sc.kato_pewsey((0, 1), (0.3, 0.3), 0.6))
    """
    scene = Scene.checked(x, dist, weights, (low, high), labels, (), resolution)
    scene.require_pair()
    ring, tube = scene.components
    if ring.window is None or tube.window is None:
        raise ValueError(f"a component of {dist!r} is on the line; use torus for a flat plot")
    style = point_style(style)
    colour = POINTS if scene.colours is None else scene.colours
    for name in "color", "c", "facecolor":
        colour = style.pop(name, colour)
    alpha, size = style.pop("alpha", None), style.pop("markersize", None)
    edge, width = style.pop("edgecolor", colour), style.pop("linewidth", 0.0) or 0.5
    if style:
        raise TypeError(f"torus3d styles its points by color, alpha, ms, ec and lw, not {[*style]}")
    shares, ax = checked_shares(shares), new_axes(ax, "3d", (6.0, 5.0))

    edges = [np.linspace(*c.ends, n + 1) for c, n in zip((ring, tube), _FACES, strict=True)]
    centres = [0.5 * (e[1:] + e[:-1]) for e in edges]
    colours, peak = _colouring(scene, centres)
    eighth = tube.window.period / 8.0
    rim = tube.window.wrap(eighth * (np.rint(peak[1] / eighth) - 1.0))
    surface, azimuth = _Surface([ring.window, tube.window], rim), ring.window.to_radians(peak[0])
    first, second = np.meshgrid(*centres, indexing="ij")
    normals = surface.frame(first - peak[0], second)[1].reshape(-1, 3)
    colours[:, :3] *= 0.84 + 0.16 * (normals @ _LIGHT)[:, None]

    parts, marks = [(surface.faces(edges), colours)], 0
    if dist is not None:
        found = find_regions(dist, scene.components, shares, 180)
        tracer = contour_generator(found.x, found.y, found.density, line_type="Separate")
        for height, ink in zip(found.heights, contour_colours(found.shares), strict=True):
            parts += [(surface.ribbon(line), ink) for line in tracer.lines(height)]
        add_key(ax, shares, "upper right", (1.0, 1.0))
    if scene.weights is not None and not scene.is_binned:
        radii = 0.055 * np.sqrt(scene.point_areas())
        radii *= 1.0 if size is None else size * _RADIUS_PER_POINT / radii.max()
        first, second = scene.points()
        parts.append((surface.discs(first, second, radii), to_rgba_array(colour, alpha)))
        marks = len(radii)
    # In one collection, because Matplotlib sorts by depth only within each.
    faces = np.concatenate([part.repeat(8 // part.shape[1], axis=1) for part, _ in parts])
    paints = np.concatenate([np.broadcast_to(paint, (len(part), 4)) for part, paint in parts])
    rims = paints.copy()
    if marks:
        rims[-marks:] = to_rgba_array(edge, alpha)
    ax.add_collection3d(
        Poly3DCollection(faces, facecolors=paints, edgecolors=rims, linewidths=width, clip_on=False)
    )

    reach = _RING + _TUBE
    for angle in np.arange(4) * (PI / 2.0):
        text = ring.text(ring.window.wrap(ring.window.from_radians(angle)))
        place = (reach + 0.8) * np.array([np.cos(angle), np.sin(angle), 0.0])
        ax.text(*place, text, ha="center", va="center", color=INK)
    caption = (
        f"Round the hole: {ring.label}\n"
        f"Round the tube: {tube.label}, rising through {tube.text(rim)} at the outer rim"
    )
    ax.text2D(0.5, 0.0, caption, ha="center", fontsize="small", transform=ax.transAxes)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), zlim=(-_TUBE, _TUBE), proj_type="ortho")
    ax.set_box_aspect((reach, reach, _TUBE), zoom=1.15)
    ax.view_init(_ELEVATION, np.degrees(azimuth))
    ax.set_axis_off()
    return ax
