"""The base class of frozen laws on the sphere, which are symmetric about a pole `mu`."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NoReturn, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from .._core.blocks import BLOCK
from .._core.checks import finite_numbers, real_array
from .._core.data.dataset import Data
from .._core.data.unit_vectors import (
    check_lengths,
    coordinates,
    length_tolerance,
    lengths_of,
    unit_vectors,
)
from .._core.elementwise import TAU, Real
from .._core.hints import AnyLaw, Array, Floats, Given, Seed
from .._core.likelihood import Likelihood
from .._core.parameters import Parameter
from .._core.scipy_private import check_random_state
from .._core.specification import Residuals, Specification
from .._core.storage import Call, Stored, exported, own_seed
from .._torus import rosenblatt
from .._torus.base import Seeded
from .._torus.specification import FixedLaw
from .colatitude import Colatitudes
from .components import chords_from
from .mobius import SphereMobius

# A test of fit looks at so many azimuths round the pole, at most.
_AZIMUTHS = 3


class SphereLaw(Stored, Seeded):
    """A frozen law of unit vectors, whose density falls with the angle from `mu`.

    Points have their coordinates on the last axis, and densities are per unit of area. A subclass
    declares its `_shape`, and supplies `_width`, `_log_density` and `_draw`.

    Attributes
    ----------
    dim : int
        The length of the vectors: 3 for the globe.
    """

    _name: str
    _shape: Parameter

    def __init__(self, mu: ArrayLike, concentration: Any, seed: Any = None) -> None:
        pole, shape = real_array(mu, "mu"), self._shape
        if pole.ndim != 1 or pole.size < 2 or np.isnan(pole).any():
            raise ValueError(f"mu must be one unit vector of 2 or more numbers, not {mu!r}")
        self._mu, self.dim = unit_vectors(pole, "mu").copy(), pole.size
        self._concentration: float = finite_numbers(shape.name, concentration, ())
        if not shape.allows(self._concentration):
            raise ValueError(f"{shape.name} must lie in {shape.domain}, not {concentration}")
        self.random_state = seed

    # What a family supplies.

    @property
    def _width(self) -> float:
        """An angle that is no wider than the peak."""
        raise NotImplementedError

    def _log_density(self, versines: Real) -> Real:
        raise NotImplementedError

    def _draw(self, rng: Any, along: Real, across: Real) -> tuple[Real, Real]:
        """Return the cosine and the sine of angles from the pole.

        It is given the parts of standard normal vectors along the pole and across it.
        """
        raise NotImplementedError

    def _translated(self, beta: Real) -> Any:
        """Return the image under a Möbius map with no rotation."""
        raise ValueError(
            f"the image of {self._name} under a Möbius map is in none of our families; use "
            "spherical_cauchy, which is closed, or map draws from rvs"
        )

    # Methods for users.

    @property
    def mu(self) -> Array:
        """The pole: the direction of the mean and of the mode."""
        return self._mu.copy()

    def __repr__(self) -> str:
        return f"{self._name}(mu={self._mu.tolist()}, {self._shape.name}={self._concentration!r})"

    @np.errstate(all="ignore")
    def _by_versine(self, formula: Any, x: ArrayLike) -> Real:
        """Apply a formula to 1 - cos of each point's angle from the pole."""
        points = real_array(x, "x")
        if points.shape[-1:] != (self.dim,):
            raise ValueError(
                f"x must have {self.dim} coordinates on its last axis, but has shape "
                f"{points.shape}; convert latitudes and longitudes with from_latlon()"
            )
        rows = points.reshape(-1, self.dim)
        result, step = np.empty(len(rows)), BLOCK // 2
        for start in range(0, len(rows), step):
            result[start : start + step] = formula(self._versines(rows[start : start + step]))
        return result.reshape(points.shape[:-1])[()]

    def _versines(self, rows: Real) -> Real:
        """Find them from chords, which do not cancel beside the pole, and check the rows."""
        (squares, radial), step = np.empty((2, len(rows))), _block(self.dim)
        for own in (slice(start, start + step) for start in range(0, len(rows), step)):
            chords = chords_from(self._mu, rows[own])
            np.einsum("ij,ij->i", chords, chords, out=squares[own])
            np.matmul(chords, self._mu, out=radial[own])
        radial += 0.5 * squares  # Now half of |x|**2 - 1.
        # A chord's radial part is only rounding, but would tell beside a narrow peak.
        if not abs(radial).max() < length_tolerance(float, self.dim):
            # Rows of a narrow dtype, rows with NaN, or wrong ones.
            check_lengths(lengths := lengths_of(rows), rows.dtype, self.dim, "x")
            return abs(squares - (2.0 * radial / (1.0 + lengths)) ** 2) / (2.0 * lengths)
        squares -= radial * radial
        return abs(squares) * (0.5 - 0.5 * radial)

    @overload
    def logpdf(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def logpdf(self, x: ArrayLike) -> Array: ...
    def logpdf(self, x: ArrayLike) -> Floats:
        """Return the log of the density at unit vectors; NaN for a row that holds NaN."""
        return self._by_versine(self._log_density, x)

    @overload
    def pdf(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def pdf(self, x: ArrayLike) -> Array: ...
    def pdf(self, x: ArrayLike) -> Floats:
        """Return the density at unit vectors, per unit of area."""
        return self._by_versine(lambda versines: np.exp(self._log_density(versines)), x)

    @overload
    def enclosed(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def enclosed(self, x: ArrayLike) -> Array: ...
    def enclosed(self, x: ArrayLike) -> Floats:
        """Return the probability of the cap about `mu` whose rim passes through `x`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.spherical_cauchy([0, 0, 1], 0.5).enclosed([1, 0, 0]).round(9))
        0.9
        """
        return self._by_versine(lambda v: self._colatitudes.cap(self._log_density, v), x)

    @np.errstate(all="ignore")
    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Array:
        """Draw independent unit vectors, as an array of shape ``(*size, dim)``."""
        rng = self.random_state if random_state is None else check_random_state(random_state)
        result = np.empty((*np.ravel(() if size is None else size).tolist(), self.dim))
        rows, step = result.reshape(-1, self.dim), _block(self.dim)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            normals = rng.standard_normal(block.shape[::-1])
            across = lengths_of(normals[1:].T)
            normals[0], sines = self._draw(rng, normals[0], across)
            normals[1:] *= sines / across
            block[:] = self._swap_pole(normals).T
        return result

    def _swap_pole(self, columns: Real) -> Real:
        """Apply the reflection that exchanges the pole with the first axis."""
        sign = math.copysign(1.0, self._mu[0])
        normal = self._mu + sign * np.eye(1, self.dim)[0]
        mirrored = np.outer(normal * (2.0 / (normal @ normal)), normal @ columns)
        first, second = (mirrored, columns) if sign > 0.0 else (columns, mirrored)
        return np.subtract(first, second, out=mirrored)

    @cached_property
    def _colatitudes(self) -> Colatitudes:
        return Colatitudes(self.dim, self._width)

    @np.errstate(under="ignore")
    def _average(self, function: Any) -> Real:
        rule = self._colatitudes
        masses = np.exp(self._log_density(rule.versines) + rule.log_areas)
        return masses @ function(rule.versines) / masses.sum()

    def mean_resultant_length(self) -> float:
        """Return the length of the mean vector."""
        return abs(self._average(lambda versines: 1.0 - versines))

    def mean(self) -> Array:
        """Return the mean vector, which lies inside the ball."""
        return self.mean_resultant_length() * self._mu

    def mode(self) -> Array:
        """Return the point of highest density."""
        return self.mu

    def entropy(self) -> float:
        """Return the differential entropy, for a density per unit of area."""
        return -self._average(self._log_density)

    def transform(self, mobius: SphereMobius) -> AnyLaw:
        """Return the law of ``mobius(x)``. Any law takes a rotation, and a Cauchy law any map."""
        if not (isinstance(mobius, SphereMobius) and mobius.dim == self.dim):
            raise ValueError(f"pass a SphereMobius in {self.dim} dimensions, not {mobius!r}")
        law = self._translated(mobius.beta) if mobius.beta.any() else self
        pole = mobius._rotated(law._mu)
        image = type(law)(pole / lengths_of(pole), law._concentration, own_seed(self))
        return cast("AnyLaw", image)

    def on(self, low: float, high: float) -> Self:
        """Return this law, which has no angle to move when a larger model changes its window."""
        return self

    def marginal(self, dimensions: int | Sequence[int]) -> Self:
        """Return the law with its coordinates in another order. All of them must be kept."""
        order = np.ravel(dimensions).tolist()
        if sorted(order) != list(range(self.dim)):
            raise ValueError(
                f"a unit vector stays whole: take all its {self.dim} columns or none, not {order}"
            )
        return type(self)(self._mu[order], self._concentration)

    def conditional(self, given: Given) -> NoReturn:
        """Raise: only a law with other parts has a conditional, given the whole vector."""
        raise ValueError(
            f"a unit vector stays whole: give all its {self.dim} columns or none, not {list(given)}"
        )

    # Storage and inference.

    def _call(self) -> Call:
        return exported(self._name)(self._mu, self._concentration)

    def _needs_call(self) -> bool:
        return False

    def __getstate__(self) -> dict[str, Any]:
        return {"random_state": own_seed(self)}

    def _arguments(self) -> dict[str, Any]:
        return {"mu": self.mu, self._shape.name: self._concentration}

    def _with_arguments(self, *values: Any) -> Self:
        return type(self)(*values)

    def _windows(self) -> tuple[Any, ...]:
        return coordinates(self.dim)

    def _supports(self) -> list[tuple[float, float]]:
        return [(-1.0, 1.0)] * self.dim

    def _specify(self, dim: int, *args: Any, **options: Any) -> Specification:
        return FixedLaw(self, *args, **options)

    def _likelihood(self, data: Data) -> Likelihood:
        return Likelihood(data)

    def _residuals(self, data: Data, rng: np.random.Generator) -> Residuals:
        return rosenblatt.residuals(self, data, rng)

    def _uniform_turns(self, rows: Real) -> list[Real]:
        """Return each row's cap and azimuths, which are independent, with sums and differences."""
        caps, across = self.enclosed(rows), self._swap_pole(rows.T)[1:]
        if self.dim == 2:
            return [np.copysign(0.5 * caps, across[0])]
        planes = zip(across[: 2 * _AZIMUTHS : 2], across[1::2], strict=False)
        azimuths = [np.arctan2(y, x) / TAU for x, y in planes]
        return [caps, *azimuths, *(caps + sign * u for u in azimuths for sign in (1.0, -1.0))]


def _block(dim: int) -> int:
    """Return how many rows stay in the processor's cache."""
    return max(2 * BLOCK // dim, 64)
