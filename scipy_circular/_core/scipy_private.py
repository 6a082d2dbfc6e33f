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
]


def censored_parts(data: CensoredData) -> tuple[Any, Any, Any, Any]:
    """Return the exact, left-censored, right-censored and interval values."""
    return data._uncensored, data._left, data._right, data._interval
