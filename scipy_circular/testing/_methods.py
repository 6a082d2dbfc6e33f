"""Anyone's law behind one interface: SciPy's classic names, taking arrays."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._core.elementwise import Real

# What SciPy's random variables call them.
_OTHER_NAMES = {
    "sf": "ccdf",
    "logsf": "logccdf",
    "ppf": "icdf",
    "isf": "iccdf",
    "rvs": "sample",
    "var": "variance",
}
# What code that was written for one point raises when it is given several.
_NOT_VECTORISED = (TypeError, ValueError, IndexError)


class Methods:
    """The methods of `law`. Those that take one point at a time are called in a loop."""

    def __init__(self, law: Any) -> None:
        self.law = law
        self._takes_arrays: dict[str, bool] = {}

    def find(self, name: str) -> Any:
        return getattr(self.law, name, None) or getattr(self.law, _OTHER_NAMES.get(name, ""), None)

    def has(self, *names: str) -> bool:
        return all(callable(self.find(name)) for name in names)

    def needed(self, name: str) -> Any:
        if not self.has(name):
            raise TypeError(f"this check needs the method `{name}`, which {self.law!r} lacks")
        return self.find(name)

    def offered(self, *names: str) -> list[str]:
        """Return those that the law has, of which there must be one."""
        if not (found := [name for name in names if self.has(name)]):
            raise TypeError(f"this check needs one of the methods {names}; {self.law!r} has none")
        return found

    def __getattr__(self, name: str) -> Callable[..., Real]:
        """Return a method as a function of arrays, with a point in each entry or row."""
        return partial(self._evaluate, name, self.needed(name))

    def _evaluate(self, name: str, method: Any, *arrays: Real) -> Real:
        if name not in self._takes_arrays and len(arrays[0]):
            # More points than components, so that the two cannot be confused.
            count = np.size(arrays[0][0]) + 2
            try:
                probes = (np.repeat(x[:1], count, axis=0) for x in arrays)
                self._takes_arrays[name] = np.shape(method(*probes)) == (count,)
            except _NOT_VECTORISED:
                self._takes_arrays[name] = False
        if self._takes_arrays.get(name):
            return np.reshape(method(*arrays), len(arrays[0])) + 0.0
        columns = (x.tolist() if x.ndim == 1 else x for x in arrays)
        return np.ravel([method(*point) for point in zip(*columns, strict=True)]) + 0.0

    @np.errstate(divide="ignore")
    def log_density(self, x: Real) -> Real:
        return self.logpdf(x) if self.has("logpdf") else np.log(self.pdf(x))

    def draws(self, size: int, rng: Any) -> Real:
        sampler = self.needed("rvs")
        takes = inspect.signature(sampler).parameters
        anything = any(p.kind is p.VAR_KEYWORD for p in takes.values())

        def keyword(usual: str, other: str, value: Any) -> dict[str, Any]:
            name = other if other in takes and usual not in takes else usual
            return {name: value} if anything or name in takes else {}

        seed = keyword("random_state", "rng", np.random.default_rng(rng))
        if count := keyword("size", "shape", size):
            return np.asarray(sampler(**count, **seed), dtype=float)
        return np.array([sampler(**seed) for _ in range(size)], dtype=float)
