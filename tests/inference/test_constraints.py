"""Fits and intervals for a user's family whose shapes constrain each other."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import scipy_circular as sc

from ..test_custom import cardioid


def density(x, gamma, rho, lam):
    wave = (np.cos(x) - rho * np.cos(lam)) / (1 + rho**2 - 2 * rho * np.cos(x - lam))
    return (1 + 2 * gamma * wave) / (2 * np.pi)


def room(gamma, rho, lam):
    return (1 - gamma) ** 2 - (rho * np.cos(lam) - gamma) ** 2 - (rho * np.sin(lam)) ** 2


class kato_jones_gen(sc.rv_circular):
    def _pdf(self, x, gamma, rho, lam):
        return density(x, gamma, rho, lam)

    def _argcheck(self, gamma, rho, lam):
        return (gamma >= 0) & (gamma < 1) & (rho >= 0) & (rho < 1) & (room(gamma, rho, lam) >= 0)


kato_jones = kato_jones_gen(name="kato_jones")


def constrained_maximum(x, start, held=None):
    free = np.arange(4) != held

    def whole(values):
        point = np.array(start)
        point[free] = values
        return point

    def loss(values):
        *shapes, loc = whole(values)
        return -np.log(density(x - loc, *shapes).clip(1e-300)).mean()

    found = optimize.minimize(
        loss,
        (np.array(start) * [0.8, 0.8, 1, 1])[free],
        bounds=np.array([(0, 0.99), (0, 0.99), (-9, 9), (-9, 9)])[free],
        constraints={"type": "ineq", "fun": lambda values: room(*whole(values)[:3])},
        tol=1e-13,
    )
    return -len(x) * found.fun


@pytest.mark.parametrize(("seed", "on_the_edge"), [(3, True), (1, False)])
def test_the_fit_and_its_intervals_match_a_constrained_optimiser(seed, on_the_edge):
    truth = 0.3, 0.62 if on_the_edge else 0.5, 1.48, 0.0
    x = kato_jones.rvs(*truth, size=300, random_state=seed)
    fit = sc.estimate(kato_jones, x)
    top = fit.params[:4]
    assert (room(*top[:3]) < 1e-10) == on_the_edge
    assert_allclose(fit.loglik, constrained_maximum(x, truth), atol=1e-8)
    assert np.all(np.array(fit.stderr[:4]) > 0)
    cutoff = 300 * np.log1p(stats.t.ppf(0.975, 297) ** 2 / 297)
    for i, interval in enumerate(fit.confidence_interval(method="profile")[:4]):
        for end in interval:
            height = constrained_maximum(x, [*top[:i], end, *top[i + 1 :]], held=i)
            assert_allclose(2 * (fit.loglik - height), cutoff, atol=2e-3)


def test_wind_at_col_de_la_roa(real_data):
    fit = sc.estimate(kato_jones, np.ravel(real_data("col_de_la_roa_wind")), resolution=0)
    assert_allclose(fit.loglik, -369.103058, atol=1e-6)
    assert_allclose(fit.params[:4], [0.671269, 0.739965, -0.230463, 0.259223], atol=1e-4)


def test_bounds_that_only_argcheck_knows():
    fit = sc.estimate(cardioid, sc.vonmises.rvs(3, size=100, random_state=1))
    assert fit.params.rho == fit.confidence_interval().rho.high == 0.5
    assert np.isnan(fit.stderr.rho)
    assert fit.stderr.loc > 0
    fit = sc.estimate(cardioid, cardioid.rvs(0.45, size=100, random_state=2))
    assert fit.params.rho < fit.confidence_interval().rho.high == 0.5
    fit = sc.estimate(cardioid, np.r_[0.5, np.linspace(-3, 3.2, 50)], resolution=0)
    assert fit.params.rho > fit.confidence_interval().rho.low == 0.0


@pytest.mark.parametrize("weight", [1, 1e5, 1e10, 1e20])
def test_uncertainty_for_any_scale_of_weights(weight):
    x = sc.vonmises.rvs(3, 1, size=200, random_state=1)
    fit = sc.estimate(sc.vonmises, x, weights=np.full(200, weight))
    kappa, length = fit.params.kappa, abs(np.exp(1j * x).mean())
    errors = (200 * weight * np.array([1 - length / kappa - length**2, kappa * length])) ** -0.5
    assert_allclose(fit.stderr[:2], errors, rtol=1e-5)
    widths = np.diff(fit.confidence_interval(method="profile")[:2]).ravel()
    assert_allclose(widths, 3.92 * errors, rtol=0.01)
