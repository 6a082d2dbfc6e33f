"""The types that users see. Inside, formulas compute on `Real`, which checkers leave alone.

Types cannot see shapes, so they follow a rule: numbers give a number, and an array among the
points or the parameters gives an array.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import (
    Any,
    Literal,
    Protocol,
    TypedDict,
    cast,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import CensoredData
lazy import matplotlib.axes
lazy import pandas

# `inspect.signature` shows an alias by its name, but spells out each module within a union. It also
# leaves an alias unevaluated, so the extras need not be installed.
type Axes = matplotlib.axes.Axes
type DataFrame = pandas.DataFrame

type Array = NDArray[np.float64]
type Floats = np.float64 | Array
type Complexes = np.complex128 | NDArray[np.complex128]
type Booleans = np.bool_ | NDArray[np.bool_]
type Integers = NDArray[np.intp]
type Objects = NDArray[np.object_]

type Size = int | tuple[int, ...]
type Seed = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None
type Numbers = ArrayLike
type OptionalArray = ArrayLike | None
type Angles = ArrayLike | CensoredData
type PerSample = ArrayLike | Sequence[ArrayLike | None] | None
type Covariates = ArrayLike | Mapping[str, ArrayLike]
type Given = Mapping[int, ArrayLike] | Mapping[str, ArrayLike] | Mapping[int | str, ArrayLike]
type Windows = tuple[float, float] | Sequence[tuple[float, float] | None] | None
type Integrand = Callable[[Array], ArrayLike]
type Progress = Callable[..., Iterable[Any]] | None

type Resolution = float | Literal["auto"] | Sequence[float | Literal["auto"]] | Array | None
type NanPolicy = Literal["raise", "omit", "propagate"]
type Dependence = Literal["auto", "serial", "none"]
type Weighting = Literal["auto", "counts", "relative"]
type FitMethod = Literal["MLE", "MM", "mle", "mm"]
type Correlation = Literal["fisher-lee", "jupp-mardia", "johnson-wehrly", "jammalamadaka-sarma"]
type LinkName = Literal["vector", "fisher-lee", "mobius"]
type PlotKind = (
    Literal[
        "rose",
        "pp",
        "torus",
        "torus3d",
        "pairs",
        "wind_rose",
        "tree",
        "sphere",
        "caps",
        "regression",
    ]
    | None
)
type Orientation = Literal["math", "compass", "clock"] | None


class RowOptions(TypedDict, total=False):
    """The keywords of `estimate` that say how to read the rows, which `regress` passes on."""

    weights: OptionalArray
    nan_policy: NanPolicy
    resolution: Resolution
    dependence: Dependence
    groups: OptionalArray
    weighting: Weighting


class LawLike(Protocol):
    """A law with its parameters fixed: ours, a frozen one of SciPy's, or its random variable."""

    @property
    def logpdf(self) -> Callable[..., Any]: ...


class FamilyLike(Protocol):
    """A family, ours or SciPy's, whose parameters can be fitted."""

    def __call__(self, *args: Any, **kwds: Any) -> Any: ...
    @property
    def fit(self) -> Callable[..., Any]: ...


type Distribution = FamilyLike | LawLike
type Entry = Distribution | tuple[Distribution, *tuple[Any, ...]]  # With arguments of its fit.
type Candidates = Iterable[Entry] | Mapping[str, Entry] | None


class Estimates[Value](FamilyLike, Protocol):
    """A family whose estimated parameters all have one type."""

    @property
    def _estimates(self) -> Value: ...


class Freezes[Result](Protocol):
    """A family, seen as the maker of its own class of law."""

    @property
    def _frozen(self) -> Callable[..., Result]: ...


class _Reduction[**Arguments, Result](Protocol):
    __name__: str

    @overload
    def __call__(self, *args: Any, axis: Size, **options: Any) -> NDArray[Any]: ...
    @overload
    def __call__(self, *args: Any, keepdims: Literal[True], **options: Any) -> NDArray[Any]: ...
    @overload
    def __call__(self, *args: Arguments.args, **options: Arguments.kwargs) -> Result: ...


def reduction[**Arguments, Result](
    function: Callable[Arguments, Result | NDArray[Any]],
) -> _Reduction[Arguments, Result]:
    """Tell checkers that a function gives one result, or with `axis` an array of them."""
    return cast("_Reduction[Arguments, Result]", function)


class _Pointwise(Protocol):
    @overload
    def __call__(self, x: float, /, **options: Any) -> np.float64: ...
    @overload
    def __call__(self, x: ArrayLike, **options: Any) -> Array: ...


class AnyLaw(Any):  # type: ignore[misc]
    """The type of a frozen law whose class depends on the data, such as a comparison's best.

    It declares what most laws share. Checkers allow any other attribute, and take it for any law.
    Makers of laws or families, such as `product`, use it for both: checkers cannot tell which.
    """

    pdf: _Pointwise
    logpdf: _Pointwise
    cdf: _Pointwise
    sf: _Pointwise
    ppf: _Pointwise
    prob: Callable[[ArrayLike, ArrayLike], Floats]
    rvs: Callable[..., Array]
    entropy: Callable[[], float]
    on: Callable[[float, float], AnyLaw]


class LawArray(Any):  # type: ignore[misc]
    """The type of a frozen law on the circle whose parameters, and so its results, are arrays."""

    pdf: Callable[[ArrayLike], Array]
    logpdf: Callable[[ArrayLike], Array]
    cdf: Callable[[ArrayLike], Array]
    sf: Callable[[ArrayLike], Array]
    ppf: Callable[[ArrayLike], Array]
    prob: Callable[[ArrayLike, ArrayLike], Array]
    rvs: Callable[..., Array]
    mean: Callable[[], Array]
    entropy: Callable[[], Array]
    on: Callable[[float, float], LawArray]
