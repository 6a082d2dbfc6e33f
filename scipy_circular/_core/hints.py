"""The types that users see. Inside, formulas compute on `Real`, which checkers leave alone.

Types cannot see shapes, so they follow a rule: numbers give a number, and an array among the
points or the parameters gives an array.
"""

from collections.abc import Callable
from typing import (
    Any,
    Literal,
    Protocol,
    cast,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Floats = np.float64 | Array
type Complexes = np.complex128 | NDArray[np.complex128]
type Booleans = np.bool_ | NDArray[np.bool_]

type Size = int | tuple[int, ...]
type Seed = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None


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
