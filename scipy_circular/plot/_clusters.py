"""The components of a mixture, and the colours that tell its clusters apart."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_rgba_array

from .._core.elementwise import Real
from .._models.mixture.base import MixtureLaw
from ._axes import DATA, POINTS

# Okabe and Ito's colours come first, but for the orange of the whole law.
_PALETTE = to_rgba_array(
    [
        POINTS,
        "#009E73",
        "#CC79A7",
        "#E69F00",
        DATA,
        "#666666",
        *colormaps["tab20b"](range(1, 20, 2)),
    ]
)


def cluster_colours(labels: Any) -> Real:
    return _PALETTE[np.asarray(labels) % len(_PALETTE)]


def is_mixture(law: Any) -> bool:
    return isinstance(law, MixtureLaw) and len(law.components) > 1


def colours_at(law: Any, x: Real) -> Real:
    """Return the colour of each row's likeliest component; None unless the law is a mixture."""
    return cluster_colours(law.classify(x)) if is_mixture(law) else None


def component_curves(law: Any, x: Real) -> list[tuple[Real, dict[str, Any]]]:
    """Return each component's part of a mixture's density, with the style of its curve."""
    if not is_mixture(law):
        return []
    style = {"linewidth": 1.1, "zorder": 1.9, "gid": "component"}
    return [
        (weight * part.pdf(x), {"color": cluster_colours(j), **style})
        for j, (weight, part) in enumerate(zip(law.weights, law.components, strict=True))
    ]
