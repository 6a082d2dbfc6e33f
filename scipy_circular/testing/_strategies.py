"""Strategies for the circle. Each builds valid values directly, and shrinks to simple ones."""

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from .._circle.algebra.mobius import Mobius
from .._circle.base import rv_circular
from .._circle.families.cauchy import circcauchy, wrapcauchy
from .._circle.families.uniform import circuniform
from .._circle.families.vonmises import vonmises
from .._circle.families.wrapnorm import wrapnorm
from .._circle.from_scipy import from_scipy
from .._circle.frozen import rv_circular_frozen
from .._circle.law import LawFactory
from .._core import scales
from .._core.checks import check_choice
from .._core.elementwise import PI, TAU
from .._core.hints import Array
from .._core.parameters import Parameter
from .._core.window import Window

type Ends = tuple[float, float]

FAMILIES = {f.name: f for f in (circuniform, circcauchy, wrapcauchy, vonmises, wrapnorm)}
_USUAL_WINDOWS = [(-PI, PI), (0.0, TAU), (0.0, 360.0), (-180.0, 180.0), (0.0, 24.0), (0.0, 1.0)]


# Hypothesis takes longer to build and check a strategy than to draw from it, so they are kept.
@lru_cache
def powers_of_ten(low: float, high: float) -> st.SearchStrategy[float]:
    """Spread values evenly over the decades from 10**low to 10**high."""
    return st.integers(round(1000 * low), round(1000 * high)).map(lambda n: 10.0 ** (n / 1000))


@lru_cache
def lengths(moderate: float, digits: float | None) -> st.SearchStrategy[float]:
    """Draw from [0, moderate] and, if `digits` is given, from up to that many nines."""
    plain = st.floats(0.0, moderate)
    return plain if digits is None else plain | powers_of_ten(-digits, -1).map(lambda gap: 1 - gap)


_WINDOWS = st.sampled_from(_USUAL_WINDOWS) | st.builds(
    lambda start, period: (start * period, (start + 1.0) * period),
    st.floats(-3.0, 3.0),
    powers_of_ten(-2, 5),
)


def windows() -> st.SearchStrategy[Ends]:
    """Generate (low, high) pairs: the usual windows and units, and arbitrary ones.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular.testing import windows
    >>> find(windows(), lambda ends: ends[1] > 100)
    (0.0, 360.0)
    """
    return _WINDOWS


def angles(
    low: float | None = None, high: float | None = None, *, turns: int = 100
) -> st.SearchStrategy[float]:
    """Generate angles, with many on the seam, a hair from it, and whole turns away.

    Parameters
    ----------
    low, high : float, optional
        The window, which sets the unit and the seam; see `scipy_circular.wrap`.
    turns : int, optional
        How many turns beyond the window an angle may lie. With 0, all are in [low, high).

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular.testing import angles
    >>> find(angles(0, 360), lambda x: x < 0) < 0
    True
    """
    window = Window.given(low, high)
    if turns < 0:
        raise ValueError(f"turns must be at least 0, not {turns}")
    return _angles(*window.ends, turns)


_NEAR_MARKS = st.builds(
    lambda mark, side, hair: mark + side * hair,
    st.sampled_from([0.0, 1.0, 0.5, 0.25]),
    st.sampled_from([1.0, -1.0]),
    st.just(0.0) | powers_of_ten(-16, -2),
)


@lru_cache
def _angles(low: float, high: float, turns: int) -> st.SearchStrategy[float]:
    window = Window(low, high)
    near_marks = _NEAR_MARKS.map(lambda share: window.wrap(low + window.period * share))
    one_turn = st.floats(low, high, exclude_max=True) | near_marks
    if turns == 0:
        return one_turn
    moved = st.builds(lambda x, n: x + n * window.period, one_turn, st.integers(-turns, turns))
    return st.one_of(one_turn, st.sampled_from(window.ends), moved)


def samples(
    low: float | None = None,
    high: float | None = None,
    *,
    min_size: int = 3,
    max_size: int = 50,
    distinct: bool = True,
) -> st.SearchStrategy[Array]:
    """Generate arrays of angles in the window: scattered, or in a cluster that may span the seam.

    Parameters
    ----------
    low, high : float, optional
        The window; see `scipy_circular.wrap`.
    min_size, max_size : int, optional
        The range of lengths.
    distinct : bool, optional
        Whether the angles must differ, so that every family has an estimate. Otherwise they are
        those of `angles`, with many ties.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular.testing import samples
    >>> find(samples(0, 360), lambda x: True).shape
    (3,)
    """
    window, anywhere = Window.given(low, high), angles(low, high, turns=0)
    if not distinct:
        return arrays(float, st.integers(min_size, max_size), elements=anywhere)

    def rotated(gaps: list[float], start: float, share: float) -> Any:
        steps = np.cumsum(gaps) / (sum(gaps) + 0.5)
        return window.wrap(start + share * window.period * steps)

    gaps = st.lists(powers_of_ten(-2, 1), min_size=min_size, max_size=max_size)
    return st.builds(rotated, gaps, anywhere, st.just(1.0) | powers_of_ten(-3, 0))


