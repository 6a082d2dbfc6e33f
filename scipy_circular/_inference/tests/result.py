"""The outcome of a test, with an account of how it was reached."""

import warnings
from typing import Any, Literal

import numpy as np

from ..._core.elementwise import NAN, Real
from ..._core.hints import Array
from ..._core.records import SignificanceResult


class HypothesisResult(SignificanceResult):
    """The outcome of a test. It unpacks as ``statistic, pvalue``.

    Attributes
    ----------
    n_resamples
        The resamples behind the p-value, or 0 if it comes from a formula.
    resolution
        The step of the grid that the test allowed for, or None.
    allowed_for
        What else the p-value allows for: "series", "groups", relative "weights" or "nothing".
    effective_size
        The number of independent observations that would tell as much.
    """

    n_resamples: int = 0
    resolution: float | Array | None = None
    allowed_for: Literal["series", "groups", "weights", "nothing"] = "nothing"
    effective_size: float = NAN

    def __repr__(self) -> str:
        shown = (
            f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in (self._asdict() | vars(self)).items()
        )
        return f"HypothesisResult({', '.join(shown)})"


def outcome(statistic: Real, pvalue: Real, size: Real = NAN, **account: Any) -> HypothesisResult:
    """Return a result that holds, and so prints, only the parts of its account that apply."""
    statistic, pvalue = np.float64(statistic), np.float64(pvalue)
    result = HypothesisResult(statistic, pvalue)
    if "allowed_for" in account and np.any(np.isnan(pvalue) > np.isnan(statistic)):
        warnings.warn(
            "the rows do not vary, so the error of a series, of groups or of relative weights "
            "cannot be measured; the p-value is NaN",
            RuntimeWarning,
            stacklevel=3,
        )
    vars(result).update({name: x for name, x in account.items() if isinstance(x, np.ndarray) or x})
    result.effective_size = size
    return result
