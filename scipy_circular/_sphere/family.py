"""The base class of families on the sphere, and what inference sees of one."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import FitError

from .._core.checks import check_choice, real_array
from .._core.components import Components
from .._core.data.dataset import Data, count_columns, read
from .._core.data.unit_vectors import check_lengths, coordinates, lengths_of
from .._core.elementwise import NAN, Real
from .._core.hints import Array, Floats, Freezes, OptionalArray, Seed
from .._core.parameters import Parameter, pole_and_concentration
from .._core.parametrisation import Chart, Coordinates
from .._core.scales import Scale
from .._core.specification import Specification
from .._core.storage import Call, Stored, exported
from .components import SphereComponents
from .law import SphereLaw

# A fit's information matrix has the square of this many entries.
MAX_DIM = 5000


class SphereFamily(Stored):
    """A subclass names its `_frozen` and `_components`, and supplies `_maximum`.

    `_radius` maps the concentration to the radius of the point of the ball that stands for a law.
    """

    _frozen: type[SphereLaw]
    _components: type[SphereComponents]
    _radius: Scale = Scale()

    def _maximum(self, rows: Real, shares: Real) -> tuple[Real, float]:
        """Return the pole and the concentration of highest likelihood, or raise `FitError`."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        return self._frozen._name

    def __repr__(self) -> str:
        return self.name

    def _call(self) -> Call:
        return exported("copy", "copy")(exported(self.name))

    def __call__[Frozen](self: Freezes[Frozen], *args: Any, **parameters: Any) -> Frozen:
        """Fix the parameters, and optionally a `seed`, and return the frozen law."""
        return self._frozen(*args, **parameters)

    @overload
    def pdf(self, x: Sequence[float], *args: Any, **parameters: Any) -> np.float64: ...
    @overload
    def pdf(self, x: ArrayLike, *args: Any, **parameters: Any) -> Array: ...
    def pdf(self, x: ArrayLike, *args: Any, **parameters: Any) -> Floats:
        """Return the density at unit vectors, per unit of area."""
        return self(*args, **parameters).pdf(x)

    @overload
    def logpdf(self, x: Sequence[float], *args: Any, **parameters: Any) -> np.float64: ...
    @overload
    def logpdf(self, x: ArrayLike, *args: Any, **parameters: Any) -> Array: ...
    def logpdf(self, x: ArrayLike, *args: Any, **parameters: Any) -> Floats:
        """Return the log of the density at unit vectors."""
        return self(*args, **parameters).logpdf(x)

    def entropy(self, *args: Any, **parameters: Any) -> float:
        """Return the differential entropy."""
        return self(*args, **parameters).entropy()

    def rvs(
        self,
        *args: Any,
        size: int | tuple[int, ...] | None = None,
        random_state: Seed = None,
        **parameters: Any,
    ) -> Array:
        """Draw unit vectors, as an array of shape ``(*size, dim)``."""
        given = dict(zip(("size", "random_state"), args[2:], strict=False))
        options: dict[str, Any] = {"size": size, "random_state": random_state} | given
        return self(*args[:2], **parameters).rvs(**options)

    def fit(
        self,
        x: ArrayLike,
        *,
        weights: OptionalArray = None,
        nan_policy: Literal["raise", "omit"] = "raise",
    ) -> tuple[Array, float]:
        """Return the pole and the concentration of highest likelihood.

        Parameters
        ----------
        x : array_like
            Unit vectors, one a row.
        weights : array_like, optional
            How much each row counts.
        nan_policy : {"raise", "omit"}, optional
            What to do with rows that hold NaN.

        Raises
        ------
        scipy.stats.FitError
            If one point holds so much of the weight that the likelihood has no maximum.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.from_latlon([80, 70, 85, 60, -10], [0, 100, 200, 300, 40])
        >>> mu, xi = sc.spherical_cauchy.fit(x)
        >>> print(sc.to_latlon(mu).latitude.round(), round(xi, 2))
        86.0 0.71
        """
        check_choice("nan_policy", nan_policy, ("raise", "omit"))
        specification, rows = self._specify(count_columns(x)), real_array(x, "x")
        # The reader copies the rows, which takes longer than the fit; plain ones do not need it.
        plain = weights is None and rows.ndim == 2 and rows[1:, 1:].size and rows.dtype == float
        if plain and not np.isnan(lengths := lengths_of(rows)).any():
            check_lengths(lengths, rows.dtype, rows.shape[1], "x")
            data = Data(rows, specification.windows)
        else:
            data = read(x, specification.windows, weights, nan_policy)
        law = specification.fit(data)
        return law.mu, law._concentration

    def _specify(self, columns: int, *args: Any, dim: Any = None, **options: Any) -> Specification:
        """A part of a product has 3 columns and any left over, unless `dim` is given."""
        if args or options:
            raise TypeError(
                f"a fit of {self.name} takes no option but dim, not {args or options}; pass a "
                "frozen law to fix the parameters"
            )
        dim = (columns if columns > 1 else 3) if dim is None else dim
        if not (isinstance(dim, Integral) and 2 <= int(dim) <= MAX_DIM):
            raise ValueError(f"a fit takes vectors of 2 to {MAX_DIM} coordinates, not {dim!r}")
        return SphereSpecification(self, int(dim))


class SphereSpecification(Specification):
    batch = 50

    def __init__(self, family: SphereFamily, dim: int) -> None:
        self.family, self.title, self.windows = family, family.name, coordinates(dim)
        self.components_class = family._components

    @np.errstate(all="ignore")
    def fit(self, data: Data) -> Any:
        if data.spoiled:
            raise ValueError(f"{self.title} cannot propagate NaN; pass nan_policy='omit'")
        shares = (
            np.ones(len(data.values)) if data.weights is None else data.weights / data.weights.max()
        )
        shares /= shares.sum()
        return self.family(*self.family._maximum(data.values, shares))

    def estimated(self, law: Any) -> list[Parameter]:
        radius = self.family._radius
        depth = 1.0 - float(radius.working(law._concentration))
        return pole_and_concentration("mu", law.dim, law._shape, radius, depth)

    def components(self, law: Any, data: Data) -> Components:
        return self.components_class(Coordinates(self.parametrise(law)), data)

    @property
    def has_profile(self) -> bool:
        return False

    @np.errstate(all="ignore")
    def covariance(self, chart: Chart, data: Data) -> Real:
        laws = self.components(chart.fitted.law, data)
        (hessian,) = laws.derivatives(chart.top[None], data.counts[None])[1]
        if not (np.isfinite(hessian).all() and np.linalg.eigvalsh(hessian)[-1] < 0.0):
            return np.full(hessian.shape, NAN)
        covariance = np.linalg.inv(-hessian)
        # At the ball's centre the concentration has a corner, and no slope to carry errors by.
        return None if chart.top @ chart.top < 1e-6 * covariance.diagonal().max() else covariance

    def cost(self, rows: int) -> int:
        return 20_000 + 3 * rows * len(self.windows)


def check_spread(name: str, share: float, limit: float) -> None:
    """Raise if the heaviest point's share of the weight leaves the likelihood no maximum."""
    if share >= limit * (1.0 - 1e-12):
        raise FitError(
            f"one point holds {share:.3g} of the weight, and from {limit:.3g} on the likelihood "
            f"of {name} has no single maximum; add distinct rows"
        )
