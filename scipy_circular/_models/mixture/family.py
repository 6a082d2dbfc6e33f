"""The public function `mixture`, and the families that it returns."""

from collections.abc import Sequence
from numbers import Integral
from numbers import Real as RealNumber
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import check_choice, real_array
from ..._core.data.dataset import DataLike
from ..._core.data.observations import Axis
from ..._core.hints import (
    AnyLaw,
    Entry,
    FamilyLike,
    LawLike,
    NanPolicy,
    OptionalArray,
    Resolution,
)
from ..._core.line import specify, split_entry
from ..._core.specification import Specification
from ..._core.storage import Call, exported
from ..combined import (
    CombinedFamily,
    as_part,
    dim_of,
    is_law,
    moved,
    same_units,
    shown,
    windows_of,
)
from .frozen import mixed
from .slices import fit_slices
from .specification import MAX_COMPONENTS, MixtureSpecification


class MixtureFamily(CombinedFamily):
    """A family of mixtures, as returned by `mixture`."""

    def __init__(self, entries: Any, k: int | None, criterion: str, shrinkage: float) -> None:
        self._entries, self._k, self._criterion, self._shrinkage = entries, k, criterion, shrinkage
        self._specify(1)

    def _call(self) -> Call:
        return exported("mixture")(
            self._entries, self._k, criterion=self._criterion, shrinkage=self._shrinkage
        )

    def _text(self, brief: bool) -> str:
        if isinstance(self._entries, list):
            text = f"[{', '.join(shown(entry, brief) for entry in self._entries)}]"
        else:
            text = shown(self._entries, brief) + (f", {self._k}" if self._k else "")
        text += f", criterion={self._criterion!r}" * (self._criterion != "bic")
        text += f", shrinkage={self._shrinkage:g}" * bool(self._shrinkage)
        return f"mixture({text})"

    def __call__(self, components: Sequence[LawLike], weights: OptionalArray = None) -> AnyLaw:
        """Fix the parameters, which are the components' frozen laws and their weights."""
        return mixture(list(components), weights=weights)

    def on(self, low: float, high: float) -> Self:
        settings = self._k, self._criterion, self._shrinkage
        if not isinstance(self._entries, list):
            return type(self)(moved(self._entries, low, high), *settings)
        same = {id(entry): moved(entry, low, high) for entry in self._entries}
        return type(self)([same[id(entry)] for entry in self._entries], *settings)

    def fit(
        self,
        data: DataLike,
        *,
        weights: OptionalArray = None,
        axis: Axis = None,
        nan_policy: NanPolicy = "raise",
        resolution: Resolution = 0,
        **options: Any,
    ) -> tuple[Any, ...]:
        """Return the fitted components and their weights; `estimate` adds their uncertainty.

        Parameters
        ----------
        data : array_like
            One row for each observation, or with `axis` any array of angles.
        axis : int or tuple of int, optional
            Fit each slice along this axis, for a given number of components on the circle. Their
            parameters and weights are then arrays. A slice with no estimate is NaN, and all such
            slices share one warning.
        weights, nan_policy, resolution, **options
            As for `estimate`, but the data are exact by default, as in every `fit`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> family = sc.mixture(sc.vonmises.on(0, 360), 2)
        >>> x = [[1, 5, 8, 12, 14, 20, 171, 180, 186, 199], [1, 5, 9, 80, 84, 87, 90, 93, 96, 99]]
        >>> components, weights = family.fit(x, axis=1)
        >>> print(weights[0].round(2), components[0].mean().round())
        [0.6 0.7] [10. 90.]
        """
        if axis is not None:
            return fit_slices(
                self._specify(1, **options), data, weights, axis, nan_policy, resolution
            )
        return super().fit(
            data, weights=weights, nan_policy=nan_policy, resolution=resolution, **options
        )

    def _specify(self, dim: int, **options: Any) -> MixtureSpecification:
        listed = isinstance(self._entries, list)
        entries = self._entries if listed else [self._entries] * (self._k or 1)
        # Components of one family share a specification, which lets them be fitted together.
        parts = {}
        for entry in entries:
            family, own = split_entry(entry)
            if id(entry) not in parts:
                parts[id(entry)] = specify((family, options | own), dim)
        chosen = not (listed or self._k)
        flat = [one for entry in entries for one in _flattened(parts[id(entry)], chosen)]
        return MixtureSpecification(repr(self), flat, chosen, self._criterion, self._shrinkage)


def _flattened(part: Specification, chosen: bool) -> Sequence[Specification]:
    """A mixture of mixtures is one mixture, and only so are its spikes and weights told apart."""
    if not isinstance(part, MixtureSpecification):
        return [part]
    if chosen or part.chosen:
        raise ValueError(
            f"{part.title} is mixed again, so BIC cannot choose a size; give each mixture its k"
        )
    if part.shrinkage:
        raise ValueError(f"{part.title} is mixed again; give shrinkage to the outer mixture")
    return part.parts


