"""The shapes, angles and probabilities at which digits are most easily lost."""

import numpy as np

SHAPES = {
    "circcauchy": [0.0, 1e-9, 0.3, 0.9, 1 - 1e-6, 1 - 1e-13],
    "wrapnorm": [1e-8, 1e-3, 0.09, 0.5, 1.0, 1.39, 1.41, 2.5, 7.0],
    "vonmises": [0.0, 1e-9, 0.4, 2.0, 6.3, 18.0, 50.0, 330.0, 1e5, 1e10],
}


def angles(family, shape, loc, rng):
    """Pick angles at the mode, in the flanks, at the antimode, at the seam and anywhere."""
    shapes = np.atleast_1d(shape).tolist()
    low, high = family.support(*shapes)
    period = high - low
    spread = min(abs(family.interval(0.6, *shapes)[1]), period / 8)
    near = period * 10 ** rng.uniform(-15, -1, 4)
    about_loc = [0, *spread * rng.normal(size=2), *spread * rng.uniform(-40, 40, 2), period / 2]
    x = [*family.wrap(loc + np.array([*about_loc, period / 2 + near[0]]))]
    x += [low + near[1], high - near[2], low + spread * rng.random(), *rng.uniform(low, high, 2)]
    return [float(value) for value in (*x, family.wrap(1e-200), low, high)]


def levels(rng):
    """Pick probabilities at the median, anywhere, and far out in both tails."""
    q = [0.5, 0.5 + 1e-9, *rng.random(2), *10 ** rng.uniform([-300, -20, -4], [-20, -4, -1])]
    return [*map(float, q), 1 - 10 ** rng.uniform(-15, -2)]
