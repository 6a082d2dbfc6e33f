"""Strategies for unit vectors, and for the laws and maps of the sphere."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy import stats

from .._core.checks import check_choice
from .._core.hints import Array
from .._sphere.families.cauchy import spherical_cauchy
from .._sphere.families.poisson import poisson_kernel
from .._sphere.families.vonmises_fisher import vonmises_fisher
from .._sphere.mobius import SphereMobius
from ._strategies import lengths

_FAMILIES = {f.name: f for f in (spherical_cauchy, poisson_kernel, vonmises_fisher)}
_USUAL_DIMS = st.sampled_from([3, 2, 4, 10])
_SEEDS = st.integers(0, 2**32 - 1)


@st.composite
def unit_vectors(draw: st.DrawFn, dim: int = 3) -> Array:
    """Return a strategy for unit vectors: on an axis, very near one, or anywhere.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular import testing
    >>> find(testing.unit_vectors(3), lambda x: True)
    array([1., 0., 0.])
    """
    noise = np.random.default_rng(draw(_SEEDS)).standard_normal(dim)
    vector = 0.0 + draw(st.sampled_from([0.0, 1e3, 1.0, 1e-9])) * noise
    vector[draw(st.integers(0, dim - 1))] += draw(st.sampled_from([1.0, -1.0]))
    return vector / np.linalg.norm(vector)


@st.composite
def sphere_laws(
    draw: st.DrawFn, family: str | None = None, *, dim: int | None = None, extreme: bool = False
) -> Any:
    """Return a strategy for frozen laws on the sphere.

    Parameters
    ----------
    family : {"spherical_cauchy", "poisson_kernel", "vonmises_fisher"}, optional
        The default is any of them.
    dim : int, optional
        The length of the vectors. The default is 2, 3, 4 or 10.
    extreme : bool, optional
        Whether peaks may be as narrow as 1e-9 radians.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular import testing
    >>> find(testing.sphere_laws("poisson_kernel"), lambda law: law.dim == 4).dim
    4
    """
    name = family or draw(st.sampled_from(list(_FAMILIES)))
    check_choice("family", name, _FAMILIES)
    pole = draw(unit_vectors(dim or draw(_USUAL_DIMS)))
    xi = draw(lengths(0.9, 9 if extreme else None))
    return _FAMILIES[name](pole, xi / (1.0 - xi) ** 2 if name == "vonmises_fisher" else xi)


@st.composite
def sphere_mobius_maps(draw: st.DrawFn, dim: int = 3) -> SphereMobius:
    """Return a strategy for Möbius maps of the sphere, with and without a rotation.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular import testing
    >>> find(testing.sphere_mobius_maps(4), lambda mobius: True).dim
    4
    """
    seed = draw(st.none() | _SEEDS)
    rotation = None if seed is None else stats.special_ortho_group.rvs(dim, random_state=seed)
    return SphereMobius(draw(lengths(0.9, None)) * draw(unit_vectors(dim)), rotation)
