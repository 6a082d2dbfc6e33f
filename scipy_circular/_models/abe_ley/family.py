"""The family `abe_ley`, and its fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.blocks import BLOCK
from ..._core.data.dataset import Data, DataLike, read
from ..._core.elementwise import INF, PI, Real
from ..._core.hints import NanPolicy, OptionalArray, Resolution
from ..._core.numerics.newton import ascend
from ..._core.parameters import Parameter
from ..._core.parametrisation import Coordinates
from ..._torus.family import rv_torus
from ..._torus.fitting import no_maximum
from ..._torus.rosenblatt import dithered
from ..._torus.specification import TorusSpecification
from .components import STEEPEST, AbeLeyComponents
from .law import MAX_KAPPA, PARAMETERS, AbeLey

# Starts: how far mu lies from the mean direction, in radians, and the skew that makes up for it.
_TURNS, _SKEWS = np.transpose(
    [(0.0, 0.0), (-0.3, 0.7), (0.3, -0.7), (-0.5 * PI, 0.5), (0.5 * PI, -0.5), (PI, 0.0)]
)
_ANY_LAW = {"mu": 0.0, "kappa": 1.0, "skew": 0.0, "shape": 1.0, "scale": 1.0}
_SEARCH_ROWS = 2000


def _climb(blocks: Sequence[AbeLeyComponents], starts: Real) -> tuple[Real, Real]:
    """Return the tops of the mean log-likelihood, and their heights."""
    size = sum(block.data.size for block in blocks)

    def local(points: Real, _: Real) -> Any:
        parts = []
        for block in blocks:
            shares = block.data.counts / size
            weights = np.broadcast_to(shares, (len(points), len(shares)))
            parts.append(
                (block.log_terms(points) @ shares, *block.slopes_and_bends(points, weights))
            )
        return tuple(map(sum, zip(*parts, strict=True)))

    first = blocks[0]
    return ascend(local, starts, first.low, first.high, unit=first.reach, longest=1.0, hopeless=0.1)


class _Specification(TorusSpecification):
    components_class = AbeLeyComponents
    half_lines = (1,)

    def __init__(self, family: Any, dim: int, *args: Any, **options: Any) -> None:
        super().__init__(family, dim, *args, **options)
        self.windows = family._window, None
        given = {p.name: self.options.get(f"f{p.name}") for p in PARAMETERS}
        self.held = {name: value for name, value in given.items() if value is not None}
        self.example = family(**_ANY_LAW | self.held)

    def estimated(self, law: Any) -> list[Parameter]:
        unit = self.family._window.units_per_radian
        return [p.in_unit(unit) for p in PARAMETERS if p.name not in self.held]

    def cost(self, rows: int) -> int:
        return 50_000 + 20 * rows

    @np.errstate(all="ignore")
    def fit_exact(self, data: Data, **changes: Any) -> Any:
        rows, counts, free = data.values, data.counts, 5 - len(self.held)
        if (least := rows[:, 1].min()) <= 0.0:
            raise FitError(
                f"the second column holds lengths, such as speeds, and {least:g} is not one; put "
                "the directions first, and make fill codes NaN"
            )
        if not free:
            return self.example
        coordinates = Coordinates(self.parametrise(self.example))
        # An odd stride, which misses the cycles of days and hours.
        stride = 1 + len(rows) // (6 * _SEARCH_ROWS) * 6
        few = AbeLeyComponents(coordinates, data.exact(rows[::stride], counts[::stride]))
        weights = np.tile(few.data.counts / few.data.size, (len(_TURNS), 1))
        tops, heights = _climb([few], few.facing(weights, _TURNS, _SKEWS))
        if stride > 1:
            parts = (slice(i, i + BLOCK) for i in range(0, len(rows), BLOCK))
            blocks = [AbeLeyComponents(coordinates, data.exact(rows[i], counts[i])) for i in parts]
            tops = tops[np.unique(heights.round(7), return_index=True)[1]]
            skews = np.array([p.name == "skew" for p in coordinates.fitted.parameters])
            tops, heights = _climb(blocks, tops * np.where(skews, 0.99, 1.0))
        law = few.law(tops[np.nan_to_num(heights, nan=-INF).argmax()])
        if "kappa" not in self.held and law.kappa >= MAX_KAPPA - 1e-6:
            raise no_maximum("the law closes in on one direction; add data, or give resolution=")
        if "shape" not in self.held and law.shape > 0.999 * STEEPEST:
            raise no_maximum("the law closes in on one curve; add data, or give resolution=")
        return law

    def _fit_cells(self, data: Data) -> Any:
        law = self.fit_exact(dithered(data, np.random.default_rng(0), self.example._supports()))
        likelihood = law._likelihood(data)
        likelihood.refine(law)
        return self.climb(likelihood, law)


class abe_ley_gen(rv_torus):
    """Abe and Ley's law of a direction and a positive length, such as the wind and its speed.

    With ``d = angle - mu`` and ``y = (x/scale)**shape``, the density per radian is::

        shape y (1 + skew sin d) exp(-y (1 - tanh(kappa) cos d)) / (2 pi x cosh(kappa))

    The direction is a sine-skewed circular Cauchy law with ``xi = tanh(kappa/2)``. Given it, the
    length is Weibull's. Given the length, the direction is a sine-skewed von Mises law, which
    narrows as the length grows. Real wind needs a `mixture` of these.

    Parameters
    ----------
    mu : float
        The direction in which lengths are greatest, in the window's unit.
    kappa : float
        The concentration, from 0 to 10. At 0 the two are independent.
    skew : float
        In [-1, 1]. A positive one moves mass above `mu`.
    shape, scale : float
        Weibull's shape, and his scale at right angles to `mu`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = sc.abe_ley.on(0, 360)(mu=240, kappa=1.0, skew=0.3, shape=2.0, scale=6.0)
    >>> wind.conditional({0: [240, 60]}).mean().round(1)
    array([10.9,  4. ])
    """

    _frozen: type[AbeLey] = AbeLey
    _specification = _Specification

    def fit(
        self,
        data: DataLike,
        *,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
        resolution: Resolution = 0,
        fmu: float | None = None,
        fkappa: float | None = None,
        fskew: float | None = None,
        fshape: float | None = None,
        fscale: float | None = None,
    ) -> tuple[float, ...]:
        """Estimate the parameters by maximum likelihood.

        Parameters
        ----------
        data : array_like, shape (n, 2)
            Directions in the window's unit, and lengths. A row whose length is 0 is a calm, and is
            left out whatever its direction; `estimate` reports their share.
        weights, nan_policy, resolution
            As for `estimate`, but the data are exact by default, as in every `fit`.
        fmu, fkappa, fskew, fshape, fscale : float, optional
            Hold a parameter at this value.

        Returns
        -------
        mu, kappa, skew, shape, scale : float

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> x = sc.abe_ley(1.0, 1.2, 0.5, 2.0, 6.0).rvs(50000, random_state=1)
        >>> np.round(sc.abe_ley.fit(x), 1)
        array([1. , 1.2, 0.5, 2. , 6. ])
        """
        held = {"fmu": fmu, "fkappa": fkappa, "fskew": fskew, "fshape": fshape, "fscale": fscale}
        specification = self._specify(2, **held)
        rows = read(data, specification.windows, weights, nan_policy, speed=specification.speed)
        return (*specification.fit(rows.rounded(resolution))._arguments().values(),)


abe_ley = abe_ley_gen()
