"""A different law for each element, where the laws have no shapes in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._core.elementwise import Real
from ..._core.parameters import Parameter
from ..law import Law
from .elements import by_group, equal_elements


def _delegated(name: str) -> Any:
    """Make a method that calls each distinct law's own, on its own elements."""

    def call(law: Law, *args: Any) -> Real:
        return getattr(law, name)(*args)

    return lambda self, *args: by_group(call, self.groups(), args)


class LawArray(Law):
    """Element i follows ``laws[index[i]]``."""

    def __init__(self, laws: Sequence[Law], index: Real) -> None:
        self.laws = laws
        self.index = index.astype(np.intp)

    @property
    def is_single(self) -> bool:
        return False

    def groups(self) -> Any:
        return [(self.laws[self.index[at[0]]], at) for at in equal_elements(self.index)]

    pdf = _delegated("pdf")
    logpdf = _delegated("logpdf")
    arc = _delegated("arc")
    log_tiny_arc = _delegated("log_tiny_arc")
    quantile = _delegated("quantile")
    trig_moment = _delegated("trig_moment")
    centre = _delegated("centre")
    mode = _delegated("mode")
    circvar = _delegated("circvar")
    entropy = _delegated("entropy")
    centred_moment = _delegated("centred_moment")

    def draw(self, rng: Any, size: int | None) -> Real:
        result = np.empty(self.index.size)
        for law, members in self.groups():
            result[members] = law.draw(rng, members.size)
        return result


class ListedLaws:
    """Makes one fixed law, or, if it has a shape, the listed law with that index."""

    constraint = ""

    def __init__(self, laws: Sequence[Law], indexed: bool) -> None:
        self.laws = laws
        self.parameters = (Parameter("index", 0.0, len(laws), (True, False)),) * indexed
        self.symmetric = all(law.symmetric for law in laws)

    def valid(self, *shapes: Real) -> Any:
        return (shapes[0] >= 0.0) & (shapes[0] < len(self.laws)) if shapes else True

    def __call__(self, index: Real = 0.0) -> Law:
        return LawArray(self.laws, index) if type(index) is np.ndarray else self.laws[int(index)]
