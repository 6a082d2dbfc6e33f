"""The highest point of a density that has no formula for it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..elementwise import INF, Real
from ..scales import Scale
from .maximise import maximise

_CLIMBS = 16


@np.errstate(all="ignore")
def highest_point(
    log_density: Callable[[Real], Real], candidates: Real, bounds: Any = None
) -> Real:
    """Climb from the highest candidates. Points are rows, with a spread of about 1."""
    ends = [(-INF, INF)] * candidates.shape[1] if bounds is None else bounds
    starts = candidates[np.argsort(-log_density(candidates))[:_CLIMBS]]
    tops, heights = maximise(
        # A pole is as high as anything, but the climb needs a number for it.
        lambda points, _: np.minimum(log_density(points), 1e3),
        starts,
        [Scale(low=low, high=high) for low, high in ends],
        last_gain=1e-15,
    )
    return tops[heights.argmax()]
