"""Weights that count observations, and weights of which only the ratios matter."""

import numpy as np

from ..checks import check_choice
from ..elementwise import Real


def are_relative(weights: Real, weighting: str) -> bool:
    """Tell whether weights, or None, are not counts. "auto" takes whole numbers as counts."""
    check_choice("weighting", weighting, ("auto", "counts", "relative"))
    if weights is None or weighting == "counts":
        return False
    return weighting == "relative" or bool(np.any(weights != np.rint(weights)))


def scale_free(weights: Real) -> Real:
    """Scale relative weights to add up to Kish's effective size, (sum w)**2 / sum w**2.

    They may then stand for counts wherever a rough sample size will do, as in BIC.
    """
    weights = weights / weights.max()
    return weights * (weights.sum() / (weights @ weights))
