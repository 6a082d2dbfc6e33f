"""The copula on the d-torus whose density is the reciprocal of a sum of cosines."""

import itertools
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from ...._core.checks import check_choice, finite_numbers, real_array
from ...._core.data.dataset import count_columns
from ...._core.elementwise import NAN, Real
from ...._core.hints import Array, NanPolicy, OptionalArray
from ...._core.parameters import Parameter
from ...._core.scales import Scale
from ...._core.window import FROM_ZERO, Window
from ...family import rv_torus
from ...fitting import Rows, read_rows
from .conditionals import Section
from .denominator import Denominator
from .fit import MAX_LIKELIHOOD_DIM, fit_couplings
from .specification import CopulaSpecification

MAX_DIM = 100


def _check_dim(dim: int) -> None:
    if dim > MAX_DIM:
        raise ValueError(f"torus_copula is limited to {MAX_DIM} angles, not {dim}; use fewer")


def _checked_couplings(rho: ArrayLike) -> Real:
    shape = real_array(rho, "rho").shape
    if len(shape) != 2 or shape[0] != shape[1] or shape[0] < 2:
        raise ValueError(f"rho must be a d x d matrix with d >= 2, but has shape {shape}")
    _check_dim(shape[0])
    matrix = np.array(finite_numbers("rho", rho, shape))
    for j in np.flatnonzero(matrix.diagonal()):
        raise ValueError(f"rho must have a zero diagonal, but rho[{j}, {j}] = {matrix[j, j]}")
    for j, k in np.argwhere(abs(matrix - matrix.T) > 1e-13 * abs(matrix).max()):
        raise ValueError(
            f"rho must be symmetric, but rho[{j}, {k}] = {matrix[j, k]} and rho[{k}, {j}] = "
            f"{matrix[k, j]}; fill in both triangles"
        )
    return 0.5 * (matrix + matrix.T)


def _checked_denominator(rho: Real, c1: float) -> Denominator:
    if not c1 > 0.0:
        raise ValueError(f"c1 must be positive, not {c1}")
    form, usual = Denominator(rho / c1), float(abs(rho).sum())
    if c1 < usual * (1.0 - form.rounding):
        if not form.floor > form.rounding:
            raise ValueError(
                f"c1 = {c1} is too small to prove the density positive; make it at least "
                f"2 sum|rho_jk| = {usual}, or above about {c1 * (1.0 - form.floor):.4g}, the least "
                "trace of a diagonal that makes rho positive definite"
            )
    elif not form.base and (lags := len(rho) - connected_components(rho != 0.0)[0]) < 3:
        raise ValueError(
            f"at c1 = 2 sum|rho_jk| = {c1} the density has a pole, which is integrable only if the "
            f"couplings link 3 or more independent lags, and these link {lags}; raise c1"
        )
    return form


class TorusCopula(Section):
    """A frozen `torus_copula`."""

    _parameters = ("rho", "c1")

    def __init__(self, window: Window, rho: ArrayLike, c1: float) -> None:
        self._rho, self._c1 = _checked_couplings(rho), finite_numbers("c1", c1, ())
        super().__init__(_checked_denominator(self._rho, self._c1), (*range(len(self._rho)),), {})
        self._window = window
        self._mean_reciprocal = self._total / self._c1

    @property
    def rho(self) -> Array:
        """The couplings."""
        return self._rho.copy()

    @property
    def c1(self) -> float:
        """The denominator's constant term."""
        return float(self._c1)

    @property
    def mean_reciprocal(self) -> float:
        """The mean of 1/D over the torus. The normaliser is this times (2 pi)**d."""
        return float(self._mean_reciprocal)

    @property
    def normaliser_error(self) -> float:
        """An estimate, on the high side, of the normaliser's relative error."""
        return self._log_total.error + self._denominator.rounding

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        if len(kept) < self.dim:
            return super()._marginal(kept)
        return TorusCopula(FROM_ZERO, self._rho[np.ix_(kept, kept)], self._c1)


