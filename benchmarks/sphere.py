"""Time the laws on the sphere beside plain NumPy and SciPy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import special, stats

import scipy_circular as sc

from .timing import Row, main

SIZE, XI, KAPPA = 100_000, 0.7, 20.0
HEADLINES = [f"spherical_cauchy.fit, n = {SIZE:,}, D = 3"]


def fixed_point(x: np.ndarray) -> np.ndarray:
    """Move the rows so that phi is the centre, and step towards their mean, until it is 1e-12."""
    dim, phi = x.shape[1], np.zeros(x.shape[1])
    while True:
        chords, depth = x - phi, 1 - phi @ phi
        mean = depth * (1 / np.einsum("ij,ij->i", chords, chords)) @ chords / len(x) - phi
        if np.linalg.norm(mean) < 1e-12:
            return phi
        step = mean * dim / (2 * (dim - 1))  # The best constant, if the family fits.
        cross, square = 2 * step @ phi, step @ step
        phi = ((1 + cross + square) * phi + depth * step) / (1 + cross + square * (1 - depth))


def fitted_point(x: np.ndarray) -> np.ndarray:
    mu, xi = sc.spherical_cauchy.fit(x)
    return xi * mu


def plain_logpdf(x: np.ndarray, phi: np.ndarray) -> np.ndarray:
    dim = len(phi)
    log_area = np.log(2) + dim / 2 * np.log(np.pi) - special.gammaln(dim / 2)
    return (dim - 1) * np.log((1 - phi @ phi) / ((x - phi) ** 2).sum(axis=1)) - log_area


def squared_chords(x: np.ndarray, mu: np.ndarray) -> None:
    for block in np.array_split(x, x.size // 32_000):
        chords = np.subtract(block, mu, order="F" if len(mu) < 16 else "C")
        np.einsum("ij,ij->i", chords, chords)


def plain_rvs(phi: np.ndarray, rng: Any) -> np.ndarray:
    x = rng.standard_normal((SIZE, len(phi)))
    x = x / np.linalg.norm(x, axis=1, keepdims=True) + phi
    return phi + (1 - phi @ phi) * x / (x**2).sum(axis=1, keepdims=True)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for dim in 3, 100:
        mu, size = stats.uniform_direction(dim).rvs(random_state=rng), f"n = {SIZE:,}, D = {dim}"
        law = sc.spherical_cauchy(mu, XI)
        x = law.rvs(SIZE, rng)
        fits = partial(fitted_point, x), partial(fixed_point, x)
        yield Row(f"spherical_cauchy.fit, {size}", *fits, "fixed-point iteration", 3, rtol=1e-8)
        logs = partial(law.logpdf, x), partial(plain_logpdf, x, XI * mu)
        chords = "the squared chords", partial(squared_chords, x, mu)
        yield Row(f"spherical_cauchy.logpdf, {size}", *logs, "NumPy", rtol=1e-8, floor=chords)
        draws = partial(law.rvs, SIZE, rng), partial(plain_rvs, XI * mu, rng)
        normals = "the generator", partial(rng.standard_normal, x.shape)
        yield Row(f"spherical_cauchy.rvs, {size}", *draws, "NumPy", floor=normals)
        ours, theirs = sc.vonmises_fisher, stats.vonmises_fisher
        x = ours.rvs(mu, KAPPA, SIZE, rng)
        calls = {"fit": (x,), "logpdf": (x, mu, KAPPA), "rvs": (mu, KAPPA, SIZE, rng)}
        floors = {"logpdf": chords, "rvs": normals}
        for method, args in calls.items():
            pair = (partial(getattr(family, method), *args) for family in (ours, theirs))
            yield Row(f"vonmises_fisher.{method}, {size}", *pair, floor=floors.get(method))


if __name__ == "__main__":
    main(rows)
