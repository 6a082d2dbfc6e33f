"""The image of a law on the torus under one Möbius map for each angle."""

from collections.abc import Sequence
from typing import Any

from .._circle.algebra.mobius import Mobius
from .._circle.families.uniform import circuniform
from .._core.elementwise import PI, TAU, Real, log, where
from .._core.window import Window
from .numerical.defaults import Formulas


def checked_maps(maps: Any, windows: Sequence[Window | None]) -> list[Any]:
    """Return a map in radians for each angle, and None for each component on the line."""
    if isinstance(maps, Mobius):
        maps = [maps if window else None for window in windows]
    if not (isinstance(maps, Sequence) and len(maps) == len(windows)):
        raise ValueError(f"transform takes a Mobius map, or a list of {len(windows)}, not {maps!r}")
    for index, (one, window) in enumerate(zip(maps, windows, strict=True)):
        if not (one is None or (window and isinstance(one, Mobius))):
            wanted = "a Mobius(rotation, beta) or None" if window else "None, being on the line"
            raise ValueError(f"component {index} takes {wanted}, not {one!r}")
    pairs = zip(maps, windows, strict=True)
    return [(one or Mobius()).on(-PI, PI) if window else None for one, window in pairs]


class ImageFormulas(Formulas):
    """Maps keep the order round each circle, so boxes and conditionals are the source's."""

    def __init__(self, source: Any, maps: Sequence[Mobius]) -> None:
        self._source, self._maps = source.on(-PI, PI), maps
        self._inverses = [one.inverse() for one in maps]
        self._name, self.dim = f"transformed({source._name})", source.dim
        self._box_limit = source._box_limit

    def _log_density(self, *columns: Real) -> Real:
        pairs = list(zip(self._inverses, columns, strict=True))
        logs = self._source._log_density(*(back(x) for back, x in pairs))
        return sum((log(back.derivative(x)) for back, x in pairs), logs)

    def _check_draws(self, count: int) -> None:
        self._source._check_draws(count)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        columns = self._source.rvs(count, rng).T
        return [one(x) for one, x in zip(self._maps, columns, strict=True)]

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        corner, sides = [], []
        for one, back, low, side in zip(self._maps, self._inverses, start, width, strict=True):
            # An arc's former length is its probability under the image of the uniform law. Turned
            # to start at zero, a short arc keeps its digits.
            turn = (circuniform().transform(one) - low).prob(0.0, side)
            corner.append(back(low))
            sides.append(where(side < TAU, TAU * turn, TAU))
        return self._source._boxes(corner, sides)

    def _carried(self, law: Any, kept: Sequence[int]) -> Any:
        maps = [self._maps[j] for j in kept]
        return law.transform(maps if len(maps) > 1 else maps[0])

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return self._carried(self._source.marginal(kept), kept)

    def _conditional(self, given: dict[int, Real]) -> Any:
        law = self._source.conditional({j: self._inverses[j](x) for j, x in given.items()})
        return self._carried(law, [j for j in range(self.dim) if j not in given])
