"""Labels that say which rows belong together."""

from typing import Any

import numpy as np

from ..elementwise import Real
from .dataset import Data


def group_numbers(groups: Any, rows: Data) -> Real:
    """Return the group of each row that was kept, numbered from 0."""
    labels = np.ma.asarray(groups)
    count = len(rows.values if rows.kept is None else rows.kept)
    if labels.size != count or count not in labels.shape:
        raise ValueError(
            f"groups has shape {labels.shape} but the data have {count} rows; "
            "give one label for each row"
        )
    labels = labels.ravel() if rows.kept is None else labels.ravel()[rows.kept]
    if labels.dtype.kind == "O":  # Such labels need not have an order.
        seen: dict[Any, int] = {}
        numbers = np.array([seen.setdefault(label, len(seen)) for label in labels.data])
        missing = any(label is None or str(label) in ("nan", "NaT", "<NA>") for label in seen)
    else:
        distinct, numbers = np.unique(labels.data, return_inverse=True)
        missing = bool(np.any(distinct != distinct))
    if missing or np.ma.is_masked(labels):
        raise ValueError("groups has a missing label; give that row a group, or leave it out")
    return numbers
