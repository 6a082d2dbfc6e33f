"""Hypothesis strategies for angles and distributions, and checks of the laws that they obey.

It needs Hypothesis: ``pip install hypothesis``.
"""

try:
    import hypothesis  # noqa: F401
except ImportError as error:
    raise ImportError("scipy_circular.testing needs Hypothesis: pip install hypothesis") from error

from ._all import check_all
from ._checks import (
    check_cdf,
    check_complements,
    check_draws,
    check_logs,
    check_mobius_closure,
    check_normalisation,
    check_periodicity,
    check_quantiles,
)
from ._sphere_strategies import sphere_laws, sphere_mobius_maps, unit_vectors
from ._strategies import angles, circular_laws, mobius_maps, samples, windows
from ._summaries import check_entropy, check_fit, check_moments
from ._torus_checks import check_boxes, check_conditionals, check_marginals
from ._torus_strategies import torus_laws
from ._verdict import LawViolation

__all__ = [
    "LawViolation",
    "angles",
    "check_all",
    "check_boxes",
    "check_cdf",
    "check_complements",
    "check_conditionals",
    "check_draws",
    "check_entropy",
    "check_fit",
    "check_logs",
    "check_marginals",
    "check_mobius_closure",
    "check_moments",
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
