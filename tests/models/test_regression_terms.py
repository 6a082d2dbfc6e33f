"""Tests of a regression's terms, against exact means and the normal linear model."""

import numpy as np
import pytest
from scipy import special, stats

import scipy_circular as sc
from scipy_circular._core.data.dataset import Data
from scipy_circular._models.regression.bartlett import Bartlett, representative
from scipy_circular._models.regression.cases import Cases
from scipy_circular._models.regression.links import FisherLee, Vector

VM = sc.vonmises.on(0, 360)


def cases_of(design):
    return Cases.of(Data(np.zeros((len(design), 1)), (sc.vonmises._window,)), design)


def excess(link, point, tested):
    return Bartlett(link, np.linalg.solve(link.basis, point)).excess(np.array(tested, bool))


def test_the_correction_for_normal_errors_is_bartletts_own():
    n, design = 40, np.random.default_rng(0).exponential(size=(40, 3))
    link = FisherLee(sc.wrapnorm, cases_of(design))
    found = excess(link, [link.scale.working(0.05), 0, 0, 0, 0], [0, 0, 0, 1, 1])
    assert found == pytest.approx(2 * 4 / n, rel=1e-3)
    # The ratio is n times the logarithm of a beta variable.
    assert found == pytest.approx(n * (special.digamma(19) - special.digamma(18)) - 2, rel=0.15)


@pytest.mark.parametrize("length", [0.3, 20.0])
def test_the_correction_for_one_cauchy_law_is_the_same_at_any_concentration(length):
    """Möbius maps carry the law to the uniform one, where the ratio's mean is 2 + 2/n."""
    link = Vector(sc.circcauchy, cases_of(np.empty((50, 0))))
    assert excess(link, [length, 0.0], [1, 1]) == pytest.approx(2 / 50, rel=1e-3)


def test_the_rows_that_stand_for_many_keep_a_rare_category():
    rng = np.random.default_rng(0)
    cases = cases_of(np.c_[rng.normal(size=4000), np.arange(4000) < 12])
    links = (Vector(sc.circcauchy, rows) for rows in (cases, representative(cases)))
    full, thin = (excess(link, [3, 1, 0, 0, 1, 0], [0, 0, 1] * 2) for link in links)
    assert full > 0.05
    assert thin == pytest.approx(full, rel=0.02)


def test_small_normal_errors_give_the_linear_models_test():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(15, 2))
    y = 100 + X @ [2.0, 0.2] + rng.normal(0, 0.3, 15)
    squares = [np.linalg.lstsq(np.c_[np.ones(15), X[:, :k]], y)[1][0] for k in (1, 2)]
    test = sc.regress(sc.wrapnorm.on(0, 360), y, X, "fisher-lee").test_terms()["x1"]
    assert test.statistic == pytest.approx(12 * (squares[0] / squares[1] - 1), rel=0.01)
    assert test.pvalue == pytest.approx(stats.f.sf(test.statistic, 1, 12))


def test_a_curve_through_unrelated_rows_is_said_to_be_unidentified():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=50), VM.rvs(4, size=50, random_state=rng)
    fit = sc.regress(VM, y, x, "fisher-lee")
    assert abs(fit.params.beta[0]) > 10
    assert "not identified" in str(fit)
    for method in "profile", "wald":
        assert fit.confidence_interval(method=method).beta.contains(0.0).all()
    line = stats.linregress(x, sc.wrap(y, -180, 180))
    assert fit.test_terms()["x0"].pvalue == pytest.approx(line.pvalue, abs=0.1)
    steep = VM.rvs(4, loc=np.degrees(2 * np.arctan(4 * x)), random_state=rng)
    assert "not identified" not in str(sc.regress(VM, steep, x, "fisher-lee"))


def test_a_block_of_harmonics_is_one_term_wherever_the_day_begins():
    hour = np.random.default_rng(0).uniform(0, 24, 80)
    y = VM.rvs(3, loc=20 * np.cos(hour * np.pi / 12), random_state=1)
    fits = [sc.regress(VM, y, {"hour": sc.harmonics(hour + k, high=24)}) for k in (0, 5)]
    first, second = (fit.test_terms() for fit in fits)
    assert list(first) == ["hour"]
    assert first["hour"].pvalue == pytest.approx(second["hour"].pvalue, rel=1e-4)
    assert fits[0].predict({"hour": sc.harmonics([0], high=24)}).mean() == pytest.approx(20, abs=15)


def test_a_series_too_short_for_a_terms_covariance_still_has_a_test():
    site = np.random.default_rng(0).integers(6, size=120)
    for shift, is_found in (0, False), (25, True):
        y = VM.rvs(4, loc=shift * site, random_state=1)
        (test,) = sc.regress(VM, y, site.astype(str), dependence="serial").test_terms().values()
        assert test.pvalue < 0.01 if is_found else test.pvalue > 0.05


def test_an_interval_ends_where_its_test_rejects():
    rng = np.random.default_rng(3)
    X, family = rng.normal(size=(30, 2)), sc.circcauchy
    y = family.rvs(0.8, loc=2 * np.arctan(X @ [0.6, 0.12]), random_state=rng)
    fit = sc.regress(family, y, X, "fisher-lee")
    interval = fit.confidence_interval(1 - fit.test_terms()["x1"].pvalue).beta
    assert interval.low[1] == pytest.approx(0, abs=1e-3)
