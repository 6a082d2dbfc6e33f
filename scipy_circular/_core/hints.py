"""The types that users see. Inside, formulas compute on `Real`, which checkers leave alone.

Types cannot see shapes, so they follow a rule: numbers give a number, and an array among the
points or the parameters gives an array.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import (
    Any,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    cast,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Floats: TypeAlias = np.float64 | Array
Complexes: TypeAlias = np.complex128 | NDArray[np.complex128]
Booleans: TypeAlias = np.bool_ | NDArray[np.bool_]

Size: TypeAlias = int | tuple[int, ...]
Seed: TypeAlias = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", covariant=True)


class Freezes(Protocol[_Result]):
    """A family, seen as the maker of its own class of law."""

    @property
    def _frozen(self) -> Callable[..., _Result]: ...


class _Reduction(Protocol[_Arguments, _Result]):
    __name__: str

    @overload
    def __call__(self, *args: Any, axis: Size, **options: Any) -> NDArray[Any]: ...
    @overload
    def __call__(self, *args: Any, keepdims: Literal[True], **options: Any) -> NDArray[Any]: ...
    @overload
    def __call__(self, *args: _Arguments.args, **options: _Arguments.kwargs) -> _Result: ...


def reduction(
    function: Callable[_Arguments, _Result | NDArray[Any]],
) -> _Reduction[_Arguments, _Result]:
    """Tell checkers that a function gives one result, or with `axis` an array of them."""
    return cast("_Reduction[_Arguments, _Result]", function)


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
