"""Mixtures on the circle.

Their shapes are the weights, and then each component's shapes and `loc`, so that all of them
broadcast, and change unit, as any family's do.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from ..._circle.base import rv_circular
from ..._circle.frozen import rv_circular_frozen
from ..._circle.law import UNDERFLOW, Law, LawFactory
from ..._circle.numerical.elements import one_law_at_a_time
from ..._core.elementwise import Elementwise, Real, log, minimum, patch, remainder, select
from ..._core.hints import AnyLaw, Array
from ..._core.numerics.tangent import cos_sin
from ..._core.parameters import between, direction
from ..._core.storage import exported
from .base import MixtureLaw, draw_labels, log_total


class _Term(Elementwise):
    def __init__(self, weight: Real, law: Law, loc: Real) -> None:
        self.weight, self.law, self.loc = weight, law, remainder(loc)

    def from_loc(self, start: Real, end: Real, width: Real) -> tuple[Real, Real, Real]:
        start = remainder(start - self.loc)
        return start, remainder(end - self.loc), width + 0.0 * start


def _log_arc(law: Law, *arc: Real) -> Real:
    p = law.arc(*arc)
    return patch(log(p), p < UNDERFLOW, type(law).log_tiny_arc, law, *arc)


def _split(sizes: Sequence[int], shapes: Sequence[Real]) -> Iterator[tuple[Real, list[Real], Real]]:
    """Yield each component's weight, shapes and `loc`, given how many shapes each has."""
    rest = iter(shapes[len(sizes) :])
    for weight, size in zip(shapes, sizes, strict=False):
        yield weight, list(itertools.islice(rest, size)), next(rest)


class _Mixture(Law):
    families: ClassVar[tuple[LawFactory, ...]]
    constraint = "valid components"

    def __init__(self, *shapes: Real) -> None:
        super().__init__(*shapes)
        # As attributes, the terms are cut down to some elements along with the shapes.
        for j, (family, weight, own, loc) in enumerate(self._each(shapes)):
            setattr(self, f"_term{j}", _Term(weight, family(*own), loc))

    @classmethod
    def _each(cls, shapes: Sequence[Real]) -> Iterator[tuple[Any, ...]]:
        parts = _split([len(family.parameters) for family in cls.families], shapes)
        return ((family, *part) for family, part in zip(cls.families, parts, strict=True))

    @classmethod
    def valid(cls, *shapes: Real) -> Any:
        good: Any = True
        for family, weight, own, loc in cls._each(shapes):
            good = good & (weight >= 0.0) & family.valid(*own) & (abs(loc) < np.inf)
        return good

    @property
    def terms(self) -> list[_Term]:
        return [getattr(self, f"_term{j}") for j in range(len(self.families))]

    def pdf(self, angle: Real) -> Real:
        return sum(t.weight * t.law.pdf(angle - t.loc) for t in self.terms)

    def logpdf(self, angle: Real) -> Real:
        density = self.pdf(angle)
        if not np.any(density < UNDERFLOW):
            return log(density)
        logs = [t.law.logpdf(angle - t.loc) for t in self.terms]
        return log_total([t.weight for t in self.terms], logs)

    def landmarks(self) -> Real:
        return np.unique(remainder(np.concatenate([t.law.landmarks() + t.loc for t in self.terms])))

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        total = sum(t.weight * t.law.arc(*t.from_loc(start, end, width)) for t in self.terms)
        return minimum(total, 1.0)  # The weights add up to 1 only to rounding.

    def log_tiny_arc(self, start: Real, end: Real, width: Real) -> Real:
        logs = [_log_arc(t.law, *t.from_loc(start, end, width)) for t in self.terms]
        return log_total([t.weight for t in self.terms], logs)

    def draw(self, rng: Any, size: int | None) -> Real:
        labels = draw_labels(rng, [t.weight for t in self.terms], size or 1)
        angles = np.empty(len(labels))
        for j, term in enumerate(self.terms):
            if (members := np.flatnonzero(labels == j)).size:
                own = select(term, members)
                angles[members] = own.law.draw(rng, members.size) + own.loc
        return remainder(angles.item() if size is None else angles)

    def trig_moment(self, order: Real) -> Real:
        total = 0j
        for term in self.terms:
            cosine, sine = cos_sin(order * term.loc)
            total = total + term.weight * term.law.trig_moment(order) * (cosine + 1j * sine)
        return total

    @one_law_at_a_time
    def entropy(self) -> Real:
        """Average over each component in its own angles, where a narrow one keeps its digits."""
        terms = [term for term in self.terms if term.weight]
        marks = [term.law.landmarks() for term in terms]

        def mean_under(own: _Term) -> float:
            shifts = [term.loc - own.loc for term in terms]

            def surprise(x: Real) -> Real:
                pairs = zip(terms, shifts, strict=True)
                density = sum(t.weight * t.law.pdf(x - shift) for t, shift in pairs)
                return -np.nan_to_num(np.log(density), posinf=0.0, neginf=0.0)

            breaks = remainder(np.concatenate(list(map(np.add, marks, shifts, strict=True))))
            return own.law.table.mean_of(surprise, breaks)

        return sum(term.weight * mean_under(term) for term in terms)


class CircularMixture(MixtureLaw, rv_circular_frozen):
    """A frozen mixture of laws on the circle."""

    def _parts(self) -> Iterator[tuple[Real, list[Real], Real]]:
        return _split([family.numargs for family in self.dist._families], self._parameters())

    @property
    def components(self) -> tuple[AnyLaw, ...]:
        *_, turn, scale = self._parameters()
        window = self.dist._window
        return tuple(
            family.on(*window.ends)(*shapes, loc * scale + turn, scale)
            for family, (_, shapes, loc) in zip(self.dist._families, self._parts(), strict=True)
        )

    @property
    def weights(self) -> Array:
        return np.array(np.broadcast_arrays(*(weight for weight, _, _ in self._parts())))

    def _with_arguments(self, components: Sequence[Any], weights: Real) -> CircularMixture:
        return circular_mixture(components, weights)


class _mixture_gen(rv_circular):
    _frozen: type[CircularMixture] = CircularMixture
    _families: tuple[rv_circular, ...]


@lru_cache(maxsize=64)
def _family(families: tuple[LawFactory, ...]) -> _mixture_gen:
    declared = [between(f"weight_{j}", 0.0, 1.0) for j in range(len(families))]
    for j, family in enumerate(families):
        declared += [
            replace(p, name=f"{p.name}_{j}") for p in (*family.parameters, direction("loc"))
        ]
    generator = _mixture_gen(name="mixture", shapes=", ".join(p.name for p in declared))
    generator._law = type(
        "Mixture", (_Mixture,), {"families": families, "parameters": (*declared,)}
    )
    return generator


def circular_mixture(laws: Sequence[Any], weights: Sequence[Real]) -> CircularMixture:
    """Mix laws of one unit, in the first one's window."""
    window = laws[0].dist._window.scaled(float(laws[0]._parameters()[-1]))
    laws = [law if np.all(law._parameters()[-1] == 1.0) else law.on(*window.ends) for law in laws]
    family = _family(tuple(law.dist._law for law in laws)).on(*window.ends)
    family._families, family._home_window = tuple(law.dist for law in laws), family._window
    family._made_by = exported("mixture")(laws).dist
    return family(*weights, *(x for law in laws for x in law._parameters()[:-1]))
