"""Calms: rows whose speed is 0. Whatever stands for their direction is not one."""

from typing import Any

import numpy as np

from ..checks import real_array


def set_aside(data: Any, weights: Any, speed: int) -> tuple[Any, float]:
    """Return a table with its calms masked, and their share of the rows whose speed is known."""
    values = real_array(data, "data")
    speeds = values[:, speed]
    if not (calm := speeds == 0.0).any():
        return data, 0.0
    counts = np.ones(len(calm)) if weights is None else real_array(weights, "weights")
    for wrong in counts[calm & ((counts < 0.0) | np.isinf(counts))]:
        raise ValueError(f"weights must be finite and at least 0, but one is {wrong}")
    known = ~np.isnan(speeds + counts)
    if not np.any(counts[known & ~calm]):
        raise ValueError("every speed is 0, and a calm has no direction; pass rows with some wind")
    mask = np.ma.getmaskarray(data) if np.ma.isMaskedArray(data) else np.zeros(values.shape, bool)
    share = float(counts[calm & known].sum() / counts[known].sum())
    return np.ma.MaskedArray(values, mask | calm[:, None]), share
