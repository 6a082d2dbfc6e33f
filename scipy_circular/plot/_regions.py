"""Highest-density regions of a law of two components, found on a grid."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import real_array
from .._core.elementwise import Real
from .._torus.numerical.levels import Levels
from ._scene import Component

SHARES = (0.25, 0.5, 0.75, 0.9)


class Regions(NamedTuple):
    """The density at (x[i], y[j]) is density[j, i]. It exceeds heights[k] with chance shares[k].

    Heights rise, as Matplotlib needs them to. A flat density has none.
    """

    x: Real
    y: Real
    density: Real
    heights: Real
    shares: Real


def checked_shares(shares: ArrayLike) -> Real:
    values = np.unique(real_array(shares, "shares"))[::-1]
    if not (values.size and ((values > 0.0) & (values < 1.0)).all()):
        raise ValueError(f"shares must lie between 0 and 1, such as (0.5, 0.9), not {shares!r}")
    return values


def _widths(component: Component, law: Any, nodes: Real) -> Real:
    """Return the width that each node stands for, so that the marginal's masses are exact."""
    edges = np.concatenate([nodes[:1], 0.5 * (nodes[1:] + nodes[:-1]), nodes[-1:]])
    if component.window:
        masses = law.prob(edges[:-1], edges[1:])
    else:
        masses = np.diff(law.cdf(edges[1:-1]), prepend=0.0, append=1.0)
    return np.nan_to_num(masses / law.pdf(nodes), posinf=0.0, neginf=0.0)


@np.errstate(all="ignore")
def find_regions(law: Any, components: Sequence[Component], shares: Real, count: int) -> Regions:
    """Evaluate the law on about `count` nodes a side, and more where its marginals peak."""
    marginals = law.marginal(0), law.marginal(1)
    x, y = (c.nodes(m, count) for c, m in zip(components, marginals, strict=True))
    density = law.pdf(np.stack(np.meshgrid(x, y), axis=-1))
    # A pole at the end of a marginal's support is drawn as high as its neighbours.
    density = np.nan_to_num(density, posinf=density[np.isfinite(density)].max())
    if np.ptp(density) <= 1e-9 * density.max():
        return Regions(x, y, density, shares[:0], shares[:0])
    across, up = map(_widths, components, marginals, (x, y), strict=True)
    heights = np.exp(Levels(np.log(density), density * np.outer(up, across)).log_level(shares))
    heights, distinct = np.unique(heights, return_index=True)
    return Regions(x, y, density, heights, shares[distinct])
