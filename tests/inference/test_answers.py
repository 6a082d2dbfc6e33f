"""What one call gives its user: a model that fits, its check, derived numbers and a table."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

DEGREES = sc.vonmises.on(0, 360)
TWO_WINDS = sc.mixture([DEGREES(4, 50), DEGREES(2, 230)], weights=[0.4, 0.6])
WIND = TWO_WINDS.rvs(3000, random_state=1).round(-1)


def test_the_default_finds_both_winds_and_reports_its_progress():
    stages = []

    def progress(steps, desc, total):
        stages.append(desc)
        return steps

    best = sc.compare(WIND, high=360, progress=progress).best
    starts = np.arange(5, 360, 30)
    assert_allclose(
        best.dist.prob(starts, starts + 30), TWO_WINDS.prob(starts, starts + 30), atol=0.015
    )
    assert len(best.dist.modes()) == 2
    assert best.check.pvalue > 0.01
    assert stages[0] == "families"
    assert any("mixture" in stage for stage in stages)


def test_the_default_on_the_torus_finds_clusters():
    clusters = [sc.product(DEGREES(20, a), DEGREES(20, b)) for a, b in [(0, 0), (0, 180), (120, 0)]]
    law = sc.mixture(clusters)
    best = sc.compare(law.rvs(150, random_state=1), high=360).best
    new = law.rvs(2000, random_state=2)
    assert np.mean(law.logpdf(new) - best.dist.logpdf(new)) < 0.15


def test_a_misfit_is_printed_with_a_true_gap():
    fit = sc.estimate(DEGREES, WIND)
    assert fit.check.pvalue < 1e-10
    assert fit.check.gap in str(fit)
    assert fit.check.gap in str(sc.compare(WIND, [DEGREES]))
    low, high, model, data = map(float, re.findall(r"[\d.]+", fit.check.gap))
    assert model == pytest.approx(100 * fit.dist.prob(low, high), abs=1)
    assert data == pytest.approx(100 * np.mean((WIND - low) % 360 < (high - low) % 360), abs=1)


def test_the_check_sees_dependence_between_right_marginals():
    samples = sc.kato_pewsey((0, 1), (0.5, 0.6), 0.5).rvs((20, 400), random_state=1)
    assert sc.estimate(sc.product(sc.circcauchy, sc.circcauchy), samples[0]).check.pvalue < 1e-4
    pvalues = [sc.estimate(sc.kato_pewsey, rows).check.pvalue for rows in samples]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01


@pytest.mark.parametrize("decimals", [8, -1])
def test_the_checks_pvalues_are_uniform_under_a_true_model(decimals):
    samples = DEGREES.rvs(3, 40, size=(60, 300), random_state=1).round(decimals)
    pvalues = [sc.estimate(DEGREES, sample).check.pvalue for sample in samples]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01


def test_a_derived_parameter_has_walds_interval():
    fit = sc.estimate(DEGREES, DEGREES.rvs(3, 40, size=500, random_state=1))
    value, interval = fit.derived(lambda law: law.mean())
    assert value == pytest.approx(fit.params.loc)
    assert_allclose(interval, fit.confidence_interval(method="wald").loc, rtol=1e-4)


def test_the_frame_has_the_estimates():
    fit = sc.estimate(sc.mixture(DEGREES, 2), WIND)
    frame = fit.to_frame()
    assert_allclose(frame.loc[["weights[0]", "weights[1]"], "estimate"], fit.dist.weights)
    assert ((frame["low"] < frame["estimate"]) & (frame["estimate"] < frame["high"])).all()


def test_a_test_of_fit_takes_an_estimate():
    sample = DEGREES.rvs(3, 40, size=100, random_state=1)
    tests = [
        sc.goodness_of_fit(*given, n_resamples=99, rng=1)
        for given in [(DEGREES, sample), (sc.estimate(DEGREES, sample),)]
    ]
    assert tests[0].pvalue == tests[1].pvalue