def mobius_maps(*, extreme: bool = False) -> st.SearchStrategy[Mobius]:
    """Generate Möbius maps with `abs(beta)` up to 0.9, or if `extreme` up to 1 - 1e-9.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular.testing import mobius_maps
    >>> find(mobius_maps(), lambda m: True)
    Mobius(rotation=0.0, beta=0j)
    """
    betas = st.builds(cmath.rect, lengths(0.9, 9 if extreme else None), angles(turns=0))
    return st.builds(Mobius, angles(turns=2), betas)


def _values(parameter: Parameter, extreme: bool) -> st.SearchStrategy[float]:
    """Draw one shape in radians, over the range that suits its kind."""
    scale = parameter.scale
    assert scale is not None
    if scale is scales.LENGTH:
        return lengths(0.95, 13 if extreme else None)
    if scale is scales.KAPPA:
        return st.floats(0.0, 50.0) | powers_of_ten(*(-12, 10) if extreme else (-2, 1))
    if scale is scales.SIGMA:
        return powers_of_ten(*(-8, 2) if extreme else (-1, math.log10(4.0)))
    if scale.period:
        return angles(turns=0)
    reach, share = (8.0 * scale.reach, 1.0) if extreme else (2.0 * scale.reach, 0.95)
    middle = min(max(0.0, scale.low), scale.high)
    sides = (max(scale.low - middle, -reach), min(scale.high - middle, reach))
    steps = st.floats(*sides).map(lambda step: float(scale.natural(middle + share * step)))
    return steps.filter(parameter.allows)


@lru_cache
def _shapes(law: LawFactory, extreme: bool) -> st.SearchStrategy[list[float]]:
    """Draw shapes that meet the joint constraints, and do not together make too sharp a peak."""

    @np.errstate(all="ignore")
    def usable(shapes: list[float]) -> bool:
        if not law.valid(*shapes):
            return False
        one = law(*shapes)
        marks = one.landmarks()
        heights = one.pdf(marks)
        # A peak that is a few floats wide cannot be checked, though heavy tails keep it low.
        is_resolved = one.pdf(marks[heights.argmax()] + 1e-14) > 0.5 * heights.max()
        return bool(is_resolved and heights.max() <= (1e13 if extreme else 6.5))

    def drawn_in(shapes: list[float]) -> list[float] | None:
        for share in 0.8 ** np.arange(60):
            nearer = [float(share * shape) for shape in shapes]
            if usable(nearer):
                return nearer
        return None

    drawn = st.tuples(*(_values(parameter, extreme) for parameter in law.parameters))
    return drawn.map(list).map(drawn_in).filter(lambda shapes: shapes is not None)  # type: ignore[return-value]


def circular_laws(
    family: Any = None,
    *,
    extreme: bool = False,
    window: Ends | None = None,
    shapes: Sequence[st.SearchStrategy[Any]] | None = None,
) -> st.SearchStrategy[rv_circular_frozen]:
    """Generate valid frozen laws on the circle.

    Parameters
    ----------
    family : rv_circular, str or callable, optional
        Any circular family, whose declared parameters set the ranges. The default draws from
        circuniform, circcauchy, wrapcauchy, vonmises and wrapnorm, which may be given by name.
        Any other callable needs `shapes`, and is called as ``family(*shapes, loc=angle)``.
    extreme : bool, optional
        Moderate laws have xi <= 0.95, kappa <= 50 and sigma from 0.1 to 4 radians. Extreme ones
        reach xi = 1 - 1e-13, kappa = 1e10 and sigma = 1e-8. Shapes that together break a
        constraint, or make a peak sharper than those, are drawn in towards zero.
    window : (float, float), optional
        The default draws from `windows`; for another callable it is (-pi, pi).
    shapes : list of strategies, optional
        One for each shape, in place of the declared ranges. Give angles in radians.

    Examples
    --------
    >>> from hypothesis import find
    >>> from scipy_circular.testing import circular_laws
    >>> find(circular_laws("vonmises"), lambda dist: True)
    vonmises(kappa=0.0, loc=0.0)
    """
    if isinstance(family, type) and issubclass(family, rv_circular):
        family = family(name=family.__name__)
    if isinstance(family, str):
        check_choice("family", family, FAMILIES)
        family = FAMILIES[family]
    family = from_scipy(family) if shapes is None else family
    if not (family is None or isinstance(family, rv_circular)):
        if shapes is None:
            raise ValueError(
                f"{family!r} is no rv_circular, so give a strategy for each of its shapes, as in "
                "shapes=[st.floats(0, 50)]"
            )
        return st.builds(family, *shapes, loc=angles(*window or (-PI, PI), turns=0))
    families = list(FAMILIES.values()) if family is None else [family]
    if shapes is not None and {len(f._law.parameters) for f in families} != {len(shapes)}:
        raise ValueError(
            f"shapes has {len(shapes)} strategies; name a family with that many shapes"
        )

    any_family = st.sampled_from(families)

    @st.composite
    def laws(draw: st.DrawFn) -> Any:
        chosen, (low, high) = draw(any_family), window or draw(_WINDOWS)
        drawn = draw(_shapes(chosen._law, extreme) if shapes is None else st.tuples(*shapes))
        declared = zip(chosen._law.parameters, drawn, strict=True)
        values = [x * ((high - low) / TAU) if p.is_angle else x for p, x in declared]
        return chosen.on(low, high)(*values, loc=draw(angles(low, high, turns=1)))

    return laws()
