"""Time the Kato-Jones and Jones-Pewsey families beside pycircstat2."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from pycircstat2 import distributions as pycircstat2

import scipy_circular as sc

from .timing import Row, main, uncached

PEER, LOC, SIZE = "pycircstat2", 0.26, 100_000
# The peer's cdf and quantiles cost the same for each value, so it gets only this many.
FEW = 1000
# Each family with its peer, its shapes, and its fit's goal by the sample's size.
FAMILIES = [
    (sc.kato_jones, pycircstat2.katojones, (0.67, 0.74, 0.23), {300: 2, SIZE: 5}),
    (sc.jones_pewsey, pycircstat2.jonespewsey, (1.65, -1.47), {300: 20}),
]
HEADLINES = ["kato_jones.fit, n = 300", "jones_pewsey.fit, n = 300"]


def family_rows(family: Any, peer: Any, shapes: tuple, goals: dict, rng: Any) -> Iterator[Row]:
    family = family.on(0, 2 * np.pi)
    for size, goal in goals.items():
        x = family.rvs(*shapes, LOC, size=size, random_state=rng)
        calls = partial(family.fit, x), partial(peer.fit, x, method="mle")
        yield Row(f"{family.name}.fit, n = {size:,}", *calls, PEER, goal)
    for method, top, count in ("pdf", 2 * np.pi, SIZE), ("cdf", 2 * np.pi, FEW), ("ppf", 1, FEW):
        values = rng.uniform(0, top, SIZE)
        ours = partial(getattr(family, method), values, *shapes, LOC)
        theirs = partial(getattr(peer, method), values[:count], LOC, *shapes)
        np.testing.assert_allclose(ours()[:count], theirs(), rtol=1e-6)
        yield Row(f"{family.name}.{method}, {SIZE:,} values", ours, theirs, PEER, 5, count / SIZE)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for entry in FAMILIES:
        yield from family_rows(*entry, rng)
    cdf = partial(sc.jones_pewsey.cdf, 1.0, rng.uniform(0.5, 5, FEW), 0.5)
    yield Row("jones_pewsey.cdf, 1000 shapes", uncached(cdf))


if __name__ == "__main__":
    main(rows)
