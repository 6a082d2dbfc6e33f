"""A joint law with its columns in an order that its own family cannot hold."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from .._core.elementwise import Real
from .._core.storage import Call
from .._core.window import Window
from .combined import CombinedLaw


class Reordered(CombinedLaw):
    """Column j is column ``order[j]`` of `law`, whose `marginal` returns this."""

    _name = "marginal"
    _parameters = ("law",)

    def __init__(self, law: Any, order: Sequence[int]) -> None:
        self.law, self.dim = law, law.dim
        self._order, self._back = list(order), np.argsort(order).tolist()

    def __repr__(self) -> str:
        return f"{self.law!r}.marginal({self._order})"

    def _call(self) -> Call:
        return Call(getattr, self.law, "marginal")(self._order)

    def _with_arguments(self, *values: Any) -> Self:
        return self._sharing_names(type(self)(values[0], self._order), range(self.dim))

    def on(self, low: float, high: float) -> Self:
        """Return the same law with each angle in the window [low, high)."""
        return self._with_arguments(self.law.on(low, high))

    def _outward(self, items: Sequence[Any]) -> list[Any]:
        return [items[j] for j in self._order]

    def _inward(self, items: Sequence[Any]) -> list[Any]:
        return [items[j] for j in self._back]

    def _image(self, maps: Sequence[Any]) -> Any:
        return self.law.transform(self._inward(maps)).marginal(self._order)

    def _windows(self) -> tuple[Window | None, ...]:
        return tuple(self._outward(self.law._windows()))

    def _supports(self) -> list[tuple[float, float]]:
        return self._outward(self.law._supports())

    def _logpdf(self, rows: Real) -> Real:
        return self.law.logpdf(rows[..., self._back])

    def _prob(self, lower: Real, upper: Real) -> Real:
        return self.law.prob(lower[..., self._back], upper[..., self._back])

    def _cdf(self, rows: Real) -> Real:
        return self.law.cdf(rows[..., self._back])

    def _rvs(self, rng: Any, count: int) -> Real:
        return self.law.rvs(size=count, random_state=rng)[:, self._order]

    def _uniform_turns(self, rows: Real) -> list[Real]:
        return self.law._uniform_turns(rows[:, self._back])

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return self.law.marginal([self._order[j] for j in kept])

    def _conditional(self, given: dict[int, Real]) -> Any:
        law = self.law.conditional({self._order[j]: x for j, x in given.items()})
        free = [own for j, own in enumerate(self._order) if j not in given]
        return law.marginal([sorted(free).index(j) for j in free]) if len(free) > 1 else law

    def _moment(self, orders: tuple[int, ...]) -> complex:
        self._require_angles(np.flatnonzero(orders).tolist(), "its order must be 0")
        return complex(self.law.trig_moment(self._inward(orders)))

    def _correlation(self, method: str, first: int, second: int) -> float:
        return self.law._correlation(method, *sorted(self._order[j] for j in (first, second)))

    def _mode(self) -> Sequence[float]:
        return self._outward(self.law.mode())

    def _entropy(self) -> float:
        return float(self.law.entropy())