def _frozen(laws: list[Any], weights: ArrayLike | None) -> Any:
    shares = np.ones(len(laws)) / len(laws) if weights is None else real_array(weights, "weights")
    if shares.shape[:1] != (len(laws),) or (shares.ndim > 1 and dim_of(laws[0]) > 1):
        raise ValueError(
            f"give one weight for each of the {len(laws)} laws, not shape {shares.shape}"
        )
    # A fit along an axis leaves NaN for a slice that has no estimate.
    unfitted = np.isnan(shares).all(axis=0) & (shares.ndim > 1)
    if not np.all(unfitted | ((shares >= 0.0) & (abs(shares.sum(axis=0) - 1.0) <= 1e-6))):
        raise ValueError(
            f"weights must be at least 0 and add up to 1, not {shares.tolist()}; divide them by "
            "their sum"
        )
    for law in laws:
        if not same_units(windows_of(laws[0]), windows_of(law)):
            raise ValueError(
                f"{shown(laws[0])} and {shown(law)} differ in their components or their units; "
                "convert one with .on(low, high), or wrap a law on the line with wrapped()"
            )
        if dim_of(law) == 1 and (np.isnan(law.support()[0]) & ~unfitted).any():
            raise ValueError(
                f"{shown(law)} has invalid parameters; each component needs valid ones"
            )
    first = next(filter(None, windows_of(laws[0])), None)
    if first and all(not w or w.ends == first.ends for w in windows_of(laws[0])):
        laws = [law if dim_of(law) == 1 else law.on(*first.ends) for law in laws]
    total = shares.sum(axis=0, dtype=float)
    return mixed(laws, shares / np.where(abs(total - 1.0) < 1e-14, 1.0, total))


@overload
def mixture(components: Sequence[LawLike], *, weights: ArrayLike) -> AnyLaw: ...
@overload
def mixture(
    components: FamilyLike, *, criterion: str = "bic", shrinkage: float = 0.0
) -> MixtureFamily: ...
@overload
def mixture(
    components: Entry, k: int | None, *, criterion: str = "bic", shrinkage: float = 0.0
) -> MixtureFamily: ...
@overload
def mixture(
    components: Sequence[Entry],
    k: None = None,
    *,
    weights: OptionalArray = None,
    criterion: str = "bic",
    shrinkage: float = 0.0,
) -> AnyLaw: ...
def mixture(
    components: Entry | Sequence[Entry],
    k: int | None = None,
    *,
    weights: OptionalArray = None,
    criterion: str = "bic",
    shrinkage: float = 0.0,
) -> AnyLaw | MixtureFamily:
    """Mix families into a family, or frozen laws into a frozen law.

    Parameters
    ----------
    components : family, list of families, or list of frozen laws
        On the circle, the torus, a sphere or the line, or products of those; all in one unit. Pair
        a family with a dict to pass options to its fit. A family of mixtures joins with each of its
        components.
    k : int, optional
        For one family, the number of components. By default a fit chooses it by BIC.
    weights : array_like, optional
        For frozen laws, their probabilities. They are equal by default.
    criterion : {"bic", "aic"}, optional
        What chooses `k`. BIC counts clusters; AIC with ``shrinkage=1`` predicts new rows better.
    shrinkage : float, optional
        A fit credits each component with so many more observations, spread like the whole sample.
        That keeps small components from fitting noise, but widens very tight ones.

    Returns
    -------
    family or frozen law
        A law has all the methods of its components' kind, and `components`, `weights`,
        `responsibilities(x)` and `classify(x)`. A fit is deterministic, returns the best maximum
        that is not a spike, and puts each family's components in order of falling weight.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> degrees = sc.vonmises.on(0, 360)
    >>> wind = sc.mixture([degrees(4, 50), degrees(2, 230)], weights=[0.4, 0.6])
    >>> print(wind.prob(195, 255).round(3))
    0.295
    >>> fit = sc.estimate(sc.mixture(degrees), wind.rvs(5000, random_state=1))
    >>> print(fit.dist.weights.round(1), fit.dist.components[0].mean().round(-1))
    [0.6 0.4] 230.0
    """
    check_choice("criterion", criterion, ("bic", "aic"))
    if not (isinstance(shrinkage, RealNumber) and 0.0 <= float(shrinkage) < np.inf):
        raise ValueError(
            f"shrinkage must be a number of observations from 0 up, such as 1, not {shrinkage!r}"
        )
    if not (isinstance(components, list | tuple) and split_entry(components)[0] is components):
        entry = as_part(components)
        if is_law(entry) or weights is not None:
            raise TypeError(
                "mixture takes a family and a size, or a list of laws and their weights: "
                "mixture(vonmises, 2) or mixture([vonmises(2), vonmises(2, 3)], weights=[0.4, 0.6])"
            )
        if k is not None and not (isinstance(k, Integral) and 1 <= k <= MAX_COMPONENTS):
            raise ValueError(
                f"k must be None or a whole number from 1 to {MAX_COMPONENTS}, not {k!r}"
            )
        return MixtureFamily(entry, None if k is None else int(k), criterion, float(shrinkage))
    if k is not None or not 1 <= len(components) <= MAX_COMPONENTS:
        raise ValueError(
            f"a list needs 1 to {MAX_COMPONENTS} components and takes no k, but it has "
            f"{len(components)} and k={k!r}; pass weights by keyword"
        )
    converted = {id(entry): as_part(entry) for entry in components}
    entries = [converted[id(entry)] for entry in components]
    if all(map(is_law, entries)):
        if shrinkage or criterion != "bic":
            raise ValueError("criterion and shrinkage steer a fit; give families, not frozen laws")
        return _frozen(entries, weights)
    if weights is not None:
        raise ValueError("a fit estimates the weights of families; weights= is for frozen laws")
    return MixtureFamily(entries, None, criterion, float(shrinkage))
