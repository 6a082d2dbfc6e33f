"""Simulate how often the 95% intervals on the sphere hold the truth."""

import numpy as np

import scipy_circular as sc

SAMPLES = 1000
LAWS = [
    (sc.spherical_cauchy, 0.7),
    (sc.spherical_cauchy, 0.1),
    (sc.poisson_kernel, 0.7),
    (sc.vonmises_fisher, 8.0),
]
# A pole on an axis, one near it and one far from all, with the sample's size.
CASES = [([0, 0, 1], 50), ([0.08, 0, 1], 50), ([1, 2, 2], 15), (np.eye(30)[0], 200)]

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for family, shape in LAWS:
        for direction, size in CASES:
            mu, hits = direction / np.linalg.norm(direction), []
            for x in family.rvs(mu, shape, (SAMPLES, size), rng):
                pole, concentration = sc.estimate(family, x).confidence_interval()
                hits.append([*pole.contains(mu), shape in concentration])
            *coordinates, own = np.mean(hits, axis=0)
            print(
                f"{family} at {shape}, D = {len(mu)}, n = {size}: concentration {own:.1%}, "
                f"coordinates {min(coordinates):.1%} to {max(coordinates):.1%}"
            )