def _uses_likelihood(method: str | None, dim: int) -> bool:
    _check_dim(dim)
    if method is None:
        return dim <= MAX_LIKELIHOOD_DIM
    check_choice("method", str(method).upper(), ("MLE", "PL"))
    if method.upper() == "MLE" and dim > MAX_LIKELIHOOD_DIM:
        raise ValueError(
            f"method='MLE' is limited to {MAX_LIKELIHOOD_DIM} angles, not {dim}; use method='PL'"
        )
    return method.upper() == "MLE"


class torus_copula_gen(rv_torus):
    """A copula for d angles on [0, 2 pi), with density proportional to 1/D.

    Here ``D = c1 + 2 sum(rho[j, k] cos(u[j] - u[k]))`` over j < k, so a negative coupling draws
    two angles together. Each angle is uniform, and circular Cauchy given all the others. Freezing
    computes the normaliser. See `rv_torus_frozen` for the methods; the frozen law also has the
    attributes `mean_reciprocal` and `normaliser_error`.

    Parameters
    ----------
    rho : array_like, shape (d, d)
        Symmetric, with a zero diagonal, for d from 2 to 100.
    c1 : float
        At least ``2 sum(|rho[j, k]|)``, or else above the trace of some diagonal that makes `rho`
        positive definite. Scaling `rho` and `c1` together changes nothing.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import numpy as np, scipy_circular as sc
    >>> chain = np.diag([-0.5, 0.3, -0.2, 0.4], 1)
    >>> law = sc.torus_copula(chain + chain.T, 3.0)
    >>> print(round(law.mean_reciprocal, 9), law.normaliser_error < 1e-9)
    0.397153285 True
    """

    _frozen: type[TorusCopula] = TorusCopula
    _is_copula = True
    _specification = CopulaSpecification

    def _estimated(self, law: Any, **_: Any) -> list[Parameter]:
        scale = Scale(low=-0.5, high=0.5, reach=0.1)
        return [
            Parameter(f"rho[{j}, {k}]", scale=scale, copies=(f"rho[{k}, {j}]",))
            for j, k in itertools.combinations(range(law.dim), 2)
        ]

    def fit(
        self,
        data: ArrayLike,
        *,
        method: Literal["MLE", "PL", "mle", "pl"] | None = None,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
    ) -> tuple[Array, float]:
        """Estimate the couplings, scaled so that `c1` is 1.

        From four angles on, a pole on one observation would make the likelihood infinite, so the
        search keeps D above 1e-4; beyond six angles, above 0.01.

        Parameters
        ----------
        data : array_like, shape (n, d)
            Angles with uniform marginals. For raw angles, use `torus_joint.fit`.
        method : {"MLE", "PL"}, optional
            Maximum likelihood, the default up to 6 angles, or pseudo-likelihood, the default
            beyond, which multiplies the full conditionals and needs no normaliser.
        weights, nan_policy
            As for `kato_pewsey.fit`.

        Returns
        -------
        rho, c1

        Raises
        ------
        scipy.stats.FitError
            If the likelihood has no maximum, as when one column copies another.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> chain = np.diag([-0.2, 0.1, -0.1], 1)
        >>> x = sc.torus_copula(chain + chain.T, 1.0).rvs(size=20000, random_state=1)
        >>> rho, c1 = sc.torus_copula.fit(x)
        >>> print(np.diag(rho, 1).round(1), c1)
        [-0.2  0.1 -0.1] 1.0
        """
        rows = read_rows(data, None, self._window, weights, nan_policy, copula=True)
        dim = count_columns(data)
        exact = _uses_likelihood(method, dim)
        if rows is None:
            return np.full((dim, dim), NAN), NAN
        return fit_couplings(rows, exact, aligning=False)[0], 1.0

    def _fit_aligned(self, rows: Rows, **options: Any) -> tuple[Any, Real, Real]:
        exact = _uses_likelihood(options.pop("method", None), len(rows.columns))
        rho, signs, offsets = fit_couplings(rows, exact, aligning=True, **options)
        return self(rho, 1.0), signs, offsets


torus_copula = torus_copula_gen()
