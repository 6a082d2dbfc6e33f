"""A warning for data that were fitted as exact, but lie on a grid too coarse for that."""

import warnings

import numpy as np

from .._core.data.grid import find_step
from .model import Model

# Any grid that matters gives ties among so many values.
_GLANCE = 64


def warn_if_rounded(model: Model) -> bool:
    """Warn if rounding would move a concentration by most of a standard error, and tell if so."""
    columns = model.exact_columns()
    firsts = (column[:_GLANCE].tolist() for column in columns)
    if all(len(set(values)) == len(values) for values in firsts) or np.isnan(model.loglik):
        return False
    periods = [p or 4.0 * np.ptp(x) for p, x in zip(model.periods, columns, strict=True)]
    steps = np.array(list(map(find_step, columns, periods)))
    if not steps.all():
        return False
    # The side of the heaviest cell, in probability; rounding adds step**2/12 to a variance.
    heights = model.dist.logpdf(np.transpose(columns).squeeze())
    side = np.exp((heights.max() + np.log(steps).sum()) / len(steps))
    if side**2 * model.size**0.5 < 2.0:
        return False
    step = f"{steps[0]:.6g}" if np.ptp(steps) == 0.0 else str(steps.round(6).tolist())
    warnings.warn(
        f"the data lie on a grid that is coarse for {model.title}, which biases a fit that takes "
        f"them as exact; pass resolution={step}, or resolution=0 if they are exact",
        stacklevel=3,
    )
    return True
