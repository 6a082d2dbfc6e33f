"""Data and a law of several components, laid out on common axes."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._circle.frozen import rv_circular_frozen
from .._core.data.dataset import count_columns
from .._core.elementwise import Real
from .._core.window import Window
from .._torus.base import rv_torus_frozen
from ._axes import angle_label, label_turn
from ._bins import bin_shares
from ._clusters import colours_at
from ._data import read_rows, window_of

# More points than this hide each other, so they are counted in cells.
_MOST_POINTS = 20_000
# A turn may be cut at so many places.
_CUTS = 24
_TAIL = 0.002
_VISIBLE_STEP = 0.01  # As a share of the axis.


@dataclass(frozen=True)
class Component:
    """One axis of a plot. It has no window if it is on the line, and a step of 0 if not rounded."""

    label: str
    window: Window | None
    ends: tuple[float, float]
    values: Real
    step: float

    def binned(self, bins: int) -> tuple[Any, Real]:
        """Return each row's density in each of even bins, as a sparse table, and their edges."""
        edges = np.linspace(*self.ends, bins + 1)
        shares = bin_shares(self.values, self.step, edges, periodic=self.window is not None)
        return shares / (edges[1] - edges[0]), edges

    def text(self, value: float) -> str:
        return angle_label(value, self.window) if self.window else f"{value:.3g}"

    def mark(self, axis: Any, crowded: bool = False) -> None:
        """Set the limits, ticks and label. In a row of panels, the last tick would hit the next."""
        if self.window:
            label_turn(axis, self.window, closed=not crowded)
        else:
            axis.axes.set(**{f"{axis.axis_name}lim": self.ends})
            axis.set_major_locator(MaxNLocator(4, prune="upper" if crowded else None))
        axis.set_label_text(self.label)
        if crowded:
            axis.set_tick_params(labelsize="small")

    def nodes(self, law: Any, count: int) -> Real:
        """Return points from end to end that also resolve a narrow peak of `law`."""
        tails = np.geomspace(1e-5, 1.0 / count, 12)
        body = np.linspace(0.0, 1.0, count // 2)[1:-1]
        quantiles = law.ppf(np.concatenate([tails, body, 1.0 - tails]))
        if self.window:
            quantiles = self.window.wrap(quantiles)
        return np.union1d(np.linspace(*self.ends, count), quantiles.clip(*self.ends))


@dataclass(frozen=True)
class Scene:
    """What is to be drawn. There may be no data, and so no weights, or no law."""

    components: list[Component]
    weights: Real
    law: Any
    colours: Real = None  # Of each row's cluster, if the law is a mixture.

    @classmethod
    def checked(
        cls,
        x: ArrayLike | None,
        dist: Any,
        weights: ArrayLike | None,
        ends: tuple[float | None, float | None],
        labels: Sequence[str] | None,
        linear: Sequence[int] = (),
        resolution: Any = "auto",
        ax: Any = None,
    ) -> Scene:
        if isinstance(x, rv_torus_frozen) or (x is None and dist is None):
            raise ValueError("pass data of shape (n, d) as x, a frozen law as dist=, or both")
        if not (dist is None or isinstance(dist, rv_torus_frozen)):
            raise ValueError(
                f"dist must be a frozen law of two or more components, not {dist!r}; "
                "call a family with its parameters, or use rose or density for one angle"
            )
        dim = dist.dim if dist else count_columns(x)
        if dim < 2:
            raise ValueError(
                f"x must have shape (n, d), with one observation a row, but has shape "
                f"{np.shape(x)}; use rose for one angle"  # type: ignore[arg-type]
            )
        if labels is None:
            labels = getattr(x, "columns", None)
        if not set(linear) <= set(range(dim)):
            raise ValueError(f"linear={linear!r} must list columns from 0 to {dim - 1}")
        laws = [dist and dist.marginal(j) for j in range(dim)]
        circular = [
            isinstance(law, rv_circular_frozen) if dist else j not in linear
            for j, law in enumerate(laws)
        ]
        windows = [
            window_of(law, *ends) if c else None for law, c in zip(laws, circular, strict=True)
        ]
        data = None if x is None else read_rows(x, windows, weights, stacklevel=3)
        if labels is not None and (isinstance(labels, str) or len(labels) != dim):
            raise ValueError(f"labels={labels!r} must hold {dim} names, one a component")
        # Only the steps: the rows keep their order, which a colour for each point relies on.
        steps = np.zeros(dim) if data is None else data.rounded(resolution, always=True).steps

        components = []
        for j, (law, window, step) in enumerate(zip(laws, windows, steps, strict=True)):
            values: Real = None if data is None else data.values[:, j]
            if window and ends == (None, None):
                if data is not None:
                    window = _between_clusters(window, values, data.counts, step)
                if ax is not None and ax.has_data() and j < 2:
                    window = _as_drawn(window, (ax.get_xlim(), ax.get_ylim())[j])
            if window and data is not None:
                values = window.wrap(values)
            default = rf"$\theta_{{{j}}}$" if window else f"$x_{{{j}}}$"
            label = default if labels is None else str(labels[j])
            limits = window.ends if window else _line_ends(values, step, law)
            components.append(Component(label, window, limits, values, step))
        if data is None:
            return cls(components, None, dist)
        colours = colours_at(dist, data.values) if len(data.values) <= _MOST_POINTS else None
        return cls(components, data.counts / data.counts.max(), dist, colours)

    @property
    def is_binned(self) -> bool:
        return self.weights is not None and len(self.weights) > _MOST_POINTS

    def pair(self, first: int, second: int) -> Scene:
        law = self.law and self.law.marginal([first, second])
        return Scene(
            [self.components[first], self.components[second]], self.weights, law, self.colours
        )

    def require_pair(self) -> None:
        if (dim := len(self.components)) != 2:
            raise ValueError(
                f"this plot takes two components, not {dim}; use pairs, or pass x[:, :2] and "
                "dist.marginal([0, 1])"
            )

    def binned(self) -> tuple[Real, Real, Real]:
        """Return the data's density in cells, and the cells' edges on each of two axes."""
        cells = 90 if self.is_binned else 36
        (first, x), (second, y) = (component.binned(cells) for component in self.components)
        shares = self.weights / self.weights.sum()
        return (first.multiply(shares[:, None]).T @ second).toarray(), x, y

    def points(self) -> list[Real]:
        """Return where to draw the rows. Those of a coarse grid are scattered over their cells.

        Otherwise they would hide each other. Weighted rows stay put, since their size tells.
        """
        places = []
        for c in self.components:
            values, (low, high) = c.values, c.ends
            coarse = c.step > _VISIBLE_STEP * (high - low)
            if coarse and self.weights.min() == 1.0 and len(np.unique(values)) < len(values):
                # Seeded by the data, so that a column is drawn alike in every panel and run.
                rng = np.random.default_rng(zlib.crc32(c.label.encode() + values.tobytes()))
                values = values + c.step * rng.uniform(-0.5, 0.5, len(values))
                values = c.window.wrap(values) if c.window else values.clip(low, high)
            places.append(values)
        return places

    def point_areas(self) -> Real:
        """Return each point's area as a share of the largest that a plot draws."""
        return self.weights / self.weights.max() * min(1.0, (80.0 / len(self.weights)) ** 0.5)


def _between_clusters(window: Window, values: Real, weights: Real, step: float) -> Window:
    """Move a window whose ends split a cluster, so that they lie where the data are fewest."""
    width = window.period / _CUTS
    edges = window.low + width * np.arange(_CUTS + 1)
    weights = weights / weights.max()
    totals = weights @ bin_shares(window.wrap(values), step, edges, periodic=True)
    near = totals + np.roll(totals, 1)
    wider = near + 0.5 * (np.roll(near, 1) + np.roll(near, -1))
    best = int(wider.argmin())
    # The gain must be large, and beyond what chance would give.
    if near[0] <= 2.0 * near[best] + 3.0 * np.sqrt(near[0]) or near[0] < 0.01 * totals.sum():
        return window
    low = window.low + width * (best if best <= _CUTS // 2 else best - _CUTS)
    return Window(low, low + window.period)


def _as_drawn(window: Window, limits: tuple[float, float]) -> Window:
    """Keep the turn that an earlier plot on the same axes chose."""
    return Window(*limits) if np.isclose(limits[1] - limits[0], window.period) else window


def _line_ends(values: Real, step: float, law: Any) -> tuple[float, float]:
    """Span all the data and the bulk of the law, with a margin where the support allows one."""
    reach = [] if law is None else list(law.ppf([_TAIL, 1.0 - _TAIL]))
    if values is not None:
        reach += [values.min(), values.max()]
    low, high = min(reach), max(reach)
    margin = max(0.04 * (high - low), 0.5 * step) or 0.5
    floor, ceiling = (-np.inf, np.inf) if law is None else law.support()
    return min(low, max(low - margin, floor)), max(high, min(high + margin, ceiling))
