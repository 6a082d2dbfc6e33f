"""The families that `compare` tries when it is given none."""

from typing import Any

import numpy as np
from scipy.stats import gamma, norm, weibull_min

from .._circle.families.cauchy import circcauchy
from .._circle.families.jones_pewsey import jones_pewsey
from .._circle.families.kato_jones import kato_jones
from .._circle.families.uniform import circuniform
from .._circle.families.vonmises import vonmises
from .._circle.families.wrapnorm import wrapnorm
from .._core.data.dataset import Data
from .._core.data.unit_vectors import length_tolerance, lengths_of
from .._models.abe_ley.family import abe_ley
from .._models.mixture.family import mixture
from .._models.product import product
from .._sphere.families.cauchy import spherical_cauchy
from .._sphere.families.poisson import poisson_kernel
from .._sphere.families.vonmises_fisher import vonmises_fisher
from .._torus.families.bivariate_vonmises.law import bivariate_vonmises
from .._torus.families.kato_pewsey.law import kato_pewsey
from .._torus.families.tree.law import tree_copula
from .._torus.joint.family import torus_joint

# With fewer observations, the flexible families fit noise, and AIC is too weak to say so.
_FEWEST_FLEXIBLE = 25
# With more angles, a mixture's components each need more rows than a sample usually has.
_MOST_MIXED = 12
# With more observations, BIC affords enough components, and AIC's longer path is slow.
_MOST_SHRUNK = 5000


def _with_lines(data: Data) -> dict[str, Any]:
    """Return families for angles beside columns on the line."""
    lengths = (data.values >= 0.0).all(axis=0)

    def independent(positive: Any) -> Any:
        pairs = zip(data.windows, lengths, strict=True)
        return product(
            *(vonmises if w else positive if is_length else norm for w, is_length in pairs)
        )

    plain = [independent(weibull_min), independent(gamma)]
    if data.dim == 2 and data.windows[0] and lengths[1]:
        plain.insert(0, abe_ley)
    mixed = data.size >= _FEWEST_FLEXIBLE and data.dim <= _MOST_MIXED
    return {family.name: family for family in [*plain, *map(mixture, plain[:2] * mixed)]}


def _on_a_sphere(data: Data) -> dict[str, Any]:
    dim = data.dim
    families: list[Any] = [vonmises_fisher, spherical_cauchy, *[poisson_kernel] * (dim > 2)]
    if data.size >= _FEWEST_FLEXIBLE and dim <= _MOST_MIXED:
        families += [mixture(vonmises_fisher), mixture(spherical_cauchy)]
    return {"uniform": spherical_cauchy(np.eye(1, dim)[0], 0.0)} | {f.name: f for f in families}


def _are_unit_vectors(data: Data) -> bool:
    """No table of angles has only rows of length 1. Rounded vectors count, and are then refused."""
    tolerance = length_tolerance(data.dtype, data.dim)
    errors = abs(lengths_of(data.values) - 1.0)
    if data.dim == 1 or not (np.any(data.values % 1.0) and np.nanmax(errors, initial=0.0) < 0.02):
        return False
    return bool(len(errors) >= 5 or errors.max() <= tolerance)


def default_candidates(data: Data) -> dict[str, Any]:
    """Return families by name, in radians."""
    dim, size = data.dim, data.size
    if None in data.windows:
        return _with_lines(data)
    if _are_unit_vectors(data):
        return _on_a_sphere(data)
    if dim == 1:
        plain: list[Any] = [circuniform, vonmises, circcauchy, wrapnorm]
        flexible: list[Any] = [kato_jones, jones_pewsey, mixture([vonmises, circuniform])]
        flexible += [mixture(vonmises), mixture(circcauchy)]
        if data.censored or data.spoiled:  # Mixtures take neither.
            flexible = flexible[:2]
        return {family.name: family for family in plain + flexible * (size >= _FEWEST_FLEXIBLE)}
    independent = product(*[vonmises] * dim)
    found: dict[str, Any] = {"product(vonmises, ...)": independent}
    if dim == 2:
        found |= {family.name: family for family in (kato_pewsey, bivariate_vonmises)}
    marginal = mixture(vonmises) if size >= _FEWEST_FLEXIBLE else vonmises
    found[f"torus_joint(tree_copula, {marginal.name})"] = torus_joint(tree_copula, marginal)
    if size < _FEWEST_FLEXIBLE or dim > _MOST_MIXED:
        return found
    found["mixture(product(vonmises, ...))"] = mixture(independent)
    if dim == 2:
        found["mixture(bivariate_vonmises)"] = mixture(bivariate_vonmises)
    elif dim <= 4:
        pairs = product(*[bivariate_vonmises] * (dim // 2), *[vonmises] * (dim % 2))
        found["mixture(product(bivariate_vonmises, ...))"] = mixture(pairs)
    if dim > 2 and size <= _MOST_SHRUNK:
        # BIC stops long before products have traced the dependence between so many angles.
        shrunk = mixture(independent, criterion="aic", shrinkage=1)
        found["mixture(product(vonmises, ...), shrinkage=1)"] = shrunk
    return found
