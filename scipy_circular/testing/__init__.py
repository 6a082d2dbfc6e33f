"""Hypothesis strategies for angles and circular laws, and checks of the laws that they obey.

Install with ``pip install "scipy_circular[testing]"``.
"""

try:
    import hypothesis  # noqa: F401
except ImportError as error:
    raise ImportError(
        'scipy_circular.testing needs Hypothesis: pip install "scipy_circular[testing]"'
    ) from error

from ._checks import (
    check_cdf,
    check_draws,
    check_mobius_closure,
    check_normalisation,
    check_periodicity,
    check_quantiles,
)
from ._strategies import angles, circular_laws, mobius_maps, samples, windows
from ._verdict import LawViolation

__all__ = [
    "LawViolation",
    "angles",
    "check_cdf",
    "check_draws",
    "check_mobius_closure",
    "check_normalisation",
    "check_periodicity",
    "check_quantiles",
    "circular_laws",
    "mobius_maps",
    "samples",
    "windows",
]
