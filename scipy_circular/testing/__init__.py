"""Hypothesis strategies for angles and distributions, and checks of the laws that they obey.

It needs Hypothesis: ``pip install hypothesis``.
"""

try:
    import hypothesis  # noqa: F401
except ImportError as error:
    raise ImportError("scipy_circular.testing needs Hypothesis: pip install hypothesis") from error

from ._checks import (
    check_cdf,
    check_draws,
    check_mobius_closure,
    check_normalisation,
    check_periodicity,
    check_quantiles,
)
from ._sphere_strategies import sphere_laws, sphere_mobius_maps, unit_vectors
from ._strategies import angles, circular_laws, mobius_maps, samples, windows
from ._torus_checks import check_conditionals, check_marginals
from ._torus_strategies import torus_laws
from ._verdict import LawViolation

__all__ = [
    "LawViolation",
    "angles",
    "check_cdf",
    "check_conditionals",
    "check_draws",
    "check_marginals",
    "check_mobius_closure",
    "check_normalisation",
    "check_periodicity",
    "check_quantiles",
    "circular_laws",
    "mobius_maps",
    "samples",
    "sphere_laws",
    "sphere_mobius_maps",
    "torus_laws",
    "unit_vectors",
    "windows",
]
