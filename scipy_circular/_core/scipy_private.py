"""The one module that reaches for SciPy's private names."""

from typing import Any

from scipy._lib._util import check_random_state
from scipy.stats import CensoredData
from scipy.stats._continuous_distns import FitDataError
from scipy.stats._distn_infrastructure import _ShapeInfo as ShapeInfo
from scipy.stats._distn_infrastructure import rv_continuous_frozen

__all__ = [
    "FitDataError",
    "ShapeInfo",
    "censored_parts",
    "check_random_state",
    "rv_continuous_frozen",
    "shape_domains",
]


def censored_parts(data: CensoredData) -> tuple[Any, Any, Any, Any]:
    """Return the exact, left-censored, right-censored and interval values."""
    return data._uncensored, data._left, data._right, data._interval


def shape_domains(family: Any) -> list[tuple[float, float]]:
    """Return the bounds of each shape of a family on the line; infinite if it declares none."""
    if not hasattr(family, "_shape_info"):
        return [(-float("inf"), float("inf"))] * int(family.numargs)
    return [(float(info.endpoints[0]), float(info.endpoints[1])) for info in family._shape_info()]
