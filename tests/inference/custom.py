"""A user's own family, with two shapes and no symmetry."""

import numpy as np

import scipy_circular as sc


class skewed_gen(sc.rv_circular):
    def _pdf(self, x, xi, skew):
        cauchy = (1 - xi**2) / (2 * np.pi * (1 + xi**2 - 2 * xi * np.cos(x)))
        return cauchy * (1 + skew * np.sin(x))

    def _argcheck(self, xi, skew):
        return (xi >= 0) & (xi < 0.99) & (abs(skew) <= 1)


skewed = skewed_gen(name="skewed")
