"""A different tabulated law for each element."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._core.elementwise import Real, select
from ..law import Law


def _by_group(method: str, dtype: type = float) -> Any:
    """Make a method that calls each distinct law once, on its own elements."""

    def grouped(self: "LawArray", *args: Any) -> Real:
        size = np.broadcast_shapes(*(a.shape for a in (self.index, *args) if type(a) is np.ndarray))
        result: Real = np.empty(size, dtype)
        for law, members in self.groups():
            result[..., members] = getattr(law, method)(*(select(arg, members) for arg in args))
        return result

    return grouped


class LawArray(Law):
    """Element i follows ``laws[index[i]]``."""

    symmetric = False

    def __init__(self, laws: Sequence[Law], index: Real) -> None:
        self.laws = laws
        self.index = index.astype(np.intp)

    def groups(self) -> list[tuple[Law, Real]]:
        order = np.argsort(self.index, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(self.index[order])) + 1)
        return [(self.laws[self.index[members[0]]], members) for members in groups]

    pdf = _by_group("pdf")
    logpdf = _by_group("logpdf")
    arc = _by_group("arc")
    log_tiny_arc = _by_group("log_tiny_arc")
    quantile = _by_group("quantile")
    trig_moment = _by_group("trig_moment", complex)
    centre = _by_group("centre")
    mode = _by_group("mode")
    circvar = _by_group("circvar")
    entropy = _by_group("entropy")
    centred_moment = _by_group("centred_moment")

    @property
    def spread(self) -> Real:
        return 2.0 * np.sqrt(self.circvar())

    def draw(self, rng: Any, size: int | None) -> Real:
        result = np.empty(self.index.size)
        for law, members in self.groups():
            result[members] = law.draw(rng, members.size)
        return result
