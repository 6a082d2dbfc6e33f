"""The parts of a nested law, among many rows of its numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.elementwise import Real
from .._core.layout import Layout


def distinct(numbers: Real) -> tuple[Real, Real]:
    """Return the first place of each distinct row, and which of them each row is."""
    rows = np.ascontiguousarray(numbers)
    keys = rows.view(f"V{rows[0].nbytes}")[:, 0] if rows.size else np.zeros(len(rows))
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def locate(layout: Layout, *path: int) -> tuple[Layout, Real]:
    """Return a nested part of a layout, and the places of its numbers."""
    start = 0
    for step in path:
        start += sum(len(part.numbers) for part in layout.parts[:step])
        layout = layout.parts[step]
    return layout, np.arange(start, start + len(layout.numbers))


class Versions:
    """The distinct laws that one part of a layout is, among rows of numbers; None if invalid."""

    def __init__(self, part: Layout, places: Real, numbers: Real, make: Callable[..., Any]) -> None:
        self.places = places
        firsts, self.which = distinct(numbers[:, places])
        self.laws: list[Any] = []
        for own in numbers[firsts[:, None], places].tolist():
            try:
                self.laws.append(make(part.rebuilt(own)))
            except ValueError:  # The family alone knows its parameter space.
                self.laws.append(None)
