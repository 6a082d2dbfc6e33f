"""Data and a law of several components, laid out on common axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._circle.frozen import rv_circular_frozen
from .._core.data.observations import Observations
from .._core.elementwise import Real
from .._core.window import Window
from .._torus.base import rv_torus_frozen
from .._torus.fitting import read_rows
from ._axes import angle_label, label_turn
from ._data import DEGREES, window_of

# More points than this hide each other, so they are counted in cells.
_MOST_POINTS = 5000
_TAIL = 0.002


@dataclass(frozen=True)
class Component:
    """One axis of a plot. It has no window if it is on the line."""

    label: str
    window: Window | None
    ends: tuple[float, float]
    values: Real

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

    @classmethod
    def checked(
        cls,
        x: ArrayLike | None,
        dist: Any,
        weights: ArrayLike | None,
        ends: tuple[float | None, float | None],
        labels: Sequence[str] | None,
        linear: Sequence[int] = (),
    ) -> "Scene":
        if isinstance(x, rv_torus_frozen) or (x is None and dist is None):
            raise ValueError("pass data of shape (n, d) as x, a frozen law as dist=, or both")
        if not (dist is None or isinstance(dist, rv_torus_frozen)):
            raise ValueError(
                f"dist must be a frozen law of two or more components, not {dist!r}; "
                "call a family with its parameters, or use rose or density for one angle"
            )
        dim: Any = dist and dist.dim
        rows = None if x is None else read_rows(x, dim, None, weights, "omit")
        columns = [None] * dim if rows is None else list(rows.columns)
        if labels is None:
            labels = getattr(x, "columns", None)
        if labels is not None and (isinstance(labels, str) or len(labels) != len(columns)):
            raise ValueError(f"labels={labels!r} must hold {len(columns)} names, one a component")
        if not set(linear) <= set(range(len(columns))):
            raise ValueError(f"linear={linear!r} must list columns from 0 to {len(columns) - 1}")

        components = []
        for j, values in enumerate(columns):
            law = dist and dist.marginal(j)
            window = None
            if isinstance(law, rv_circular_frozen) if dist else j not in linear:
                window = window_of(law, *ends)
                if values is not None:
                    Observations(values, window).warn_if_degrees(stacklevel=3, remedy=DEGREES)
                    values = window.wrap(values)
            default = rf"$\theta_{{{j}}}$" if window else f"$x_{{{j}}}$"
            label = default if labels is None else str(labels[j])
            limits = window.ends if window else _line_ends(values, law)
            components.append(Component(label, window, limits, values))
        return cls(components, None if rows is None else rows.weights, dist)

    @property
    def is_binned(self) -> bool:
        return self.weights is not None and len(self.weights) > _MOST_POINTS

    def pair(self, first: int, second: int) -> "Scene":
        law = self.law and self.law.marginal([first, second])
        return Scene([self.components[first], self.components[second]], self.weights, law)

    def require_pair(self) -> None:
        if (dim := len(self.components)) != 2:
            raise ValueError(
                f"this plot takes two components, not {dim}; use pairs, or pass x[:, :2] and "
                "dist.marginal([0, 1])"
            )

    def binned(self) -> tuple[Real, Real, Real]:
        """Return the data's density in cells, and the cells' edges on each of two axes."""
        # Both counts divide 360, so that whole degrees fall evenly.
        cells = 36 if len(self.weights) < 50_000 else 90
        columns, box = zip(*((c.values, c.ends) for c in self.components), strict=True)
        first, second = columns
        return np.histogram2d(first, second, cells, box, density=True, weights=self.weights)

    def point_areas(self) -> Real:
        """Return each point's area as a share of the largest that a plot draws."""
        return self.weights / self.weights.max() * min(1.0, (80.0 / len(self.weights)) ** 0.5)


def _line_ends(values: Real, law: Any) -> tuple[float, float]:
    """Span all the data and the bulk of the law, with a margin where the support allows one."""
    reach = [] if law is None else list(law.ppf([_TAIL, 1.0 - _TAIL]))
    if values is not None:
        reach += [values.min(), values.max()]
    low, high = min(reach), max(reach)
    margin = 0.04 * (high - low) or 0.5
    floor, ceiling = (-np.inf, np.inf) if law is None else law.support()
    return min(low, max(low - margin, floor)), max(high, min(high + margin, ceiling))
