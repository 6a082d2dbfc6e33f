"""Joint laws with marginals on the line, and their fits to raw data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import scipy_circular as sc

from .table import gauss_box

DIRECTION, SPEED = sc.vonmises.on(0, 360)(1.5, 340), stats.weibull_min(2, scale=8)
WEIBULL = stats.weibull_min, {"floc": 0}


@pytest.fixture(params=[1, -1], scope="module")
def wind(request):
    copula = sc.wehrly_johnson_copula(sc.circcauchy(0.5, loc=1.0))
    return sc.torus_joint(copula, [DIRECTION, SPEED], [1, request.param], [0.0, 0.7])


@pytest.fixture(scope="module")
def station():
    marginals = [sc.circcauchy(0.5, 3.0), sc.vonmises(2, -1.0), SPEED]
    return sc.torus_joint(sc.trivariate_copula(-2, -1, 0.5), marginals, [1, -1, 1], [0, 1, -2])


@pytest.mark.filterwarnings("ignore:.*outside the window")
def test_density_follows_the_stated_formula(wind):
    x = np.array([[10.0, 3.0], [200.0, 14.0], [-30.0, 8.0]])
    levels = np.array([DIRECTION.cdf(x[:, 0]) - DIRECTION.cdf(340), SPEED.cdf(x[:, 1])]).T
    copula = wind.copula.pdf(wind.signs * 2 * np.pi * levels - wind.offsets) * 4 * np.pi**2
    assert_allclose(wind.pdf(x), copula * DIRECTION.pdf(x[:, 0]) * SPEED.pdf(x[:, 1]), 1e-12)
    assert wind.pdf([10, -1]) == 0


def test_density_probabilities_and_draws_agree(wind):
    assert_allclose(gauss_box(wind.pdf, [0, 0], [360, 50], 200), 1, 1e-9)
    box = gauss_box(wind.pdf, [300, 4], [380, 9], 60)
    assert_allclose(wind.prob([300, 4], [20, 9]), box, 1e-9)
    assert_allclose(wind.cdf([100, 7]), gauss_box(wind.pdf, [0, 0], [100, 7], 60), 1e-9)
    assert_allclose(wind.prob([0, 25], [360, np.inf]), SPEED.sf(25), 1e-9)
    angle, speed = wind.rvs(40000, random_state=1).T
    assert_allclose((((angle - 300) % 360 < 80) & (abs(speed - 6.5) < 2.5)).mean(), box, atol=0.008)


def test_summaries_match_draws(wind):
    x = wind.rvs(100_000, random_state=1)
    assert_allclose(wind.entropy(), -wind.logpdf(x).mean(), atol=0.015)
    assert wind.pdf(wind.mode()) >= wind.pdf(x).max()
    radians = np.radians(x[:, 0])
    explained = stats.linregress(x[:, 1], regression(x[:, 1], np.cos(radians), np.sin(radians)))
    assert_allclose(wind.corr("johnson-wehrly"), explained.rvalue, atol=0.01)


def regression(y, *features):
    design = np.column_stack([np.ones_like(y), *features])
    return design @ np.linalg.lstsq(design, y)[0]


@pytest.mark.parametrize(("given", "value", "high"), [(0, 20.0, 50), (1, 11.0, 360)])
def test_conditionals_are_complete_laws(wind, given, value, high):
    law = wind.conditional({given: value})
    x = np.linspace(0.05, 0.4, 4) * high
    points = np.insert(x[:, None], given, value, axis=1)
    assert_allclose(law.pdf(x) * wind.marginal(given).pdf(value), wind.pdf(points), 1e-10)
    assert_allclose(law.cdf(x), [integrate.quad(law.pdf, 0, end)[0] for end in x], 1e-8)
    levels = np.array([1e-9, 0.3, 0.8])
    assert_allclose(law.cdf(law.ppf(levels)), levels, 1e-6)
    assert_allclose(law.sf(law.isf(levels)), levels, 1e-4)
    assert stats.kstest(law.rvs(size=2000, random_state=1), law.cdf).pvalue > 1e-3


def test_draws_follow_the_conditionals(station):
    x = station.rvs(3000, random_state=1)
    for j in range(3):
        law = station.conditional({k: x[:, k] for k in range(3) if k != j})
        assert stats.kstest(law.cdf(x[:, j]), "uniform").pvalue > 1e-3
        assert stats.kstest(x[:, j], station.marginal(j).cdf).pvalue > 1e-3


@pytest.mark.parametrize("copula", [sc.trivariate_copula, sc.torus_copula])
def test_fit_finds_signs_and_offsets_wherever_zero_is(station, copula):
    x = station.rvs(2000, random_state=1)

    def loglik(data):
        fit = sc.torus_joint.fit(data, copula, [sc.circcauchy, sc.vonmises, WEIBULL])
        return sc.torus_joint(*fit).logpdf(data).sum()

    best = loglik(x)
    assert abs(best - station.logpdf(x).sum()) < 30
    assert_allclose(loglik(x + [2.0, -0.7, 0.0]), best, 1e-9)
    assert_allclose(loglik(x * [-1, 1, 1]), best, 1e-9)
    assert_allclose(loglik(x * [1, -1, 1]), best, 1e-9)


def test_weights_act_as_counts(wind):
    x, counts = wind.rvs(300, random_state=1), np.arange(300) % 4
    families = sc.wehrly_johnson_copula, [sc.vonmises.on(0, 360), WEIBULL]
    weighted = sc.torus_joint(*sc.torus_joint.fit(x, *families, weights=counts))
    repeated = sc.torus_joint(*sc.torus_joint.fit(np.repeat(x, counts, axis=0), *families))
    assert_allclose(weighted.logpdf(x), repeated.logpdf(x), atol=1e-3)


def test_a_frozen_marginal_is_kept(wind):
    x = wind.rvs(100, random_state=1)
    _, marginals, *_ = sc.torus_joint.fit(x, sc.torus_copula, [sc.wrapnorm.on(0, 360), SPEED])
    assert marginals[1] is SPEED


def test_a_change_of_window_leaves_the_line_alone(wind):
    hours = wind.on(0, 24)
    assert_allclose(hours.pdf([2, 5]), 15 * wind.pdf([30, 5]), 1e-12)


def speed_given_direction(speed, binding=None):
    copula = sc.wehrly_johnson_copula(binding or sc.circcauchy(0.5, loc=1.0))
    return sc.torus_joint(copula, [sc.vonmises(2), speed]).conditional({0: 1.0})


@pytest.mark.parametrize(
    "binding", [sc.circcauchy(0.5, 1), sc.vonmises(500, 1), sc.circcauchy(0.9999, -2.46)], ids=repr
)
@pytest.mark.parametrize("line", [stats.norm, stats.gamma, stats.t], ids=lambda line: line.name)
def test_conditional_summaries_on_the_line(line, binding):
    shapes = [9] * line.numargs
    law = speed_given_direction(line(*shapes), binding)
    cuts = law.ppf(np.concatenate([[1e-14], np.geomspace(1e-7, 0.5, 30)]))
    cuts = np.concatenate([cuts, law.isf(np.geomspace(0.49, 1e-17, 40))])

    def mean_of(function):
        found = integrate.tanhsinh(lambda x: function(x) * law.pdf(x), cuts[:-1], cuts[1:])
        return found.integral.sum()

    mean = mean_of(lambda x: x)
    var, third = (mean_of(lambda x, p=p: (x - mean) ** p) for p in (2, 3))
    assert_allclose(law.stats("mvs"), [mean, var, third / var**1.5], 1e-5)
    assert_allclose([law.moment(2), law.expect()], [var + mean**2, mean], 1e-5)
    assert_allclose(law.entropy(), -mean_of(law.logpdf), atol=1e-6)
    for loc, scale in (1e5, 1.0), (0.0, 1e-6):
        moved = speed_given_direction(line(*shapes, loc, scale), binding)
        assert_allclose(moved.expect(lambda x, loc=loc: x - loc), scale * mean, 1e-5)
        assert_allclose(moved.stats("vs"), [scale**2 * var, third / var**1.5], 1e-5)
        assert_allclose(moved.entropy(), law.entropy() + np.log(scale), atol=1e-6)


def test_mean_speed_by_direction(wind):
    directions = np.linspace(0, 360, 70).reshape(2, -1)
    means = wind.conditional({0: directions}).mean()
    assert_allclose(means[1, -3], wind.conditional({0: directions[1, -3]}).expect(), 1e-7)


def test_conditionals_keep_the_marginals_tails():
    assert speed_given_direction(stats.pareto(0.9)).mean() == np.inf
    assert speed_given_direction(stats.t(1.5)).var() == np.inf
    law = speed_given_direction(stats.norm())
    tilt = law.logpdf(9) - stats.norm.logpdf(9)
    assert_allclose([law.logsf(40), law.logcdf(-40)], stats.norm.logsf(40) + tilt, 1e-12)
    assert_allclose(law.expect(lambda x: 1, lb=7), law.sf(7), 1e-9)


def test_boxes_in_a_far_tail(wind):
    speeds = np.array([35, 45, 60, 200])
    boxes = wind.prob(np.column_stack([0 * speeds, speeds]), [360, np.inf])
    assert_allclose(boxes, SPEED.sf(speeds), 1e-12)


def test_a_correlation_that_needs_a_direction(station):
    law = sc.torus_joint(station.copula, [sc.vonmises(1), sc.circuniform(), sc.vonmises(2)])
    with pytest.warns(RuntimeWarning, match="no mean direction"):
        matrix = law.corr("jammalamadaka-sarma")
    assert np.isnan(matrix[0]).tolist() == [False, True, False]


def test_a_far_tail_beside_a_sharp_binding_law():
    binding = sc.vonmises(1e4, loc=0.2)
    law = sc.torus_joint(sc.wehrly_johnson_copula(binding), [sc.circuniform(), SPEED])
    right = SPEED.sf(60) * binding.prob(-0.1, 0.1)  # The speed's angle is 0, to 1e-24.
    assert_allclose(law.prob([-0.1, 60], [0.1, np.inf]), right, 1e-11)


@pytest.mark.parametrize(
    ("variable", "frozen"),
    [
        (stats.Normal(mu=3, sigma=2), stats.norm(3, 2)),
        (stats.Uniform(a=1, b=6), stats.uniform(1, 5)),
        (stats.exp(stats.Normal(mu=1, sigma=0.5)), stats.lognorm(0.5, scale=np.e)),
        (8 * stats.make_distribution(stats.weibull_min)(c=2), SPEED),
        (stats.Mixture([stats.Normal(mu=3, sigma=2)] * 2), stats.norm(3, 2)),
    ],
    ids=["Normal", "Uniform", "exp", "made", "Mixture"],
)
def test_a_random_variable_serves_as_a_marginal(wind, variable, frozen):
    x = [[10.0, 3.0], [200.0, 5.0]]

    def answers(line):
        law = sc.torus_joint(wind.copula, [DIRECTION, line], wind.signs, seed=1)
        given, own = law.conditional({0: 20.0}), law.marginal(1)
        fit = sc.torus_joint.fit(law.rvs(50), sc.wehrly_johnson_copula, [DIRECTION, line])
        return np.hstack([
            law.pdf(x), law.cdf(x), law.prob(*x), law.rvs(), law.entropy(), law.corr("jupp-mardia"),
            given.stats(), given.logsf(4), own.isf(0.1), own.moment(2), own.stats("mvsk"),
            sc.torus_joint(*fit).pdf(x),
        ])  # fmt: skip

    assert_allclose(answers(variable), answers(frozen), 1e-7, 1e-9)
