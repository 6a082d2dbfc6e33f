"""A family that a user defines by a density and its parameters."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._core import parameters as kinds
from .._core.checks import finite_numbers
from .._core.elementwise import INF, NAN, Real, remainder
from .._core.parameters import Parameter
from .._core.storage import Call
from .._core.window import CENTRED, Window
from .base import rv_torus_frozen
from .fitting import read_rows
from .user_fit import UserFit

_KINDS: dict[str, Callable[[str], Parameter]] = {
    "direction": kinds.direction,
    "length": partial(kinds.resultant_length, loses=()),
    "concentration": partial(kinds.concentration, loses=()),
    "correlation": kinds.correlation,
    "positive": kinds.positive,
    "real": kinds.unbounded,
}


def _declared(name: str, kind: Any) -> Parameter:
    if hasattr(UserLaw, name) or name in ("dim", "seed", "size"):
        raise ValueError(f"a parameter cannot be called {name!r}, which laws use; rename it")
    if isinstance(kind, str) and kind in _KINDS:
        return _KINDS[kind](name)
    if np.shape(kind) == (2,) and -INF < kind[0] < kind[1] < INF:
        return kinds.between(name, float(kind[0]), float(kind[1]))
    raise ValueError(
        f"the kind of {name} must be one of {list(_KINDS)}, or finite bounds (low, high), "
        f"not {kind!r}"
    )


class UserLaws:
    """Makes the laws, as a built-in family's class does. Values have directions in radians."""

    _home = CENTRED

    def __init__(self, family: Any, name: str) -> None:
        self.family, self._name, self.dim = family, name, getattr(family, "dim", 0)
        has_density = hasattr(family, "_logpdf") or hasattr(family, "_pdf")
        if not (has_density and self.dim >= 2 and hasattr(family, "parameters")):
            raise TypeError(
                "a subclass of rv_torus needs `dim` (2 or more), a dict `parameters`, and a method "
                f"`_logpdf` or `_pdf`; {type(family).__name__} lacks one"
            )
        self.parameters = [_declared(*item) for item in family.parameters.items()]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self._signature = inspect.Signature([inspect.Parameter(p, kind) for p in family.parameters])

    def __call__(self, window: Window, *args: Any, **kwds: Any) -> UserLaw:
        given = self._signature.bind(*args, **kwds).arguments
        numbers = [self.checked(p, given[p.name]) for p in self.parameters]
        law = UserLaw(self, window, numbers)
        if not self.allows(law._values):
            raise ValueError(f"{self._name}._argcheck does not allow {given}")
        return law

    def checked(self, parameter: Parameter, value: Any) -> float:
        number: float = finite_numbers(parameter.name, value, ())
        if not parameter.allows(number):
            raise ValueError(f"{parameter.name} must be in {parameter.domain}, not {number}")
        return number

    def in_radians(self, window: Window, numbers: Sequence[float]) -> list[float]:
        pairs = zip(self.parameters, numbers, strict=True)
        return [window.centred(number) if p.is_angle else number for p, number in pairs]

    def allows(self, values: Sequence[float]) -> bool:
        return not hasattr(self.family, "_argcheck") or bool(self.family._argcheck(*values))

    def log_density(self, rows: Real, values: Sequence[float]) -> Real:
        if hasattr(self.family, "_logpdf"):
            logs = self.family._logpdf(rows, *values)
        else:
            logs = np.log(self.family._pdf(rows, *values))
        if np.shape(logs) not in ((), rows.shape[:1]):
            raise ValueError(
                f"the density of {self._name} must give one value for each row of x, but gave "
                f"shape {np.shape(logs)} for {rows.shape}; the components are x[:, 0], x[:, 1], ..."
            )
        return logs + np.zeros(len(rows))

    def free(self, options: dict[str, Any]) -> list[Parameter]:
        return [p for p in self.parameters if options.get(f"f{p.name}") is None]

    def fit(
        self,
        window: Window,
        data: Any,
        *,
        start: Sequence[float] | None = None,
        weights: Any = None,
        nan_policy: str = "raise",
        **fixed: Any,
    ) -> tuple[float, ...]:
        options = [f"f{p.name}" for p in self.parameters]
        if unknown := [name for name in fixed if name not in options]:
            known = ["start", "weights", "nan_policy", *options]
            raise TypeError(f"{self._name}.fit takes {known}, not {unknown}")
        pairs = zip(self.parameters, map(fixed.get, options), strict=True)
        held = [NAN if value is None else self.checked(p, value) for p, value in pairs]
        guesses = [] if start is None else [self(window, *start)._values]
        rows = read_rows(data, self.dim, window, weights, nan_policy, stacklevel=4)
        if rows is None:
            return (NAN,) * len(held)
        if hasattr(self.family, "_fitstart") and not guesses:
            guesses = np.atleast_2d(self.family._fitstart(rows.resampled().columns.T)).tolist()
        found = UserFit(self, self.in_radians(window, held)).maximum(rows.merged(), guesses)
        return tuple(
            given
            if given == given
            else float(window.wrap(window.from_radians(x)) if p.is_angle else x)
            for p, given, x in zip(self.parameters, held, found, strict=True)
        )


class UserLaw(rv_torus_frozen):
    _home = CENTRED

    def __init__(self, laws: UserLaws, window: Window, numbers: list[float]) -> None:
        self._laws, self._window, self._name, self.dim = laws, window, laws._name, laws.dim
        self._parameters = tuple(p.name for p in laws.parameters)
        self._given, self._given_period = numbers, window.period
        self._values = laws.in_radians(window, numbers)

    def __getattr__(self, name: str) -> float:
        if name not in self._parameters:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        index = self._parameters.index(name)
        is_angle = self._laws.parameters[index].is_angle
        return self._given[index] * (self._window.period / self._given_period if is_angle else 1.0)

    def _call(self) -> Call:
        family = Call(self._laws.family.on, 0.0, self._given_period)
        return family(*self._given).on(*self._window.ends)

    def _with_arguments(self, *values: Any) -> UserLaw:
        return self._laws(self._window, *values)

    @np.errstate(all="ignore")
    def _log_density(self, *columns: Real) -> Real:
        rows = remainder(np.array(columns)).T
        logs = self._laws.log_density(np.atleast_2d(rows), self._values)
        return logs if rows.ndim > 1 else logs.item()

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        if not hasattr(self._laws.family, "_rvs"):
            return super()._draw(rng, count)
        rows = np.asarray(self._laws.family._rvs(*self._values, size=count or 1, random_state=rng))
        if rows.shape != (shape := (count or 1, self.dim)):
            raise ValueError(f"{self._name}._rvs must return shape {shape}, not {rows.shape}")
        return list(rows[0].tolist() if count is None else rows.T)
