"""Strategies for laws on the torus. Constraints hold by construction, so nothing is filtered."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy import stats

from .._core.checks import check_choice
from .._core.storage import is_ours
from .._core.window import Window
from .._models.abe_ley.family import abe_ley
from .._torus.base import rv_torus_frozen
from .._torus.families.bivariate_vonmises.law import bivariate_vonmises
from .._torus.families.copula.law import torus_copula
from .._torus.families.kato_pewsey.law import kato_pewsey
from .._torus.families.tree.law import tree_copula
from .._torus.families.trivariate.law import trivariate_copula
from .._torus.families.wehrly_johnson import wehrly_johnson_copula
from .._torus.joint.family import torus_joint
from ._strategies import FAMILIES, Ends, angles, lengths, powers_of_ten, windows

_SIGNS = st.sampled_from([1, -1])
_ON_THE_LINE = st.one_of(
    st.builds(stats.norm, st.floats(-10.0, 10.0), powers_of_ten(-1, 1)),
    st.builds(stats.weibull_min, st.floats(1.0, 4.0), scale=powers_of_ten(-1, 1)),
)
_COPULA_DIMS = {
    "wehrly_johnson_copula": [2],
    "trivariate_copula": [3],
    "torus_copula": range(2, 7),
    "tree_copula": range(2, 7),
}
_DIMS = {"kato_pewsey": [2], "bivariate_vonmises": [2], **_COPULA_DIMS, "torus_joint": range(2, 7)}
_WITH_A_LENGTH = {"abe_ley": [2]}
_USUAL_DIMS = (2, 3, 4)


class _Builder:
    """Draws the parameters of each family, in a method that has its name."""

    def __init__(self, draw: st.DrawFn, extreme: bool, linear: bool, window: Ends | None) -> None:
        self.draw, self.extreme, self.linear, self.given = draw, extreme, linear, window
        self.window = window or draw(windows())
        self.lengths = lengths(0.8, 4 if extreme else None)

    def several(self, count: int, values: st.SearchStrategy[Any]) -> list[Any]:
        return [self.draw(values) for _ in range(count)]

    def directions(self) -> list[float]:
        return self.several(2, angles(*self.window, turns=1))

    def circular(self) -> Any:
        """Return a law on the circle that is about as concentrated as the closed families."""
        low, high = self.given or self.draw(windows())
        name, length = self.draw(st.sampled_from(list(FAMILIES))), self.draw(self.lengths)
        shapes = {
            "circuniform": [],
            "vonmises": [length / (1.0 - length)],
            "wrapnorm": [(1.0 - length) ** 0.5 * (high - low) / 4.0],
        }
        loc = self.draw(angles(low, high, turns=1))
        return FAMILIES[name].on(low, high)(*shapes.get(name, [length]), loc=loc)

    def kato_pewsey(self, dim: int) -> Any:
        mu, xi = self.directions(), self.several(2, self.lengths)
        return kato_pewsey.on(*self.window)(mu, xi, self.draw(self.lengths) * self.draw(_SIGNS))

    def bivariate_vonmises(self, dim: int) -> Any:
        sizes = st.floats(0.0, 5.0)
        if self.extreme:
            sizes |= powers_of_ten(-8, 4)
        mu, kappa = self.directions(), self.several(2, sizes)
        interaction = np.multiply(self.several(4, sizes), self.several(4, _SIGNS)).reshape(2, 2)
        return bivariate_vonmises.on(*self.window)(mu, kappa, interaction)

    def abe_ley(self, dim: int) -> Any:
        mu, kappa = self.directions()[0], 2.0 * np.arctanh(self.draw(self.lengths))
        skew, shape = self.draw(st.floats(-1.0, 1.0)), self.draw(st.floats(1.0, 4.0))
        return abe_ley.on(*self.window)(mu, kappa, skew, shape, self.draw(powers_of_ten(-1, 1)))

    def wehrly_johnson_copula(self, dim: int) -> Any:
        return wehrly_johnson_copula.on(*self.window)(self.circular(), self.draw(_SIGNS))

    def trivariate_copula(self, dim: int) -> Any:
        # With rho_jk = w_j w_k, the law is valid when one weight outweighs the other two together.
        reach = max(self.draw(self.lengths), 1e-6)
        odds = self.draw(powers_of_ten(0, 4 if self.extreme else 1))
        spokes = np.multiply([odds, 1.0], self.several(2, _SIGNS)) * (reach / (1.0 + odds))
        a, b, c = self.draw(st.permutations([1.0, *spokes.tolist()]))
        scale = self.draw(powers_of_ten(0, 3))
        return trivariate_copula.on(*self.window)(scale * a * b, scale * a * c, scale * b * c)

    def torus_copula(self, dim: int) -> Any:
        rho, pairs = np.zeros((dim, dim)), np.triu_indices(dim, 1)
        rho[pairs] = self.several(len(pairs[0]), st.integers(-1000, 1000))
        rho = (rho + rho.T) / 1000.0
        # The usual bound, or the trace of a diagonal that lifts the lowest eigenvalue to zero.
        bound = -dim * np.linalg.eigvalsh(rho)[0] if self.draw(st.booleans()) else abs(rho).sum()
        reach = self.draw(lengths(0.7, 2 if self.extreme else None))
        return torus_copula.on(*self.window)(rho * (reach / (bound or 1.0)), 1.0)

    def tree_copula(self, dim: int) -> Any:
        # Each angle hangs from an earlier one, in a random order of them all.
        order = self.draw(st.permutations(range(dim)))
        edges = [(order[self.draw(st.integers(0, k - 1))], order[k]) for k in range(1, dim)]
        pairs = [self.wehrly_johnson_copula(2) for _ in edges]
        return tree_copula.on(*self.window)(edges, pairs)

    def torus_joint(self, dim: int) -> Any:
        name = self.draw(st.sampled_from([n for n, dims in _COPULA_DIMS.items() if dim in dims]))
        copula, marginals = getattr(self, name)(dim), [self.circular()]
        for _ in range(dim - 1):
            on_the_line = self.linear and self.draw(st.booleans())
            marginals.append(self.draw(_ON_THE_LINE) if on_the_line else self.circular())
        marginals = self.draw(st.permutations(marginals))
        signs, offsets = self.several(dim, _SIGNS), self.several(dim, angles(turns=1))
        return torus_joint(copula, marginals, signs, offsets)


def torus_laws(
    family: Any = None,
    *,
    dim: int | None = None,
    extreme: bool = False,
    window: Ends | None = None,
    linear: bool = False,
    parameters: Sequence[st.SearchStrategy[Any]] | None = None,
) -> st.SearchStrategy[rv_torus_frozen]:
    """Generate valid frozen laws on the torus.

    Parameters
    ----------
    family : rv_torus or str, optional
        One of the families, or its name. The default draws from all that can have `dim`.
    dim : int, optional
        The number of components, from 2 to 6. The default draws from 2 to 4.
    extreme : bool, optional
        Moderate laws have xi and rho up to 0.8 in size, and kappa and interaction up to 5.
        Extreme ones reach 1 - 1e-4 and 1e4. The couplings of `trivariate_copula` go as far
        towards their bound as xi does to 1, and those of `torus_copula` 70% or 99% of the way.
    window : (float, float), optional
        The window of every angle. The default draws from `windows`, and each marginal of a
        `torus_joint` then has its own.
    linear : bool, optional
        Whether a `torus_joint` may have normal and Weibull marginals. One is always circular.
        With it, the default families include `abe_ley`.
    parameters : list of strategies, optional
        For your own `family`, one for each argument, with angles in radians. A law with an `on`
        method is then moved to the window.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular.testing import torus_laws
    >>> find(torus_laws("kato_pewsey"), lambda dist: True)
    kato_pewsey(mu=[0.0, 0.0], xi=[0.0, 0.0], rho=0.0)
    """
    if parameters is not None:
        if not callable(family):
            raise ValueError(f"parameters needs a family to call, not {family!r}")
        return st.builds(
            lambda law, ends: law.on(*ends) if hasattr(law, "on") else law,
            st.builds(family, *parameters),
            st.just(window) if window else windows(),
        )
    if callable(family) and not is_ours(type(family)):
        raise ValueError(
            f"for {family!r}, give a strategy for each argument, as in parameters=[st.floats(0, 5)]"
        )
    offered = _DIMS | _WITH_A_LENGTH
    usual = list(offered if linear else _DIMS)
    names = usual if family is None else [getattr(family, "name", family)]
    check_choice("family", names[0], offered)
    ends = None if window is None else Window.checked(*window).ends
    wanted = _USUAL_DIMS if dim is None else (dim,)
    choices = {n: dims for n in names if (dims := [d for d in offered[n] if d in wanted])}
    if not choices:
        possible = sorted({d for name in names for d in offered[name]})
        raise ValueError(f"dim={dim} is not on offer for {', '.join(names)}; use one of {possible}")

    @st.composite
    def laws(draw: st.DrawFn) -> Any:
        name = draw(st.sampled_from(list(choices)))
        build = getattr(_Builder(draw, extreme, linear, ends), name)
        return build(draw(st.sampled_from(choices[name])))

    return laws()
