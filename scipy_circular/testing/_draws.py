"""Tests of draws, each with a proven bound on its chance of rejecting a right law."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc, expit

from .._core.elementwise import TAU, Real
from ._methods import Methods
from ._subject import Subject, wobble
from ._torus_subject import Space
from ._verdict import LawViolation, require

SIZE, LEVEL = 100_000, 1e-7


def require_shares(
    law: str, regions: Real, counts: Real, size: int, chances: Real, slack: Real, level: float
) -> None:
    """Raise if a region holds too few or too many draws, by exact binomial tests."""
    too_few = bdtr(counts, size, np.clip(chances - slack, 0.0, 1.0))
    too_many = bdtrc(counts - 1, size, np.clip(chances + slack, 0.0, 1.0))
    tails = np.minimum(too_few, too_many)
    if not tails.min() >= level / (2 * len(counts)):
        worst = np.lexsort([-abs(counts / size - chances), np.nan_to_num(tails)])[0]
        start, end = regions[worst].tolist()
        raise LawViolation(
            f"{law} fails from {start} to {end}: {counts[worst]} of {size} draws lie there, "
            f"where {size * chances[worst]:.6g} are expected"
        )


def _require_inside(x: Real, low: float, high: float) -> None:
    what = "a draw is {}, beyond the window's end at {}"
    require("Draws in the window", x, x, x.clip(low, high), 0.0, what)


def check_arcs(subject: Subject, size: int, rng: np.random.Generator, level: float) -> None:
    """Count the draws in every arc between two of the subject's breaks."""
    methods, edges = subject.methods, subject.breaks
    x = methods.draws(size, rng)
    require("Finite draws", "in rvs", np.sum(~np.isfinite(x)), 0, 0.0, "{} are not finite, not {}")
    if subject.bounded:
        _require_inside(x, *subject.window.ends)
    else:
        x = subject.window.wrap(x)
    if methods.has("cdf"):
        source, below, slack = "cdf", methods.cdf(edges), wobble(methods.cdf, edges, subject.grain)
    else:
        source, below = "pdf", np.append(0.0, np.cumsum(subject.masses()))
        slack = np.full(len(edges), subject.blur())
    # A draw that is rounded on to the seam may come out at either end of the window.
    slack = slack + slack[0] + slack[-1] + 1e-9
    ranks = np.append(np.searchsorted(np.sort(x), edges[:-1]), size)
    a, b = np.triu_indices(len(edges), 1)
    arcs, counts = np.column_stack([edges[a], edges[b]]), ranks[b] - ranks[a]
    name = f"Draws against {source}"
    require_shares(name, arcs, counts, size, below[b] - below[a], slack[a] + slack[b], level)


class _Exchange(NamedTuple):
    """Each draw is paired with a rival, by a move that is as likely as its reverse.

    `log_odds` favour the rival. Each row of `contrasts` lies in [-1, 1], and would change sign if
    draw and rival changed places.
    """

    name: str
    log_odds: Real
    contrasts: list[Real]


def _exchanges(methods: Methods, space: Space, x: Real, a: Real, b: Real) -> Iterator[_Exchange]:
    """The gaps between further draws, `a` and `b`, give moves of the law's own size."""
    logs = methods.log_density(x)
    if not (possible := logs > -np.inf).all():
        raise LawViolation(f"Draws against pdf fails at {x[~possible][0].tolist()}: no density")
    parts, gaps = space.parts, space.gaps(a, b)
    sides, half = np.sign(gaps), len(x) // 2
    shifted = space.wrap(x + gaps)
    for own in space.spheres:
        # The reflection that exchanges a and b keeps the sphere's area.
        normals = gaps[:, own] / (np.linalg.norm(gaps[:, own], axis=1, keepdims=True) + 1e-300)
        heights = np.sum(x[:, own] * normals, axis=1, keepdims=True)
        shifted[:, own] = x[:, own] - 2.0 * heights * normals
        sides[:, own] = np.sign(shifted[:, own] - x[:, own])
    for own in parts:
        y, columns = x.copy(), list(range(own.start, own.stop))
        y[:, own] = shifted[:, own]
        contrasts = list(sides[:, own].T)
        if period := space.periods[own.start]:
            old, new = (TAU / period * z[:, own.start] for z in (x, y))
            contrasts += [0.5 * (wave(new) - wave(old)) for wave in (np.cos, np.sin)]
        yield _Exchange(f"in the spread of {columns}", methods.log_density(y) - logs, contrasts)
    order = np.sign(space.gaps(x[:half], x[half:]))
    for own in parts if len(parts) > 2 else parts[1:]:
        # Two draws trade this component, which changes nothing if it is independent of the rest.
        y, columns = x.copy(), list(range(own.start, own.stop))
        y[:, own] = np.roll(x[:, own], half, axis=0)
        log_odds = (methods.log_density(y) - logs).reshape(2, half).sum(axis=0)
        others = np.delete(order, columns, axis=1).T
        contrasts = [mine * other for mine in order[:, own].T for other in others]
        yield _Exchange(f"in how {columns} depends on the rest", log_odds, contrasts)


def check_exchanges(
    methods: Methods, space: Space, size: int, rng: np.random.Generator, level: float
) -> None:
    """Test draws of several components against the density alone.

    Given a draw and its rival in no order, the density gives the odds on which is the draw. So a
    contrast times the rival's chance has mean 0 and a known variance, and Bernstein's inequality
    bounds the sum.
    """
    size += size % 2
    x, spare = np.split(methods.draws(size + size // 10 + 2, rng), [size])
    for column, window in zip(x.T, space.windows, strict=True):
        if window and not space.assumed:
            _require_inside(column, *window.ends)
    a, b = spare[rng.integers(len(spare), size=(2, size))]
    exchanges = list(_exchanges(methods, space, space.wrap(x), a, b))
    surprise = np.log(2.0 * sum(1 + len(e.contrasts) for e in exchanges) / level)
    for name, log_odds, given in exchanges:
        chances, contrasts = expit(log_odds), np.array([np.tanh(0.5 * log_odds), *given])
        variances = contrasts**2 @ (chances * (1.0 - chances))
        bounds = surprise / 3.0 + np.sqrt(surprise**2 / 9.0 + 2.0 * surprise * variances)
        what = "the draws have a score of {}, where the density expects {}"
        require("Draws against pdf", name, contrasts @ chances, 0.0, bounds, what)
